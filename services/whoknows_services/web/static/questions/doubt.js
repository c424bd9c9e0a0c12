// The four ways of asking how much a labeler trusts a guess. Each may be left unanswered.
// A prompt gives `{title, body, key}`, and calls `done` with the fields to add to the answer.

import { fill, h, userText } from "../common/dom.js";
import { percent } from "../common/format.js";
import { option } from "./picker.js";

// With more classes than this, sliders are added one by one.
const SLIDERS = 6;

function choice(title, choices, done, above = null) {
  const acts = choices.map(
    ([, , fields]) =>
      () =>
        done(fields),
  );
  const options = choices.map(([name, note], at) => option(`${at + 1}`, name, note, acts[at]));
  return {
    title,
    body: [above, h(".options", options)],
    key: (key) => /^\d$/.test(key) && acts[key - 1],
  };
}

function confidence({ value, words, chance }, done) {
  const choices = ["A long shot", "Maybe", "Likely", "Almost sure"].map((name, at) => {
    // Even steps from chance to certainty, rounded to 5%.
    const share = Math.round(20 * (chance + ((1 - chance) * (at + 1)) / 5)) / 20;
    return [name, `Right about ${percent(share)} of the time`, { confidence: share }];
  });
  return choice(["How likely is “", userText(words(value)), "”?"], choices, done);
}

function difficulty(_, done) {
  const names = ["Fairly easy", "Tricky", "Hard", "Nearly impossible"];
  const choices = names.map((name, at) => [name, null, { difficulty: (at + 1) / 5 }]);
  return choice("How hard is this item?", choices, done);
}

function comparison({ earlier }, done) {
  if (!earlier) {
    // Without this step, the key that the labeler presses by habit would answer the next item.
    const send = () => done({});
    const body = option(
      "1",
      "Send the guess",
      "There is no earlier item to compare it with.",
      send,
    );
    return {
      title: "Nothing to compare yet",
      body,
      key: (key) => ["1", "2"].includes(key) && send,
    };
  }
  const choices = [
    ["This one is harder", null, { harder_than: earlier.id }],
    ["This one is easier", null, { easier_than: earlier.id }],
  ];
  return choice("Compared with your last item?", choices, done, h(".earlier", earlier.summary()));
}

function probabilities({ value: label, words, classes }, done) {
  const others = classes.filter((name) => name !== label);
  const listed = classes.length > SLIDERS ? [] : others;
  // Weights by class. Null stands for all the classes that have no slider.
  const weights = new Map([[label, 60], ...listed.map((name) => [name, 40 / listed.length])]);
  if (!listed.length) weights.set(null, 40);
  const unlisted = () => classes.filter((name) => !weights.has(name));
  const share = (name) => weights.get(name) / [...weights.values()].reduce((a, b) => a + b);

  const sliders = h(".sliders");
  const show = () =>
    [...weights.keys()].forEach((name, at) => {
      sliders.querySelectorAll("output")[at].textContent = percent(share(name));
    });
  const slider = ([name, value]) => {
    const oninput = ({ target }) => (weights.set(name, target.valueAsNumber), show());
    const input = h("input", {
      type: "range",
      min: name === label ? 5 : 0,
      step: 5,
      value,
      oninput,
    });
    return h(
      "label",
      userText(name === null ? "Any other class" : words(name)),
      input,
      h("output"),
    );
  };
  const draw = () => {
    const onchange = ({ target }) => (weights.set(target.value, 20), draw());
    const choices = unlisted().map((name) => h("option", { value: name }, words(name)));
    const more = h(
      "select",
      { "aria-label": "Add a class", onchange },
      h("option", "Add a class…"),
      choices,
    );
    fill(sliders, [...weights].map(slider), choices.length > 1 && more);
    show();
  };
  const send = () => {
    const rest = share(null) / unlisted().length;
    const shares = classes.map((name) => [name, weights.has(name) ? share(name) : rest]);
    done({ probabilities: Object.fromEntries(shares) });
  };
  draw();
  return {
    title: "How likely is each class?",
    body: [sliders, h(".options", option("Enter", "Send these chances", null, send))],
    key: (key) => key === "Enter" && send,
  };
}

/** Null where there is nothing to ask. What concerns the whole item is asked only once. */
export function doubtPrompt(kind, about, done) {
  const { asked, chance, classes } = about;
  const prompts = {
    confidence,
    probabilities: classes ? probabilities : confidence,
    difficulty: !asked && difficulty,
    comparison: !asked && comparison,
  };
  return chance !== null && prompts[kind] ? prompts[kind](about, done) : null;
}
