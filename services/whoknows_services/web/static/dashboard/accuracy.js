// How good the labels are: measured by a check, and until then only the model's expectation.

import { Api } from "../common/api.js";
import { h, nameText, redraw } from "../common/dom.js";
import { count, NONE, percent, plural, range } from "../common/format.js";
import { linkTo } from "../common/link.js";
import { named } from "../common/json.js";
import { badge, button, table } from "../common/widgets.js";
import { checkToken } from "../label/identity.js";
import { hasConsensus } from "../questions/kinds.js";
import { card, figure } from "./forms.js";
import { rightWhen } from "./questions.js";

// Enough for an interval of about ten points where the labels are 90% right.
const CHECK = 100;
const UNCHECKED =
  "Nobody has measured these labels yet. The model’s own expectation cannot see a mistake that " +
  "the labelers share. In a check you label random items without seeing their labels, and your " +
  "answers count as the truth.";

export function accuracyFigure({ accuracy, expected_accuracy, questions }) {
  const several = questions.filter(hasConsensus).length > 1;
  if (accuracy) {
    const note = `${range(accuracy)}, from ${plural(accuracy.sample, "checked label")}`;
    return figure(
      several ? "Lowest checked accuracy" : "Checked accuracy",
      percent(accuracy.value, 1),
      h("small", note),
    );
  }
  const expected = [percent(expected_accuracy), " ", badge("unchecked", "unsure")];
  return figure(
    several ? "Lowest expected accuracy" : "Expected accuracy",
    expected,
    h("small", "The model’s belief, not a measurement"),
  );
}

export function accuracyCard(context) {
  const [result, actions] = [h(".stack"), h(".row")];
  let unfinished = null;

  async function start(size) {
    const { token } = await context.api.post("/checks", { count: size });
    location.assign(linkTo("label", { token }));
  }

  function offer([size, again, begun]) {
    if (!begun)
      return button(
        `Check ${plural(size, again ? "more label" : "label")}`,
        () => start(size),
        again ? "" : ".primary",
      );
    const progress = `${count(begun.answers)} of ${count(begun.quota)} done`;
    return [
      h("a.button.primary", { href: "label?check" }, "Continue the check"),
      h("span.muted", progress),
    ];
  }

  function draw({ items, settings }) {
    const { classes, accuracy, class_accuracy } = context.question;
    const rows = classes.map((name) => [name, named(class_accuracy, name)]).filter(([, of]) => of);
    redraw(result, [accuracy, rows, settings.target_accuracy], measured);
    const size = Math.min(CHECK, items - (accuracy?.sample ?? 0));
    redraw(actions, [size, Boolean(accuracy), unfinished], (data) => size > 0 && offer(data));
  }

  context.watch(draw);
  begunCheck(context.status.id).then((check) => ((unfinished = check), draw(context.status)));
  const { question, status } = context;
  const title =
    status.questions.length > 1 ? ["Accuracy of ", nameText(question.name)] : "Accuracy";
  return card(title, rightWhen(question), result, actions);
}

/** The check that this tab began for the project, if items of it are left. */
async function begunCheck(project) {
  const token = checkToken();
  const me = token && (await new Api(token).get("/me").catch(() => null));
  return me?.project === project && me.answers < me.quota ? me : null;
}

function measured([accuracy, classes, target]) {
  const goal =
    target !== null && ` The target is ${percent(target, 1)}, which the lower end must reach.`;
  if (!accuracy) return h("p.muted", UNCHECKED, goal);
  const sample = plural(accuracy.sample, "random item");
  const rows = classes.map(([name, { precision, recall }]) => [
    nameText(name),
    estimate(precision),
    estimate(recall),
  ]);
  return [
    h(
      "p",
      h("strong", `${range(accuracy)} of the labels are right`),
      `, with 95% confidence. A check of ${sample} estimates ${percent(accuracy.value, 1)}.`,
      goal,
    ),
    rows.length > 0 && [
      h(".by-class", table("Accuracy of each class", ["Class", "#Precision", "#Recall"], rows)),
      h("small", "Precision: its labels that are right. Recall: its items that have its label."),
    ],
  ];
}

const estimate = (interval) =>
  interval ? [percent(interval.value), " ", h("small", range(interval))] : NONE;
