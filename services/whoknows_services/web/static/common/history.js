// What happened to one item: every answer with its verdict, and every decision, in order.

import { isLoneChoice, wordsOf, wordsOfAll } from "../questions/kinds.js";
import { h, userText } from "./dom.js";
import { percent, when } from "./format.js";
import { named } from "./json.js";
import { badge } from "./widgets.js";

const PURPOSES = {
  shared: "next in the shared order",
  informative: "chosen as informative",
  second_opinion: "a second opinion",
  imported: "imported",
  explore: "to learn what they know",
  gold: "a test on a known label",
  test: "a test on a random item",
  check: "a check of the labels",
};
const DECISIONS = { review: "decided on ", reopen: "reopened it", remove: "removed it" };

export function history({ answers, decisions, flagged, predictions = [] }, questions) {
  const events = [
    ...answers.map((answer) => [answer.answered_at, answered(answer, flagged, questions)]),
    ...decisions.map((decision) => [decision.at, decided(decision, questions)]),
  ];
  events.sort(([a], [b]) => Date.parse(a) - Date.parse(b));
  const first = predictions.map((prediction) => predicted(prediction, questions));
  const lines = [...first, ...events.map(([, line]) => line)];
  return lines.length ? h("ol.history", lines) : h("p.muted", "Nobody has answered this item yet.");
}

function predicted({ model, question, label, confidence, excluded }, questions) {
  const words = wordsOf(questions.find((asked) => asked.name === question) ?? questions[0], label);
  const about = questions.length > 1 && [" for ", userText(question)];
  const stated = confidence !== null && h("small", `${percent(confidence)} confident`);
  return h(
    "li.not-sure",
    h("div", h("p", name(model), " predicted ", name(words), about), stated),
    badge("prediction", "accent"),
    excluded && badge("excluded"),
  );
}

function answered(answer, flagged, questions) {
  const { labeler, label, sure, verdict, votes_for, votes_against, undone, excluded } = answer;
  const lone = isLoneChoice(questions);
  const verb = sure ? "is sure of " : "guessed ";
  const said = lone && (label !== null ? [verb, name(label)] : !answer.broken && "didn’t know");
  const comment = answer.comment && h("blockquote.comment", { dir: "auto" }, answer.comment);
  const votes = votes_for === null ? "" : ` ${votes_for}:${votes_against}`;
  const notes = [
    answer.confidence !== null && `${percent(answer.confidence)} confident`,
    answer.difficulty !== null && `difficulty ${percent(answer.difficulty)}`,
    answer.probabilities?.[label] && `${percent(answer.probabilities[label])} likely`,
    answer.harder_than && `harder than ${answer.harder_than}`,
    answer.easier_than && `easier than ${answer.easier_than}`,
    PURPOSES[answer.purpose],
    answer.why && `${percent(answer.why.knows)} expected to know it`,
    when(answer.answered_at),
  ];
  return h(
    `li.${sure ? "sure" : "not-sure"}`,
    h(
      "div",
      h("p", name(labeler), " ", said),
      !lone && responses(answer, questions),
      comment,
      h("small", notes.filter(Boolean).join(" · ")),
    ),
    answer.broken && badge("item is broken", "bad"),
    verdict && badge(verdict + votes, verdict === "accepted" ? "good" : "bad"),
    flagged.includes(labeler) && badge("flagged", "bad"),
    undone && badge("undone"),
    excluded && badge("excluded"),
  );
}

function responses({ answers, broken }, questions) {
  const line = (question) => {
    const { value = null, sure, confidence } = named(answers, question.name) ?? {};
    if (value === null && (broken || !question.required)) return null;
    const doubt = confidence ? `a guess, ${percent(confidence)} confident` : "a guess";
    const said =
      value === null ? h("span.muted", "didn’t know") : userText(wordsOf(question, value));
    const guess = value !== null && !sure && [" ", badge(doubt, "unsure")];
    return [h("dt", userText(question.name)), h("dd", said, guess)];
  };
  return h("dl.responses", questions.map(line));
}

function decided({ at, action, label, labels, by }, questions) {
  const given = Object.fromEntries(Object.entries(labels).filter(([, value]) => value !== null));
  const words = label ?? wordsOfAll(questions, given);
  const line = h("p", name(by ?? "The operator"), " ", DECISIONS[action], words && name(words));
  return h("li.decision", h("div", line, h("small", when(at))));
}

const name = (text) => h("strong", userText(text));
