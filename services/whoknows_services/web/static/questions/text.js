// Free text. While its field has the focus, only Enter and Esc mean anything to the page.

import { h } from "../common/dom.js";

const LONGEST = 50_000; // The API's limit.

/** A field that grows with its text. `change` gets undefined for a blank one. */
export const textField = (label, change) =>
  h("textarea.keyed", {
    rows: 2,
    dir: "auto",
    maxlength: LONGEST,
    "aria-label": label,
    oninput: ({ target: { value } }) => change(value.trim() ? value : undefined),
  });

class Widget {
  constructor({ name, description }, change) {
    this.element = textField(description || name, change);
  }

  get typing() {
    return document.activeElement === this.element;
  }

  show(value) {
    this.element.value = value ?? "";
  }

  focus() {
    this.element.focus({ preventScroll: true });
  }

  key(key) {
    // The browser types the character into whatever has the focus after this handler.
    if ([...key].length === 1 || key === "Backspace") this.focus();
    return false;
  }
}

export const text = {
  title: () => "Write your answer",
  words: (_, value) => value,
  fit: (_, value) => value,
  isRight: () => true,
  chance: () => null,
  consensus: null,
  widget: (...given) => new Widget(...given),
};
