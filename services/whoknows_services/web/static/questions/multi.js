// Any number of classes. None at all is an answer too, but it has to be said.

import { fill, h, nameText } from "../common/dom.js";
import { named } from "../common/json.js";
import { badge } from "../common/widgets.js";
import { option, Picker } from "./picker.js";
import { chances } from "./chances.js";

class Widget {
  #ticked = [];
  #list = h(".row.ticked", { "aria-live": "polite" });

  constructor({ classes, descriptions }, change, settle) {
    const give = (value) => (this.show(value), change(value));
    const toggle = (name) => {
      const ticked = classes.filter((other) => (other === name) !== this.#ticked.includes(other));
      give(ticked.length ? ticked : undefined);
    };
    const entries = classes.map((name) => ({ name, description: named(descriptions, name) }));
    this.picker = new Picker(entries, toggle);
    const taken = this.picker.many || this.picker.keys.slice(0, classes.length).includes("0");
    this.noneKey = taken ? "-" : "0";
    this.sayNone = () => (give([]), settle());
    this.none = option(this.noneKey, "None of these", null, this.sayNone, ".none");
    this.element = h(".multi", this.picker.element, this.picker.many && this.#list, this.none);
  }

  get typing() {
    return this.picker.typing;
  }

  show(value) {
    this.#ticked = value ?? [];
    this.picker.reset();
    this.picker.mark(this.#ticked);
    this.none.ariaPressed = String(value?.length === 0);
    fill(
      this.#list,
      this.#ticked.map((name) => badge(nameText(name), "accent")),
    );
  }

  key(key) {
    if (this.typing || key !== this.noneKey) return this.picker.key(key);
    this.sayNone();
    return true;
  }
}

function fit({ classes }, value) {
  const left = value.filter((name) => classes.includes(name));
  return left.length || !value.length ? left : undefined;
}

export const multi = {
  title: () => "Which of these apply?",
  words: (_, value) => value.join(", ") || "none of these",
  fit,
  isRight: (_, value, truth) =>
    value.length === truth.length && value.every((v) => truth.includes(v)),
  rightWhen: () => "A multi is right only where every class is.",
  values: ({ classes }) => classes,
  chance: ({ classes }) => 2 ** -classes.length,
  consensus: (_, { probabilities }) => chances(probabilities),
  widget: (...given) => new Widget(...given),
};
