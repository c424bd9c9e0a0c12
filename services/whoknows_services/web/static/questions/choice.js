// One class of several. In a preference the first two stand for fields, and follow their order.

import { fill, h } from "../common/dom.js";
import { named } from "../common/json.js";
import { Picker } from "./picker.js";
import { chances } from "./chances.js";

const ARROWS = ["ArrowLeft", "ArrowRight"];

/** The compared fields in their order on screen, each with the class that stands for it. */
function sides({ compares, classes }, fields) {
  const found = fields.filter(({ name }) => compares?.includes(name));
  if (found.length < 2) return [];
  return found.map((field) => ({ field, name: classes[compares.indexOf(field.name)] }));
}

function entries(question, fields) {
  const pair = sides(question, fields).map(({ field, name }, at) => ({
    name,
    title: field.title,
    description: !field.title && field.name !== name && field.name,
    arrow: ARROWS[at],
  }));
  const rest = question.classes.slice(pair.length);
  return [
    ...pair,
    ...rest.map((name) => ({ name, description: named(question.descriptions, name) })),
  ];
}

class Widget {
  element = h("div");
  instant = true;
  #order;

  constructor(question, change, settle) {
    this.question = question;
    this.pick = (name) => (change(name), this.show(name, this.fields), settle());
  }

  get typing() {
    return this.picker.typing;
  }

  show(value, fields) {
    this.fields = fields;
    this.sides = sides(this.question, fields);
    const order = JSON.stringify(this.sides.map(({ name, field }) => [name, field.title]));
    if (order !== this.#order) {
      this.#order = order;
      this.picker = new Picker(entries(this.question, fields), this.pick);
      fill(this.element, this.picker.element);
    }
    this.picker.reset();
    this.picker.mark(value === undefined ? [] : [value]);
  }

  key(key) {
    const side = !this.typing && this.sides[ARROWS.indexOf(key)];
    if (side) this.pick(side.name);
    return Boolean(side) || this.picker.key(key);
  }
}

export const choice = {
  title: ({ compares }) => (compares ? "Which is better?" : "Which class is it?"),
  words: (question, value, fields) =>
    sides(question, fields).find(({ name }) => name === value)?.field.title ?? value,
  fit: ({ classes }, value) => (classes.includes(value) ? value : undefined),
  isRight: (_, value, truth) => value === truth,
  values: ({ classes }) => classes,
  chance: ({ classes }) => 1 / classes.length,
  consensus: (_, { probabilities }) => chances(probabilities),
  widget: (...given) => new Widget(...given),
};
