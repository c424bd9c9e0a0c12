// Keeps an open page up to date with its project, and tells the person what has changed.

import { poll, Refusal } from "./api.js";
import { h, userText } from "./dom.js";
import { button, dialog, kbd, toast } from "./widgets.js";

const PROFILE_MS = 10_000;

/** Calls `read` now and from time to time. A refusal is left for the page's sender to meet. */
export function followProfile(read) {
  const unlessRefused = (error) => error instanceof Refusal || Promise.reject(error);
  poll(
    new AbortController().signal,
    PROFILE_MS,
    async () => void (await read().catch(unlessRefused)),
  );
}

export function announceGuidelines(before, after) {
  if (before.guidelines !== after.guidelines) toast("The guidelines have changed.");
}

/** A project's questions without the status's figures, which change all the time. */
export const asked = ({ questions }) =>
  JSON.stringify(questions.map(({ name, classes, descriptions }) => [name, classes, descriptions]));

/** Changed classes move the keys, so a dialog holds the keyboard until it has been read. */
export function announceChanges(before, after) {
  const classes = (questions) => JSON.stringify(questions.map(({ classes }) => classes));
  if (classes(before) === classes(after)) return;
  const only = (title, these, others) => {
    const names = these.flatMap(({ classes }, at) =>
      classes.filter((name) => !others[at].classes.includes(name)),
    );
    return names.length > 0 && h("p", h("strong", title), userText(names.join(", ")));
  };
  const element = dialog("The classes have changed", [
    only("New: ", after, before),
    only("Gone: ", before, after),
    h("p", "A number key may now stand for another class. Look at the list before you go on."),
    h(
      ".row",
      button(["Go on", kbd("Esc")], () => element.close(), ".primary"),
    ),
  ]);
}
