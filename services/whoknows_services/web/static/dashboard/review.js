// The operator's review: the queue, and below it the labels that may be wrong.

import { h, userText, redraw } from "../common/dom.js";
import { count, NONE, percent } from "../common/format.js";
import { table } from "../common/widgets.js";
import { wordsOf } from "../questions/kinds.js";
import { reviewQueue } from "../review/queue.js";
import { card } from "./forms.js";
import { confirmRemoval, showItem } from "./item.js";
import { questionMenu } from "./questions.js";
import { followLabelers } from "./report.js";

const SUSPECTS = 10;

export function reviewView(context) {
  const doubtful = h("div");
  const row = ({ item, label, alternative, doubt, answers }) => [
    h("button.link", { onclick: () => showItem(context, item), "data-key": item }, userText(item)),
    userText(wordsOf(context.question, label)),
    alternative === null ? NONE : userText(wordsOf(context.question, alternative)),
    percent(doubt),
    count(answers),
  ];
  const headings = ["Item", "Label", "Might be", "#Chance that it is wrong", "#Answers"];
  const title = "Labels that may be wrong";
  const menu = questionMenu(context.status);
  const list = (suspects) =>
    suspects.length ? table(title, headings, suspects.map(row)) : h("p.muted", "None so far.");
  const draw = (suspects) =>
    (menu || suspects.length > 0) && card(title, null, menu, list(suspects));
  redraw(doubtful, [], draw);
  followLabelers(context, (_, { suspects }) => redraw(doubtful, suspects.slice(0, SUSPECTS), draw));
  const { api, status, signal } = context;
  const queue = reviewQueue(api, { project: status.id, id: "" }, status, {
    signal,
    confirmRemoval,
  });
  context.watch(queue.update);
  return h(".stack", h(".row.end", queue.saving), queue.element, doubtful);
}
