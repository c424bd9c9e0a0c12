// Choosing a class: by a number key, by a click, or among many by typing part of its name.

import { fill, h, nameText } from "../common/dom.js";
import { kbd } from "../common/widgets.js";

const DIGITS = [..."1234567890"];
const ARROWS = { ArrowLeft: "←", ArrowRight: "→" };
// A word with more letters than this does not fit in half of a phone's width.
const LONG_WORD = /[^\s_./:-]{13}/;

/** Without case and accents, and with a space before each word. A sign, as in C#, is kept. */
const plain = (text) =>
  ` ${text}`
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .replace(/[\s\p{Pc}\p{Pd}\p{Ps}\p{Pe}.,:;/]+/gu, " ")
    .toLowerCase();

export class Picker {
  #marked = [];

  /** An entry has a class's `name`, and perhaps a `description`, a `title` and an `arrow`. */
  constructor(entries, onPick) {
    const classes = entries.map(({ name, title = name }) => title);
    this.onPick = onPick;
    this.classes = entries.map((entry, at) => ({
      ...entry,
      title: classes[at],
      words: plain(classes[at]),
    }));
    this.many = classes.length > DIGITS.length;
    // The class "7" is on the key 7. Among many, digits are for typing if any name has one.
    const keypad = classes.every((name) => DIGITS.includes(name));
    if (keypad) this.keys = classes;
    else this.keys = this.many && classes.some((name) => /\d/.test(name)) ? [] : DIGITS;

    const described = entries.some(({ description }) => description);
    const brief = classes.length > 5 && !described && !classes.some((name) => LONG_WORD.test(name));
    this.list = h(`.options${this.many ? ".many" : !brief ? "" : keypad ? ".keypad" : ".brief"}`);
    this.list.classList.toggle("described", described);
    this.list.classList.toggle("sides", !this.many && "arrow" in entries[0]);
    this.filter = h("input.filter", {
      type: "search",
      placeholder: `Type to filter ${classes.length} classes`,
      "aria-label": "Filter the classes",
      autocomplete: "off",
      spellcheck: "false",
      oninput: () => this.#draw(),
    });
    this.more = h("small.more-classes", { "aria-hidden": "true" });
    this.list.addEventListener("scroll", () => this.#countHidden());
    new ResizeObserver(() => this.#countHidden()).observe(this.list);
    this.element = h(".picker", this.many ? [this.filter, this.more, this.list] : this.list);
    this.#draw();
  }

  get typing() {
    return this.filter.value !== "";
  }

  reset() {
    if (!this.typing && this.active < 0) return;
    this.filter.value = "";
    this.#draw();
  }

  /** Shows these classes as chosen. */
  mark(names) {
    const changed = [...this.#marked, ...names];
    this.#marked = names;
    for (const name of changed) {
      const at = this.matches.findIndex((entry) => entry.name === name);
      if (at >= 0) this.list.children[at].ariaPressed = String(names.includes(name));
    }
  }

  /** Returns whether the key was used. */
  key(key) {
    const entry = this.matches[key === "Enter" ? this.active : this.keys.indexOf(key)];
    if (entry) this.onPick(entry.name);
    else if (!this.many) return false;
    else if (key === "Enter") return this.typing;
    else if (key === "ArrowDown")
      this.#activate(Math.min(this.active + 1, this.matches.length - 1));
    else if (key === "ArrowUp") this.#activate(Math.max(this.active - 1, 0));
    else if (key === "Escape" && this.typing) this.reset();
    else {
      // The browser types the character into whatever has the focus after this handler.
      if ([...key].length === 1 || key === "Backspace") this.filter.focus();
      return false;
    }
    return true;
  }

  #draw() {
    const typed = plain(this.filter.value).trimEnd();
    const parts = typed.split(" ").slice(1);
    const having = (start) =>
      this.classes.filter(({ words }) => parts.every((part) => words.includes(start + part)));
    const rank = ({ title, words }) =>
      [title === this.filter.value, words === typed, words.startsWith(typed), true].indexOf(true);
    // The middle of a word counts only if no word begins so, as some scripts have no spaces.
    this.matches = having(having(" ").length ? " " : "").sort((a, b) => rank(a) - rank(b));
    const options = this.matches.map(({ name, title, description, arrow }, at) => {
      const element = option(this.keys[at], nameText(title), description, () => this.onPick(name));
      element.ariaPressed = String(this.#marked.includes(name));
      if (arrow) element.append(kbd(ARROWS[arrow]));
      return element;
    });
    fill(this.list, options.length ? options : h("p.muted", "No class has that in its name."));
    this.list.scrollTop = 0;
    this.#activate(typed && options.length ? 0 : -1);
    this.#countHidden();
  }

  /** A phone shows no scroll bar, so the list says that it goes on. */
  #countHidden() {
    if (!this.many) return;
    const { scrollTop, clientHeight, scrollHeight } = this.list;
    const below = scrollTop + clientHeight < scrollHeight - 1;
    fill(this.more, below && `Scroll for more of the ${this.matches.length} classes ↓`);
  }

  #activate(at) {
    this.list.children[this.active]?.classList.remove("active");
    this.active = at;
    this.list.children[at]?.classList.add("active");
    this.list.children[at]?.scrollIntoView({ block: "nearest" });
  }
}

export const option = (key, name, description, act, look = "") =>
  h(
    `button.option${look}`,
    { type: "button", onclick: act, "aria-keyshortcuts": key },
    key && kbd(key),
    h("span.words", h("strong", name), description && h("small", { dir: "auto" }, description)),
  );
