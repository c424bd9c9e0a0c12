// The kinds of question. Each is one module, which gives:
//
//   title(question)                  what to ask where the question does not say
//   words(question, value, fields)   a value as people read it
//   fit(question, value)             as much of a value as can still be given, or undefined
//   isRight(question, value, truth)  and perhaps rightWhen(question), which says so in words
//   values(question)                 by which items can be counted and filtered
//   chance(question)                 that a blind guess is right, or null if none is asked for
//   consensus(question, label)       a picture of the consensus. Null for a kind that has none
//   widget(question, change, settle)
//
// A widget calls `change(value)` as its value changes, with undefined for none, and `settle()` once
// a value is whole. It has `element`, `show(value, fields)`, `typing`, and `key(key)`, which says
// whether the key was used. It may have `instant` if one key is a whole answer, `focus()`, and
// `isValid()`, which also shows what is wrong.

import { named } from "../common/json.js";
import { choice } from "./choice.js";
import { multi } from "./multi.js";
import { rating } from "./rating.js";
import { text } from "./text.js";

const KINDS = { choice, multi, rating, text };

export const kindOf = (question) => KINDS[question.kind];

export const wordsOf = (question, value, fields = []) =>
  kindOf(question).words(question, value, fields);

/** Values by question, in a line. */
export const wordsOfAll = (questions, values, fields) =>
  questions
    .map((question) => [question, named(values, question.name)])
    .filter(([, value]) => value !== undefined)
    .map(([question, value]) => (value === null ? "?" : wordsOf(question, value, fields)))
    .join(" · ");

/** The values of responses, by question. */
export const valuesOf = (responses) =>
  Object.fromEntries(Object.entries(responses).map(([name, { value }]) => [name, value]));

/** A project with one choice has short requests, and figures, that name no question. */
export const isLoneChoice = (questions) => questions.length === 1 && questions[0].kind === "choice";

export const hasConsensus = (question) => kindOf(question).consensus !== null;
