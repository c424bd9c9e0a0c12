// Answers that have been begun and not sent, by item, kept through a reload.

// As many as can be undone, and as many again that were skipped.
const KEPT = 20;

export class Drafts {
  constructor({ project, id }) {
    this.key = `whoknows.drafts.${JSON.stringify([project, id])}`;
  }

  get(item) {
    return this.#read().find(([id]) => id === item)?.[1];
  }

  /** Without a draft, it forgets the item's. */
  set(item, draft) {
    const kept = this.#read();
    const others = kept.filter(([id]) => id !== item);
    if (draft) others.push([item, draft]);
    else if (others.length === kept.length) return;
    localStorage.setItem(this.key, JSON.stringify(others.slice(-KEPT)));
  }

  #read = () => JSON.parse(localStorage.getItem(this.key)) ?? [];
}
