// What more answers would buy, by the model's expectation, and the button that buys them.

import { h, redraw } from "../common/dom.js";
import { count, percent, plural } from "../common/format.js";
import { button, toast } from "../common/widgets.js";
import { lineChart } from "./chart.js";
import { card, select } from "./forms.js";

const BY_CONFIDENCE =
  "This project stops at its target confidence. Raise that in Settings to go on.";

export function forecastCard(context) {
  const element = h(".stack");
  // The `stop_below` that the operator has picked, as long as the forecast offers it.
  let picked;

  async function goOn({ stop_below }) {
    context.update(await context.api.patch("", { settings: { stop_below } }));
    toast(`“Stop below” is now ${count(stop_below)}.`);
  }

  function offer(steps, next) {
    const onchange = ({ target }) => ((picked = +target.value), show(context.status));
    const choices = steps.map((step) => [step.stop_below, brief(step)]);
    const menu = { "aria-label": "How far", value: next.stop_below, onchange, "data-key": "far" };
    const go = button("Go on", () => goOn(next), "", { "data-key": "go" });
    return h(".row.go-on", select(choices, menu), go);
  }

  function draw([forecast, expected, byConfidence, atLimit]) {
    if (byConfidence) return h("p.muted", BY_CONFIDENCE);
    if (!forecast.length) return h("p.muted", "There is no forecast yet.");
    // The present setting heads the forecast.
    const [planned] = forecast;
    const steps = forecast.filter(({ answers }, at) => at && answers > forecast[at - 1].answers);
    const next = steps.find(({ stop_below }) => stop_below === picked) ?? steps[0];
    if (!next && !planned.answers)
      return h("p.muted", "More answers are not expected to fix any label.");
    const points = forecast.map((step) => ({
      x: step.answers,
      y: step.expected_accuracy,
      note: describe(step),
      marked: step === planned || step === next,
    }));
    const now =
      planned.answers > 0 && expected !== null ? [{ x: 0, y: expected, note: "Now" }] : [];
    const summary = [...new Set(forecast.map(describe))].join(". ");
    return [
      lineChart([...now, ...points], { xTitle: "More answers", summary }),
      planned.answers > 0 && h("p", `As it is set: ${describe(planned)}.`),
      atLimit ? h("p", "Raise the limit in Settings to go on.") : next && offer(steps, next),
    ];
  }

  function show({ forecast, expected_accuracy, settings, state }) {
    const [byConfidence, atLimit] = [settings.target_confidence !== null, state === "budget_spent"];
    redraw(element, [forecast, expected_accuracy, byConfidence, atLimit, picked], draw);
  }

  context.watch(show);
  const which = context.status.questions.length > 1 ? " of the weakest question" : "";
  const note = `The accuracy that the model expects${which}. It is unchecked.`;
  return card("What more answers would buy", note, element);
}

const describe = ({ answers, expected_accuracy }) =>
  `${percent(expected_accuracy, 1)} after about ${plural(answers, "more answer")}`;

const brief = ({ answers, expected_accuracy }) =>
  `About ${count(answers)} more: ${percent(expected_accuracy, 1)}`;
