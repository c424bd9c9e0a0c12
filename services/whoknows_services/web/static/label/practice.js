// The practice round: items whose class is known, with the right answer after each. None counts.

import { fill, h, own } from "../common/dom.js";
import { frame, guidelines, sheetOf } from "../common/frame.js";
import { inspect, itemView } from "../common/item.js";
import { onKey } from "../common/keys.js";
import { badge, button, kbd, notice } from "../common/widgets.js";
import { Question } from "./question.js";

/** Resolves when the round is over, or has been passed over. */
export async function practise(api, me, rounds) {
  const { promise: left, resolve: leave } = Promise.withResolvers();
  const keys = new AbortController();
  const [sheet, side, progress] = [sheetOf(), h(".side"), h("span")];
  const views = rounds.map(({ item }) => itemView(api, item, me.columns));
  const question = new Question({ ...me, doubt: "none" }, judge);
  let [at, judged] = [-1, false];

  function next() {
    if (++at === rounds.length) return leave();
    judged = false;
    question.reset();
    fill(progress, badge(`Practice ${at + 1} of ${rounds.length}`, "accent"));
    fill(sheet, views[at]);
    fill(side, question.element, h("p.aside", "Practice answers are not recorded."));
  }

  function judge({ label }) {
    judged = true;
    const truth = rounds[at].label;
    const verdict = label === truth ? "Right" : label === null ? "Good to say so" : "Not quite";
    const description = Object.hasOwn(me.descriptions, truth) && own(me.descriptions[truth]);
    const text = ["This one is ", h("strong", own(truth)), ". ", description];
    const onward = at + 1 < rounds.length ? "Next" : "Start labeling";
    const go = button([onward, kbd("Enter")], next, ".primary");
    fill(side, h(".card", notice(label === truth ? "check" : "doubt", verdict, text, go)));
  }

  onKey((key) => {
    if (judged) return key === "Enter" && (next(), true);
    if (key === "." && !question.picker.typing) return (inspect(sheet), true);
    return question.key(key);
  }, keys.signal);
  const desk = h(".desk", sheet, side, guidelines(me.guidelines));
  frame(me.project_name, desk, progress, button("Skip practice", leave, ".small"));
  next();
  await left;
  keys.abort();
}
