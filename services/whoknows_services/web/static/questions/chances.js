// The chance of each class, as bars.

import { h, nameText } from "../common/dom.js";
import { percent } from "../common/format.js";
import { meter } from "../common/widgets.js";

// So many are always shown. Of further classes, only those with a real chance are.
const LIKELIEST = 5;
const REAL = 0.1;

export function chances(probabilities) {
  const shown = Object.entries(probabilities ?? {})
    .sort(([, a], [, b]) => b - a)
    .filter(([, chance], at) => at < LIKELIEST || chance >= REAL);
  const line = ([name, chance]) => [
    nameText(name),
    meter(chance),
    h("span.number", percent(chance)),
  ];
  return shown.length > 0 && h(".chances", shown.map(line));
}
