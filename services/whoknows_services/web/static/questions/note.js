// What any answer may carry: a comment, and the flag that the item is broken.

import { h } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { button, kbd, REPEATS } from "../common/widgets.js";
import { textField } from "./text.js";

const ASKED = "What is wrong with it? You need not answer the questions.";

export class Note {
  broken = false;
  comment;

  constructor(changed) {
    this.changed = changed;
    this.field = textField("Your comment", (text) => ((this.comment = text), changed()));
    const tool = (name, text, key, act) =>
      button([icon(name), text, kbd(key)], act, ".quiet.small", {
        "aria-keyshortcuts": key,
        ...REPEATS,
      });
    this.flag = tool("flag", "Item is broken", "!", () => this.toggleFlag());
    const tools = h(
      ".row",
      tool("comment", "Comment", "/", () => this.write()),
      this.flag,
    );
    this.element = h(".note", tools, this.field);
  }

  /** Its part of the answer. */
  get body() {
    return { comment: this.comment, broken: this.broken || undefined };
  }

  get typing() {
    return document.activeElement === this.field;
  }

  load({ comment, broken = false }) {
    Object.assign(this, { comment, broken });
    this.field.value = comment ?? "";
    this.field.hidden = !comment && !broken;
    this.field.placeholder = broken ? ASKED : "A comment for the reviewers";
    this.flag.ariaPressed = String(broken);
  }

  write() {
    this.field.hidden = false;
    this.field.focus();
  }

  toggleFlag() {
    this.load({ comment: this.comment, broken: !this.broken });
    this.changed();
    if (this.broken) this.write();
  }
}
