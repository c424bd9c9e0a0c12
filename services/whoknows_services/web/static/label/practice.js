// The practice round: items whose labels are known, with the right answer after each. None counts.

import { fill, h, userText } from "../common/dom.js";
import { blindFields } from "../common/fields.js";
import { itemView } from "../common/item.js";
import { named } from "../common/json.js";
import { onKey } from "../common/keys.js";
import { showPage, guidelines } from "../common/layout.js";
import { ItemPanel } from "../common/panel.js";
import { badge, button, kbd, notice } from "../common/widgets.js";
import { Form } from "../questions/form.js";
import { hasConsensus, kindOf, wordsOf } from "../questions/kinds.js";

// From the worst to the best. An item gets the worst of its questions'.
const VERDICTS = ["Not quite", "Good to say so", "Right"];

/** Resolves when the round is over, or has been passed over. */
export async function practise(api, me, rounds) {
  const { promise: left, resolve: leave } = Promise.withResolvers();
  const keys = new AbortController();
  const [panel, side, progress] = [new ItemPanel(), h(".side"), h("span")];
  const fields = rounds.map(({ item }) => blindFields(item, me.questions));
  const views = rounds.map(({ item }, at) => itemView(api, item, me, fields[at]));
  const form = new Form(me.questions, judge, { panel });
  let [at, judged] = [-1, false];

  function next() {
    if (++at === rounds.length) return leave();
    judged = false;
    fill(progress, badge(`Practice ${at + 1} of ${rounds.length}`, "accent"));
    panel.show(views[at]);
    fill(side, form.element, h("p.aside", "Practice answers are not recorded."));
    form.load(fields[at]);
  }

  function feedback(question, answers) {
    const truth = named(rounds[at].labels, question.name) ?? null;
    if (truth === null) return [];
    const value = named(answers, question.name)?.value ?? null;
    const grade = value === null ? 1 : kindOf(question).isRight(question, value, truth) ? 2 : 0;
    const words = wordsOf(question, truth, fields[at]);
    const line = h(
      "span.feedback",
      form.several ? [userText(question.name), " is "] : "This one is ",
      h("strong", userText(words)),
      ". ",
      words === truth && userText(named(question.descriptions, truth)),
      form.several && badge(VERDICTS[grade], grade === 2 ? "good" : "unsure"),
    );
    return [{ grade, line }];
  }

  function judge({ answers }) {
    judged = true;
    const all = me.questions
      .filter(hasConsensus)
      .flatMap((question) => feedback(question, answers));
    const grade = Math.min(2, ...all.map(({ grade }) => grade));
    const lines = all.map(({ line }) => line);
    const onward = at + 1 < rounds.length ? "Next" : "Start labeling";
    const go = button([onward, kbd("Enter")], next, ".primary");
    fill(side, h(".card", notice(grade === 2 ? "check" : "doubt", VERDICTS[grade], lines, go)));
  }

  onKey((key) => {
    if (judged) return key === "Enter" && (next(), true);
    return form.key(key);
  }, keys.signal);
  const guide = h(".guide", guidelines(api, me.guidelines, true));
  const screen = h(".screen", panel.element, side, guide);
  showPage(me.project_name, screen, progress, button("Skip practice", leave, ".small"));
  next();
  await left;
  keys.abort();
}
