// One question's part of the form: a value, or "I don't know", then a guess, then how much doubt.

import { fill, h, userText } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { button, kbd } from "../common/widgets.js";
import { kindOf } from "./kinds.js";
import { option } from "./picker.js";

const WELCOME = "It helps to say so. You will get more of what you know.";
const CHECKED = "A guess is checked, so a wrong one does no harm.";

export class Question {
  /** One of sure, guess and detail, in which it asks for the doubt. */
  step = "sure";
  #value;
  /** The guess's `confidence` or `probabilities`, once they have been asked for. */
  #doubt;
  #title = h("h2", { "aria-live": "polite" });
  #back = button(
    [icon("undo"), h("span", "Back"), kbd("Esc")],
    () => this.#stepBack(),
    ".quiet.small.back",
    { "aria-label": "Back" },
  );
  #clear = button("Clear", () => this.#wipe(), ".quiet.small");
  #body = h(".choices");
  #unsure = h(".doubt");
  #problem = h("p.problem", { role: "alert" });
  #drawn;

  /** `form` is the Form that holds it. */
  constructor(question, form) {
    Object.assign(this, { question, form, kind: kindOf(question) });
    const change = (value) => this.#change(value);
    this.widget = this.kind.widget(question, change, () => this.#settle());
    const optional = !question.required && h("small", "Optional");
    const header = h("header", this.#title, optional, this.#clear, this.#back);
    const group = {
      role: "group",
      "aria-label": question.description || question.name,
      tabindex: -1,
    };
    this.element = h(
      ".question",
      group,
      header,
      this.#body,
      this.#problem,
      !form.decides && this.#unsure,
    );
  }

  /** As the API takes it, or undefined. */
  get response() {
    if (this.step !== "sure") return { value: this.#value ?? null, sure: false, ...this.#doubt };
    return this.#value === undefined ? undefined : { value: this.#value, sure: true };
  }

  get typing() {
    return this.step !== "detail" && this.widget.typing;
  }

  /** Returns whether all of the response could be shown, as its classes may be gone. */
  load(response, fields) {
    const { value = null, sure = true, confidence, probabilities } = response ?? {};
    this.fields = fields;
    this.#value = value === null ? undefined : this.kind.fit(this.question, value);
    const whole = value === null || String(value) === String(this.#value);
    const current = Object.keys(probabilities ?? {}).every((n) =>
      this.question.classes.includes(n),
    );
    this.#doubt =
      whole && current && (confidence || probabilities) ? { confidence, probabilities } : undefined;
    this.widget.show(this.#value, fields);
    this.#go(sure ? "sure" : "guess");
    return whole;
  }

  focus() {
    if (this.step === "sure" && this.widget.focus) this.widget.focus();
    else this.element.focus({ preventScroll: true });
  }

  complain() {
    const way = this.form.decides ? "" : " If you don’t know, say so.";
    fill(this.#problem, `This question needs an answer.${way}`);
  }

  /** Returns whether the key was used. */
  key(key) {
    const free = !this.typing;
    if (free && !this.form.decides && (key === " " || key === "?")) this.#onSpace();
    else if (free && key === "Escape") this.#stepBack();
    else if (free && key === "Delete") this.#wipe();
    else if (this.step === "detail") return this.#detailKey(key);
    else if (this.widget.key(key)) return true;
    else if (key === "Enter") this.#settle(true);
    else return false;
    return true;
  }

  #detailKey(key) {
    const act = this.detail.key(key);
    if (act) act();
    return Boolean(act);
  }

  #change(value) {
    [this.#value, this.#doubt] = [value, undefined];
    this.#go(this.step);
    this.form.changed();
  }

  #wipe() {
    this.load(undefined, this.fields);
    this.form.changed();
  }

  #settle(byEnter = false) {
    const done = (doubt) => {
      this.#doubt = doubt;
      this.#go("guess");
      this.form.changed();
      this.form.settled(this, byEnter);
    };
    const guessed = this.step === "guess" && this.#value !== undefined && !this.#doubt;
    this.detail = guessed && this.form.askDoubt(this, this.#value, done);
    if (!this.detail) return this.form.settled(this, byEnter);
    this.withoutDoubt = () => done({});
    this.#go("detail");
  }

  #onSpace() {
    if (this.step === "detail") return this.withoutDoubt();
    const noIdea = this.step === "guess";
    this.step = "guess";
    // What was ticked or typed becomes the guess. Where one key answers, that key is still to come.
    this.#keep(!noIdea && !this.widget.instant);
    if (noIdea) this.form.settled(this, false);
  }

  /** One step only: whoever has said "I don't know" is still guessing. */
  #stepBack() {
    if (this.step === "sure") return this.widget.show(this.#value, this.fields);
    this.step = this.step === "detail" ? "guess" : "sure";
    this.#keep(!this.widget.instant);
  }

  #keep(kept) {
    const value = kept ? this.#value : undefined;
    this.widget.show(value, this.fields);
    this.#change(value);
  }

  #go(step) {
    const { name, description } = this.question;
    const { several, title = this.kind.title(this.question) } = this.form;
    this.step = step;
    this.#clear.hidden = this.question.required || step !== "sure" || this.#value === undefined;
    fill(this.#problem);
    if (step === this.#drawn) return;
    this.#drawn = this.element.dataset.step = step;
    this.#back.hidden = step === "sure";
    // A project that was given only classes has a question whose name says nothing.
    const nameless = !description && !several && name === "label";
    const own = userText(description || name);
    const asked = nameless ? title : [own, !description && !several && h("small", title)];
    const guess = nameless ? "No problem. Any guess?" : [own, h("small", "Any guess?")];
    const [heading, body, escape, note] = {
      sure: [asked, this.widget.element, "I don’t know", WELCOME],
      guess: [guess, this.widget.element, "No idea", CHECKED],
      detail: [this.detail?.title, this.detail?.body, "I can’t say", "Keep the guess as it is."],
    }[step];
    fill(this.#title, heading);
    if (this.#body.firstChild !== body) fill(this.#body, body);
    const act = () => this.#onSpace();
    fill(this.#unsure, option("Space", [icon("doubt"), escape], !several && note, act, ".unsure"));
  }
}
