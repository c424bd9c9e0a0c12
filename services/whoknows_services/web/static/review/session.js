// A reviewer's work: the next items of the queue, in the service's order, and the decisions made.

import { Refusal, sleep } from "../common/api.js";
import { Drafts } from "../common/drafts.js";
import { Sender } from "../common/sender.js";

const AHEAD = 10;
const REFRESH_MS = 3000;
// A page that nobody has touched for this long gives its items back to the other reviewers.
const IDLE_MS = 300_000;

const PATHS = { decision: "/review", reopening: "/review/reopen", removal: "/items/remove" };

const idOf = (entry) => entry.item.id;
const without = (entries, id) => entries.filter((entry) => idOf(entry) !== id);

export class ReviewSession extends Sender {
  /** Items as the API gives them. The first is on screen. One decided here has `chosen`. */
  queue = [];
  /** What the reviewer has moved on from, so that going back can correct a slip. */
  past = [];
  /** How many items are in review. */
  total = 0;
  /** Why the queue is empty: loading, empty, held (by other reviewers) or paused. */
  state = "loading";
  #later = new Set();
  #touchedAt = Date.now();

  constructor(api, owner, onChange) {
    super(owner, onChange);
    this.api = api;
    this.drafts = new Drafts(owner);
  }

  async run(signal) {
    await super.run(signal);
    await this.api.post("/review/claim", { count: 0 }).catch(() => {}); // It also ends by itself.
  }

  /** `version` is that of the classes on screen. `draft` refills the form if the item returns. */
  decide(labels, version, draft) {
    const [entry] = this.queue;
    const item = idOf(entry);
    const seen = entry.seen ?? entry.decisions.length;
    this.outbox.add({ action: "decision", item, body: { item, labels, seen, version }, draft });
    this.drafts.set(item, null);
    if (!entry.chosen) this.total -= 1;
    Object.assign(entry, { chosen: labels, decided: draft, seen: seen + 1 });
    this.next();
  }

  /** Takes the item on screen out of review, by a "reopening" or a "removal". */
  dismiss(action) {
    const entry = this.queue.shift();
    const item = idOf(entry);
    const seen = action === "reopening" ? (entry.seen ?? entry.decisions.length) : undefined;
    this.outbox.add({ action, item, body: { items: [item], seen } });
    this.drafts.set(item, null);
    if (!entry.chosen) this.total -= 1;
    this.past = without(this.past, item);
    [this.state, this.#touchedAt] = ["loading", Date.now()];
    this.changed();
  }

  /** An item that has not been decided comes round again, last. */
  next() {
    const entry = this.queue.shift();
    this.#later.delete(idOf(entry));
    if (!entry.chosen) this.#later.add(idOf(entry));
    this.past = [...without(this.past, idOf(entry)), entry];
    [this.state, this.#touchedAt] = ["loading", Date.now()];
    this.changed();
  }

  back() {
    const entry = this.past.pop();
    if (!entry) return;
    this.queue = [Object.assign(entry, { returned: true }), ...without(this.queue, idOf(entry))];
    this.changed();
  }

  async exchange() {
    const [entry] = this.outbox.entries;
    try {
      await (entry ? this.#send(entry) : this.#fetch());
    } catch (error) {
      if (!(error instanceof Refusal && error.code === "forbidden")) throw error;
      [this.state, this.queue] = ["paused", []];
      this.onChange();
      await sleep(REFRESH_MS);
      return 0;
    }
    return entry ? 0 : REFRESH_MS;
  }

  async #send(entry) {
    if (!this.outbox.holds(entry)) return this.outbox.remove(entry);
    if (await this.deliver(entry, () => this.api.post(PATHS[entry.action], entry.body))) return;
    this.past = without(this.past, entry.item);
    this.drafts.set(entry.item, entry.draft);
    // A correction of the refused decision has not seen what overtook it either.
    const { seen } = entry.body;
    const corrects = ({ item, action }) => item === entry.item && action !== "removal";
    for (const other of this.outbox.entries.filter(corrects)) {
      this.outbox.change(other, { body: { ...other.body, seen } });
    }
    for (const other of this.queue.filter((other) => idOf(other) === entry.item)) other.seen = seen;
  }

  /** The item on screen never changes under the reviewer's finger. */
  #kept = () => this.queue.filter((entry, at) => at === 0 || entry.returned);

  async #fetch() {
    if (!this.queue.length) this.#touchedAt = Date.now();
    const away = document.hidden || Date.now() - this.#touchedAt > IDLE_MS;
    const first = this.#kept().slice(0, AHEAD).map(idOf);
    const wanted = { count: away ? 0 : AHEAD, first, last: [...this.#later] };
    const { items, total } = await this.api.post("/review/claim", wanted);
    const fresh = items.filter((entry) => !this.outbox.hasFinished(idOf(entry)));
    // Some may have been put off while the request was out.
    const later = [...this.#later];
    fresh.sort((a, b) => later.indexOf(idOf(a)) - later.indexOf(idOf(b)));
    const kept = this.#kept();
    this.queue = [...kept, ...fresh.filter((entry) => !kept.map(idOf).includes(idOf(entry)))];
    this.total = total - (items.length - fresh.length);
    this.state = !this.total ? "empty" : away ? "loading" : "held";
  }
}
