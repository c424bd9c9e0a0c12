// The panel that holds the item on screen. It scrolls by itself, so that the classes stay in place.

import { fill, h } from "./dom.js";
import { toast } from "./widgets.js";

// The one on screen included.
const PREPARED = 8;
// How far a key scrolls, as a share of the panel's height.
const SCROLLS = { ArrowDown: 0.15, ArrowUp: -0.15, PageDown: 0.85, PageUp: -0.85 };

export class ItemPanel {
  element = h("section.card.item-panel", {
    "aria-label": "Item",
    "aria-live": "polite",
    tabindex: 0,
  });

  #views = new Map();

  /** Makes the views of the next items, so that their images and Markdown load ahead of time. */
  prepare(items, make, keyOf = (item) => item) {
    const view = (item, key) => [key, this.#views.get(key) ?? make(item)];
    this.#views = new Map(items.slice(0, PREPARED).map((item) => view(item, keyOf(item))));
    return this.#views.values().next().value;
  }

  show(view) {
    fill(this.element, view).scrollTop = 0;
    // Space pages through the item that has the focus, which must not carry over to the next.
    this.element.blur();
    if (scrollY > this.element.offsetTop) scrollTo(0, 0);
  }

  /** Whether all of the item is there to be judged. If not, it tells the person. */
  confirmLoaded() {
    const missing = this.element.querySelector("[data-missing]")?.dataset.missing;
    if (missing) toast(`The ${missing} has not loaded, so the item cannot be judged.`, "bad");
    return !missing;
  }

  /** Plays or pauses the item's sound, or else zooms its image, or else shows its source. */
  playOrZoom() {
    const audio = this.element.querySelector("audio");
    if (!audio) this.element.querySelector(".zoom, .source-switch")?.click();
    else if (audio.paused)
      audio.play().catch(() => {}); // The player shows its own failure.
    else audio.pause();
  }

  /** Returns whether the key scrolled a long item. */
  scroll(key) {
    const { scrollHeight, clientHeight } = this.element;
    if (!Object.hasOwn(SCROLLS, key) || scrollHeight <= clientHeight) return false;
    this.element.scrollBy(0, SCROLLS[key] * clientHeight);
    return true;
  }
}
