// What is believed of one item, question by question.

import { h, nameText, userText } from "../common/dom.js";
import { count, NONE, percent } from "../common/format.js";
import { named } from "../common/json.js";
import { hasConsensus, kindOf, wordsOf } from "./kinds.js";

/** The model is never certain, though its confidence may be stored as 1. */
export const confidenceOf = ({ confidence, source }) =>
  percent(
    confidence && ["crowd", "model"].includes(source) ? Math.min(confidence, 0.999) : confidence,
  );

/** A question's label in a few words, such as "3.4 ± 0.3". */
export function labelWords(question, label) {
  if (label?.value == null) return NONE;
  return wordsOf(question, label.value) + (label.error ? `\u00a0±\u00a0${count(label.error)}` : "");
}

/** The labels in a line, each under its question's name where there are several. */
export const labelsLine = ({ labels }, questions) =>
  h(
    "span.said",
    questions.filter(hasConsensus).map((question) => {
      const words = nameText(labelWords(question, named(labels, question.name)));
      return h("span", questions.length > 1 && h("small", userText(question.name), " "), words);
    }),
  );

export function consensusView({ labels }, questions) {
  const one = (question) => {
    const label = named(labels, question.name);
    const known = label?.value != null;
    const guessed = label?.source === "model" ? ", by the model alone" : "";
    return h(
      "div",
      h("h3", userText(question.name)),
      h("strong", known ? userText(labelWords(question, label)) : "No consensus yet"),
      known && h("small", `${confidenceOf(label)} likely to be right${guessed}`),
      known && kindOf(question).consensus(question, label),
    );
  };
  return h(".consensus", questions.filter(hasConsensus).map(one));
}
