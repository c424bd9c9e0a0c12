// The top of every view: the project's state, what to do next, and anything that is wrong.

import { h, redraw } from "../common/dom.js";
import { sentence } from "../common/format.js";
import { badge, button } from "../common/widgets.js";

// A state's name, its tone, and the view in which its next step is taken.
const STATES = {
  empty: ["No items yet", "plain", "import"],
  labeling: ["Labeling", "accent"],
  paused: ["Paused", "unsure"],
  waiting_for_review: ["Waiting for review", "unsure", "review"],
  waiting_for_check: ["Waiting for a check", "unsure", "overview"],
  budget_spent: ["Budget spent", "unsure", "settings"],
  finished: ["Finished", "good"],
};
const NO_WORKER =
  "Answers are stored, but imports, labels and figures stand still until one runs. " +
  "Start it with “whoknows worker”.";

export function heading(context, view, title, menu) {
  const [state, next] = [h(".row.state"), h("p.next-step")];
  const problems = h(".problems", { role: "alert" });

  function controls([name, paused]) {
    const flip = async () => context.update(await context.api.patch("", { paused: !paused }));
    const [text, tone] = STATES[name];
    const action = paused ? "Resume project" : "Pause project";
    return [badge(text, tone), button(action, flip, ".small", { "data-key": "pause" })];
  }

  function nextStep([name, step]) {
    const [, , target] = STATES[name];
    const link =
      target && target !== view && h("a", { href: context.href(target) }, `Go to ${target}`);
    return [step, " ", link];
  }

  context.watch((status) => {
    redraw(state, [status.state, status.paused], controls);
    redraw(next, [status.state, status.next_step], nextStep);
    redraw(problems, [status.needs_worker, status.errors, status.webhook_errors], failures);
  });
  return {
    element: [h("header.heading", h("h1", title), menu, state, next), problems],
    showOffline: () => redraw(state, null, () => badge("No connection", "bad")),
  };
}

const failure = (title, ...text) => h("p.callout.bad", h("strong", title), " ", text);

const failures = ([needsWorker, errors, webhookErrors]) => [
  needsWorker && failure("No worker is running.", NO_WORKER),
  Object.entries(errors).map(([task, message]) =>
    failure(`The ${task} task failed.`, message, " Labeling goes on."),
  ),
  Object.entries(webhookErrors).map(([id, cause]) =>
    failure(`Webhook ${id} failed.`, sentence(cause)),
  ),
];
