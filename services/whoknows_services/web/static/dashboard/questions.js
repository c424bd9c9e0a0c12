// A project's questions: how far each has come, and the one that a view's figures are about.

import { h, nameText, redraw } from "../common/dom.js";
import { count, NONE, percent, range } from "../common/format.js";
import { badge, meter, table } from "../common/widgets.js";
import { hasConsensus, kindOf } from "../questions/kinds.js";
import { card, select } from "./forms.js";

const remembered = ({ id }) => `whoknows.question.${id}`;
const measured = ({ questions }) => questions.filter(hasConsensus);

/** The question that this tab looks at. It is undefined if all are texts. */
export function chosenQuestion(status) {
  const name = sessionStorage.getItem(remembered(status));
  return measured(status).find((question) => question.name === name) ?? measured(status)[0];
}

/** Null unless there is a choice to make. */
export function questionMenu(status) {
  if (measured(status).length < 2) return null;
  function onchange({ target }) {
    sessionStorage.setItem(remembered(status), target.value);
    dispatchEvent(new Event("hashchange")); // The shell opens the view anew.
    document.querySelector(".which select").focus();
  }
  const names = measured(status).map(({ name }) => [name, name]);
  return h(
    "label.row.which",
    "Question",
    select(names, { value: chosenQuestion(status).name, onchange, "aria-label": "Question" }),
  );
}

/** When a label counts as right, where that is not plain. */
export const rightWhen = (question) => question && kindOf(question).rightWhen?.(question);

export function questionsCard(context) {
  const element = h(".progress-table");
  const row = (items) => (question) => {
    const { name, kind, required, settled, open, accuracy, expected_accuracy } = question;
    const title = h(
      ".row",
      h("strong", nameText(name)),
      badge(question.compares ? "preference" : kind),
      !required && h("small", "optional"),
    );
    if (!hasConsensus(question))
      return [title, h("span.muted", "Kept as it is written"), NONE, NONE, NONE];
    const expected =
      expected_accuracy === null
        ? NONE
        : [percent(expected_accuracy), " ", badge("unchecked", "unsure")];
    const checked = accuracy && [
      h("strong", percent(accuracy.value, 1)),
      " ",
      h("small", range(accuracy)),
    ];
    return [
      title,
      meter(items && settled / items),
      count(settled),
      count(open),
      checked ?? expected,
    ];
  };
  const headings = ["Question", "Progress", "#Settled", "#Open", "#Accuracy"];
  context.watch(({ questions, items }) =>
    redraw(element, [questions, items], () =>
      table("Questions", headings, questions.map(row(items))),
    ),
  );
  const notes = context.status.questions.map(rightWhen).filter(Boolean);
  return card("Questions", [...new Set(notes)].join(" "), element);
}
