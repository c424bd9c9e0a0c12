// All of a project's questions on one screen. Keys go to one, and move on as it is answered.

import { fill, h } from "../common/dom.js";
import { named } from "../common/json.js";
import { button, kbd, toast } from "../common/widgets.js";
import { doubtPrompt } from "./doubt.js";
import { kindOf, wordsOf } from "./kinds.js";
import { Note } from "./note.js";
import { Question } from "./question.js";

const MOVES = { ArrowUp: -1, ArrowDown: 1 };
const GONE = "A class that you had chosen is gone. Look at your answer again.";

/** A draft is an answer as the API takes it, with `answers` by question. It may lack any. */
export class Form {
  #active;
  /** What was said of the whole item after a guess, such as its difficulty. */
  #effort;
  #byKey = false;

  /**
   * `onSend(draft)` gets a whole one. The options are `onChange(draft)`, the `panel` with the item,
   * the project's kind of `doubt` with `earlier()` for a comparison, `note` to offer a comment and
   * the flag, and for a reviewer `decides`, with the `title` of a lone question.
   */
  constructor(questions, onSend, options) {
    Object.assign(this, { onSend, doubt: "none", several: questions.length > 1 }, options);
    this.questions = questions.map((question) => new Question(question, this));
    this.instant = !this.several && this.questions[0].widget.instant;
    this.note &&= new Note(() => this.changed());
    this.submit = button(null, () => this.#send(), ".primary");
    this.foot = h("footer", this.note?.element, this.submit);
    const parts = this.questions.map(({ element }) => element);
    const look = `section.card.form${this.several ? ".several" : ""}`;
    this.element = h(look, { "aria-label": "Your answer" }, parts, this.foot);
    for (const question of this.questions) {
      for (const type of ["focusin", "pointerdown"]) {
        question.element.addEventListener(type, () => this.#activate(question));
      }
    }
  }

  get draft() {
    const given = this.questions.filter(({ response }) => response);
    const answers = Object.fromEntries(given.map((q) => [q.question.name, q.response]));
    const guessed = given.some(({ response }) => !response.sure && response.value !== null);
    return { answers, ...(guessed && this.#effort), ...this.note?.body };
  }

  /** Whether any question has a response. */
  get begun() {
    return this.questions.some(({ response }) => response);
  }

  get typing() {
    return this.#active.typing || Boolean(this.note?.typing);
  }

  /** Starts on an item with these `fields`. */
  load(fields, draft = {}) {
    // A comparison is not kept, as the item before this one may now be another.
    const { answers, difficulty } = draft;
    this.#effort = difficulty === undefined ? undefined : { difficulty };
    const whole = this.questions.map((q) => q.load(named(answers, q.question.name), fields));
    if (whole.includes(false) && !this.decides) toast(GONE, "bad");
    this.note?.load(draft);
    this.#drawFoot();
    this.#activate(this.questions[0]);
    if (this.several) this.element.scrollTop = 0;
    if (!this.instant || this.note?.typing) this.#active.focus();
  }

  /** Returns whether the key was used. */
  key(key) {
    this.#byKey = true;
    try {
      return this.#formKey(key) || this.#active.key(key) || Boolean(this.panel?.scroll(key));
    } finally {
      this.#byKey = false;
    }
  }

  #formKey(key) {
    const free = !this.typing;
    const next = this.questions[this.questions.indexOf(this.#active) + named(MOVES, key)];
    if (key === "Send" || (key === "Enter" && this.note?.broken && (free || this.note.typing)))
      this.#send();
    else if (key === "Enter" && this.note?.typing) this.#active.focus();
    else if (key === "Escape" && document.activeElement.matches(".keyed"))
      this.#active.element.focus();
    else if (free && key === ".") this.panel.playOrZoom();
    else if (free && this.note && key === "/") this.note.write();
    else if (free && this.note && key === "!") this.note.toggleFlag();
    else if (free && this.several && Object.hasOwn(MOVES, key)) this.#moveTo(next ?? this.#active);
    else return false;
    return true;
  }

  changed() {
    this.#drawFoot();
    this.onChange?.(this.draft);
  }

  /** A question is done with. Only Enter passes over later ones that have a response. */
  settled(question, byEnter) {
    if (this.instant) return (!byEnter || question.response?.value != null) && this.#send();
    if (byEnter && !question.response && question.question.required) return question.complain();
    const later = this.questions.slice(this.questions.indexOf(question) + 1);
    const passed = (q) => byEnter && (q.response || (this.decides && !q.question.required));
    const next = later.find((q) => !passed(q));
    // A click never sends several answers unasked, and never calls up a phone's keyboard.
    if (!this.#byKey) this.#activate(next ?? question);
    else if (next) this.#moveTo(next);
    else this.#send();
  }

  /** The prompt that follows a guess, if one does. `done` gets what belongs to the response. */
  askDoubt({ question, fields }, value, done) {
    const about = {
      value,
      words: (value) => wordsOf(question, value, fields),
      classes: question.kind === "choice" && question.classes,
      chance: kindOf(question).chance(question),
      asked: this.several && Boolean(this.#effort),
      earlier: this.earlier?.(),
    };
    return doubtPrompt(this.doubt, about, ({ confidence, probabilities, ...effort }) => {
      this.#effort = effort;
      done({ confidence, probabilities });
    });
  }

  #send() {
    const { draft } = this;
    const mistyped = this.questions.find(({ widget }) => widget.isValid?.() === false);
    if (mistyped && !draft.broken) return this.#moveTo(mistyped);
    const lacking = this.questions.filter((q) => q.question.required && !q.response);
    // Even where every question is optional, an answer has to say something.
    if (!this.begun && !lacking.length) lacking.push(this.questions[0]);
    const missing = draft.broken ? [] : lacking;
    for (const question of missing) question.complain();
    if (missing.length) return this.#moveTo(missing[0]);
    const judged = Object.values(draft.answers).some(({ value }) => value !== null);
    if (!judged || (this.panel?.confirmLoaded() ?? true)) this.onSend(draft);
  }

  #activate(question) {
    this.#active?.element.classList.remove("active");
    this.#active = question;
    question.element.classList.add("active");
  }

  #moveTo(question) {
    this.#activate(question);
    question.focus();
    question.element.scrollIntoView({ block: "nearest" });
  }

  #drawFoot() {
    const broken = this.note?.broken;
    this.submit.hidden = this.instant && !broken && !(this.decides && this.begun);
    const key = kbd(this.several && !broken && !this.decides ? "Ctrl Enter" : "Enter");
    fill(this.submit, broken ? "Send as broken" : this.decides ? "Decide" : "Send", key);
  }
}
