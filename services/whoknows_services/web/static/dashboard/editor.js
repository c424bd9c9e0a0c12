// A form over values that others may change too. What is not edited follows them, only what is
// edited is sent, and edits are kept for this tab until they are saved or discarded.

import { fill, h, userText } from "../common/dom.js";
import { button } from "../common/widgets.js";
import { form, labelOf } from "./forms.js";

function read(control) {
  if (control.type === "checkbox") return control.checked;
  if (control.type !== "number") return control.value;
  return control.value === "" ? null : control.valueAsNumber;
}

function write(control, value) {
  if (control.type === "checkbox") control.checked = value;
  else if (read(control) !== value) control.value = value ?? "";
}

export class Editor {
  /** By a control's name, `{was, now}`: what it showed when the edit began, and what it shows. */
  #edits;
  #saved = {};
  #theirs = h(".callout.unsure.theirs");
  #note = h(
    ".row.unsaved",
    h("span.muted", "Not saved yet"),
    button("Discard", () => this.#keep({}), ".small"),
  );

  /**
   * `submit(now, was)` gets the edited values, and those that they replace. `arrange(values)` may
   * change the controls, where those depend on the values.
   */
  constructor(name, fields, action, submit, arrange = () => {}) {
    this.arrange = arrange;
    this.key = `whoknows.draft.${name}`;
    this.#edits = JSON.parse(sessionStorage.getItem(this.key)) ?? {};
    this.element = form(fields, action, () => this.#submit(submit));
    this.element.lastChild.before(this.#theirs);
    this.element.lastChild.append(this.#note);
    this.element.addEventListener("input", ({ target }) => this.set(target.name, read(target)));
  }

  /** As they are shown, by the controls' names. */
  get values() {
    const edited = Object.entries(this.#edits).map(([name, { now }]) => [name, now]);
    return { ...this.#saved, ...Object.fromEntries(edited) };
  }

  set(name, now) {
    const { [name]: edit = { was: this.#saved[name] }, ...others } = this.#edits;
    this.#keep(now === this.#saved[name] ? others : { ...others, [name]: { ...edit, now } });
  }

  /** Takes the values as they are stored, by the controls' names. */
  follow(saved) {
    this.#saved = saved;
    const { values } = this;
    this.arrange(values);
    for (const control of this.element.querySelectorAll("[name]"))
      write(control, values[control.name]);
    this.#note.hidden = !Object.keys(this.#edits).length;
  }

  /** Shows what others have stored under the edits. Having been seen, it may be replaced. */
  showTheirs() {
    const lines = Object.entries(this.#edits)
      .filter(([name, { was }]) => was !== this.#saved[name])
      .map(([name]) => {
        const value = userText(String(this.#saved[name] ?? "") || "(empty)");
        return h("p", h("strong", `${labelOf(this.element, name)} is now: `), value);
      });
    const choice = h("p", "Save again to replace that, or discard your changes.");
    this.#rebase();
    fill(this.#theirs, lines.length > 0 && [lines, choice]);
  }

  #rebase() {
    for (const [name, edit] of Object.entries(this.#edits)) edit.was = this.#saved[name];
    this.#keep(this.#edits);
  }

  #keep(edits) {
    this.#edits = edits;
    if (!Object.keys(edits).length) fill(this.#theirs);
    sessionStorage.setItem(this.key, JSON.stringify(edits));
    this.follow(this.#saved);
  }

  async #submit(submit) {
    const sent = this.#edits;
    const part = (side) =>
      Object.fromEntries(Object.entries(sent).map(([name, edit]) => [name, edit[side]]));
    await submit(part("now"), part("was"));
    // What was typed while the request was out is still to be saved.
    const newer = Object.entries(this.#edits).filter(([name, edit]) => edit !== sent[name]);
    this.#edits = Object.fromEntries(newer);
    this.#rebase();
  }
}
