// Markdown, which the service turns into a tree. Until that has come, the source is shown.

import { Refusal, retrying } from "./api.js";
import { fill, h } from "./dom.js";

const BLOCKS = /^(p|h\d|ul|ol|blockquote|table)$/;

/** Somebody's texts, each in one of `elements`. They are plain until `render` has its reply. */
export class Prose {
  #rendered = [];
  #asSource = false;

  constructor(texts) {
    this.texts = texts;
    this.elements = texts.map(() => h(".prose"));
    this.#draw();
  }

  async render(api) {
    const tooLarge = (error) => (error instanceof Refusal ? null : Promise.reject(error));
    const reply = await retrying(() => api.post("/markdown", { texts: this.texts })).catch(
      tooLarge,
    );
    this.#rendered = reply?.texts.map((tree) => tree && h(".markdown", tree.map(build))) ?? [];
    this.#draw();
  }

  /** Returns whether the source is now shown. */
  toggleSource() {
    this.#asSource = !this.#asSource;
    this.#draw();
    return this.#asSource;
  }

  #draw() {
    const plain = (text) => h(this.#asSource ? "p.plain.source" : "p.plain", { dir: "auto" }, text);
    this.elements.forEach((element, at) =>
      fill(element, (!this.#asSource && this.#rendered[at]) || plain(this.texts[at])),
    );
  }
}

function build(node) {
  if (typeof node === "string") return node;
  const { tag, attributes, children = [] } = node;
  const link = tag === "a" && { target: "_blank", rel: "noopener noreferrer" };
  // The page has its own headings, which stand above any of these.
  const heading = /^h\d$/.test(tag) && { "aria-level": +tag[1] + 3 };
  const dir = BLOCKS.test(tag) && "auto";
  const element = h(tag, { ...attributes, ...link, ...heading, dir }, children.map(build));
  return tag === "table" ? h(".scroller", { tabindex: 0 }, element) : element;
}
