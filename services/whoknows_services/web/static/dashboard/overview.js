// The overview: how far the project has come, what that cost, and how good the labels are.

import { h, nameText, redraw } from "../common/dom.js";
import { count, percent, plural } from "../common/format.js";
import { named } from "../common/json.js";
import { meter, notice } from "../common/widgets.js";
import { knowledgeMap } from "../map/view.js";
import { hasConsensus, isLoneChoice, kindOf } from "../questions/kinds.js";
import { accuracyCard, accuracyFigure } from "./accuracy.js";
import { card, figure } from "./forms.js";
import { forecastCard } from "./forecast.js";
import { questionsCard } from "./questions.js";

// The usual practice, which the saving is measured against.
const USUAL_ANSWERS = 3;
const SCALE_LINES = 11; // From 0 to 10.

export function overviewView(context) {
  const element = h(".stack");
  const stage = ({ items, members, answers, settled }) =>
    !items ? "import" : members || answers || settled === items ? "" : "labelers";
  let running;
  context.watch((status) =>
    redraw(element, stage(status), (next) =>
      next ? firstStep(context, next) : (running ??= live(context)),
    ),
  );
  return element;
}

const STEPS = {
  import: [
    "Add the items",
    "Drop in a spreadsheet, a JSON file or a ZIP of images.",
    "Import a file",
  ],
  labelers: [
    "Invite your labelers",
    "The items are in. One link admits everybody.",
    "Invite labelers",
  ],
};

function firstStep(context, view) {
  const [title, text, action] = STEPS[view];
  const go = h("a.button.primary", { href: context.href(view) }, action);
  return h(".card", notice(view, title, text, go));
}

function live(context) {
  const [top, classes, kinds] = [h(".figures"), h(".bars"), h(".bars")];
  const features = h("p.muted.features");
  context.watch((status) => {
    redraw(top, status, figures);
    redraw(classes, context.question ? counts(context.question) : [], balance);
    redraw(kinds, status, answers);
    redraw(features, status.features?.summary ?? "", (text) => text && `Features: ${text}`);
  });
  classes.tabIndex = 0;
  const guesses =
    "A guess counts as far as such guesses have proved right. Its verdict is evidence of that.";
  const { question, status } = context;
  const lone = isLoneChoice(status.questions);
  const spread = lone
    ? ["Class balance", "Settled items in each class."]
    : [["Balance of ", nameText(question?.name ?? "")], "Settled items that have each value."];
  return [
    top,
    features,
    !lone && questionsCard(context),
    question && h(".columns", accuracyCard(context), forecastCard(context)),
    question && knowledgeMap(context),
    h(".columns", question && card(...spread, classes), card("Answers", guesses, kinds)),
  ];
}

function figures(status) {
  const { items, settled, in_review, unknown, answers, given, spent, answers_needed } = status;
  const { budget } = status.settings;
  // Every answer so far is set against the settled items alone, so the saving is never overstated.
  const usual = USUAL_ANSWERS * Math.max(settled - given, 0);
  const saved = Math.max(usual - answers, 0);
  const each = usual ? `${count((USUAL_ANSWERS * answers) / usual)} for each settled item` : null;
  const forecast = answers_needed ? `about ${plural(answers_needed, "answer")} to go` : null;
  // A text has no accuracy, and nobody would ask for it three times.
  const judged = status.questions.some(hasConsensus);
  const notes = (...parts) => h("small", parts.filter(Boolean).join(" · "));
  return [
    figure(
      "Settled",
      [count(settled), h("small", ` of ${count(items)}`)],
      meter(settled / items),
      notes(
        percent(settled / items),
        in_review && `${count(in_review)} in review`,
        unknown && `${count(unknown)} unknown`,
        forecast,
      ),
    ),
    judged && accuracyFigure(status),
    figure(
      "Spent",
      [count(spent), budget !== null && h("small", ` of ${count(budget)}`)],
      budget > 0 && meter(Math.min(spent / budget, 1)),
      notes(
        plural(answers, "answer"),
        budget === null
          ? "no budget set"
          : spent > budget && `${count(spent - budget)} over the budget`,
      ),
    ),
    judged &&
      figure(
        "Answers saved",
        [count(saved), saved > 0 && h("small", ` · ${percent(saved / usual)}`)],
        notes(each ? `${each}, against three` : "Against three an item"),
      ),
  ];
}

const bar = (name, n, most, tone) =>
  h(".line", nameText(name), meter(most && n / most, tone), h("span.number", count(n)));

/** A long scale lists only the numbers that occur. */
function counts(question) {
  const values = kindOf(question).values(question);
  const all = values.map((value) => [`${value}`, named(question.class_counts, value) ?? 0]);
  return question.scale && all.length > SCALE_LINES ? all.filter(([, n]) => n) : all;
}

function balance(counts) {
  const most = Math.max(...counts.map(([, n]) => n));
  return counts.map(([name, n]) => bar(name, n, most));
}

function answers(status) {
  const { answers, sure_answers, guesses, accepted, rejected, dont_know, skips } = status;
  const most = Math.max(answers, skips);
  return [
    bar(
      status.questions.length > 1 ? "Sure of all that is required" : "Sure",
      sure_answers,
      most,
      "good",
    ),
    bar(
      `Guesses: ${count(accepted)} accepted, ${count(rejected)} rejected`,
      guesses,
      most,
      "unsure",
    ),
    bar("Don’t know, or item is broken", dont_know, most, "unsure"),
    bar("Skips, which are no answers", skips, most),
  ];
}
