// What the labeler's and the reviewer's pages share: the bar, the guidelines, and links that fail.

import { retrying, Refusal } from "./api.js";
import { fill, h, userText } from "./dom.js";
import { sentence } from "./format.js";
import { Prose } from "./markdown.js";
import { brand, notice } from "./widgets.js";

export function showPage(title, content, ...tools) {
  const bar = h("header.bar", brand(), h("h1", userText(title)), h(".tools", tools));
  fill(document.body, bar, h("main.content-area", content));
}

/** On a phone they come before the item, and are open only for a newcomer. */
export function guidelines(api, text, newcomer = false) {
  const open = newcomer || matchMedia("(min-width: 860px)").matches;
  const prose = new Prose([text]);
  if (text) prose.render(api);
  return h(
    "details.card.guidelines",
    { open, hidden: !text },
    h("summary", "Guidelines"),
    prose.elements,
  );
}

export const NEW_LINK = "Ask the person who runs the project for a new link.";

export const noLink = (title) =>
  showPage(title, notice("doubt", "Open your link to begin", `This page needs one. ${NEW_LINK}`));

/** A query belongs to one member, so nobody else's link can deliver what is in their outbox. */
export function revokedLink(outbox, platform) {
  const text = outbox?.unsent
    ? [
        "Your unsent work stays in this browser. Ask for a new personal link for ",
        h("strong", userText(outbox.owner.id)),
        ", and it goes out when you open that. Nobody else’s link can send it.",
      ]
    : NEW_LINK;
  const again = platform && " The study’s link may also let you back in.";
  const lines = ["It has expired or been revoked. ", text, again];
  return notice("alert", "This link no longer works", lines);
}

/** Makes a page's first calls. It waits through an outage, and gives null after a refusal. */
export async function loadPage(title, call) {
  const text = "This page keeps trying. Nothing that you have done is lost.";
  try {
    return await retrying(call, () => showPage(title, notice("clock", "No connection", text)));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const heading = error.title ?? "This link is for another page";
    const other = () => notice("alert", heading, sentence(error.message));
    showPage(title, error.code === "unauthorized" ? revokedLink() : other());
    return null;
  }
}
