// The operator's review: the queue, and below it the labels that may be wrong.

import { h, own, redraw } from "../common/dom.js";
import { count, percent } from "../common/format.js";
import { table } from "../common/widgets.js";
import { reviewQueue } from "../review/queue.js";
import { card } from "./forms.js";
import { showItem } from "./item.js";
import { followCrowd } from "./report.js";

const SUSPECTS = 10;

export function reviewView(visit) {
  const doubtful = h("div");
  const row = ({ item, label, alternative, doubt, answers }) => [
    h("button.link", { onclick: () => showItem(visit, item), "data-key": item }, own(item)),
    own(label),
    own(alternative),
    percent(doubt),
    count(answers),
  ];
  const headings = ["Item", "Label", "Might be", "#Chance that it is wrong", "#Answers"];
  const title = "Labels that may be wrong";
  const draw = (suspects) =>
    suspects.length > 0 && card(title, null, table(title, headings, suspects.map(row)));
  followCrowd(visit, (_, { suspects }) => redraw(doubtful, suspects.slice(0, SUSPECTS), draw));
  return h(".stack", reviewQueue(visit.api, visit.status, visit.signal), doubtful);
}
