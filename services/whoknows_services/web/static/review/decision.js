// Deciding an item: why it needs that, what is proposed, and the form that takes the decision.

import { h, userText } from "../common/dom.js";
import { plural } from "../common/format.js";
import { named } from "../common/json.js";
import { badge } from "../common/widgets.js";
import { Form } from "../questions/form.js";
import { isLoneChoice, valuesOf } from "../questions/kinds.js";

const standing = (answers) => answers.filter(({ undone, excluded }) => !undone && !excluded);

/** `decide` gets the values by question. */
export function decisionForm(questions, decide, options) {
  const title = isLoneChoice(questions) ? "Decide its class" : undefined;
  const send = ({ answers }) => decide(valuesOf(answers));
  return new Form(questions, send, { ...options, decides: true, title });
}

/** The consensus as a draft. */
export const proposal = ({ labels }) => ({
  answers: Object.fromEntries(Object.entries(labels).map(([name, { value }]) => [name, { value }])),
});

/** Why the item is in review. */
export function reason({ answers, label, labels }, questions) {
  const flags = standing(answers).filter(({ broken }) => broken).length;
  if (flags) {
    const ways = "Decide it all the same, or reopen it for labelers if nothing is wrong.";
    return h(
      "p.callout.bad",
      h("strong", `${plural(flags, "labeler")} flagged it as broken. `),
      ways,
    );
  }
  if (!isLoneChoice(questions)) {
    const doubted = questions.filter(({ name }) => named(labels, name)?.state === "review");
    const mark = ({ name }) => badge([userText(name), " is in doubt"], "unsure");
    return doubted.length > 0 && h(".row", doubted.map(mark));
  }
  const said = standing(answers).flatMap((answer) => (answer.sure ? [answer.label] : []));
  if (said.length === 1 && label !== null && label !== said[0]) {
    const overruled = ["The learner overruled the only answer, ", name(said[0])];
    return h("p.callout.unsure", overruled, ", with ", name(label), ".");
  }
  const text = !said.length ? "nobody was sure" : new Set(said).size > 1 ? "disputed" : "in doubt";
  return h(".row", badge(text, "unsure"));
}

const name = (text) => h("strong", userText(text));
