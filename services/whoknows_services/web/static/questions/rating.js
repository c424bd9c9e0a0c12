// A whole number: by one key on a short scale, and by a field and a slider on any other.

import { fill, h } from "../common/dom.js";
import { count } from "../common/format.js";
import { option } from "./picker.js";

const points = ([low, high]) => Array.from({ length: high - low + 1 }, (_, at) => low + at);

/** On a scale from 1 to 10, the key 0 stands for 10. */
const hasKeys = ([low, high]) => low >= 0 && high <= 10 && high - low < 10;

class Keys {
  instant = true;
  typing = false;

  constructor({ scale }, change, settle) {
    this.points = points(scale);
    this.pick = (value) => (change(value), this.show(value), settle());
    const point = (value) => option(`${value % 10}`, `${value}`, null, () => this.pick(value));
    this.element = h(".options.scale", this.points.map(point));
  }

  show(value) {
    this.points.forEach((point, at) => (this.element.children[at].ariaPressed = point === value));
  }

  key(key) {
    const value = this.points.find((point) => `${point % 10}` === key);
    if (value !== undefined) this.pick(value);
    return value !== undefined;
  }
}

class Slider {
  #problem = h("small.problem", { role: "alert" });

  constructor({ name, description, scale: [min, max] }, change) {
    const range = `Give a whole number from ${count(min)} to ${count(max)}.`;
    const typed = () => {
      const value = this.field.value && this.field.validity.valid ? +this.field.value : undefined;
      this.#slide(value);
      change(value);
    };
    const slid = () => ((this.field.value = this.slider.value), typed());
    this.isValid = () => (
      fill(this.#problem, !this.field.validity.valid && range),
      this.field.validity.valid
    );
    const label = { min, max, "aria-label": description || name };
    this.field = h("input.keyed", {
      type: "number",
      ...label,
      oninput: typed,
      onblur: this.isValid,
    });
    // A click on the thumb where it rests gives no input event.
    this.slider = h("input", { type: "range", ...label, oninput: slid, onclick: slid });
    const track = h(".track", this.slider, h("small", count(min)), h("small", count(max)));
    this.element = h(".long-scale", this.field, track, this.#problem);
  }

  get typing() {
    return (
      document.activeElement === this.field &&
      (this.field.value !== "" || this.field.validity.badInput)
    );
  }

  show(value) {
    this.field.value = value ?? "";
    this.#slide(value);
  }

  #slide(value) {
    this.slider.value = value ?? (+this.slider.min + +this.slider.max) / 2;
    this.slider.classList.toggle("unset", value === undefined);
    fill(this.#problem);
  }

  key(key) {
    if (key === "Enter") return !this.isValid();
    // The browser types the character into whatever has the focus after this handler.
    if (/^[\d-]$|^Backspace$/.test(key) && document.activeElement !== this.field) {
      this.field.focus();
      this.field.select();
    }
    return false;
  }
}

export const rating = {
  title: ({ scale: [low, high] }) => `Rate it from ${count(low)} to ${count(high)}`,
  words: (_, value) => count(value),
  fit: ({ scale: [low, high] }, value) => Math.min(Math.max(Math.round(value), low), high),
  isRight: ({ tolerance }, value, truth) => Math.abs(value - truth) <= tolerance,
  rightWhen: ({ name, tolerance }) => `“${name}” is right within ${count(tolerance)} of the truth.`,
  values: ({ scale }) => points(scale),
  chance: ({ scale: [low, high], tolerance }) =>
    Math.min((2 * Math.floor(tolerance) + 1) / (high - low + 1), 0.5),
  consensus: ({ scale: [low, high] }, { value, error }) => {
    const at = (point) => Math.min(Math.max((point - low) / (high - low), 0), 1);
    const style = { "--low": at(value - error), "--value": at(value), "--high": at(value + error) };
    return h(
      ".on-scale",
      h("small", count(low)),
      h("span.interval", { style }),
      h("small", count(high)),
    );
  },
  widget: (question, ...calls) => new (hasKeys(question.scale) ? Keys : Slider)(question, ...calls),
};
