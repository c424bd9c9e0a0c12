// A labeler's work: the queries that it holds, and its answers, skips and undos.

import { bodyOf } from "../common/api.js";
import { Drafts } from "../common/drafts.js";
import { named } from "../common/json.js";
import { Sender } from "../common/sender.js";
import { isLoneChoice } from "../questions/kinds.js";

// The item on screen and three more. Each one held was chosen by an older plan, so they are few.
const AHEAD = 4;
const MOST_HELD = 200; // The API's limit on `count`.
const UNDOABLE = 10; // The API's limit.
const DONE_MS = 15_000;

export class Session extends Sender {
  /** The first is on screen. */
  held = [];
  /** What can be undone, as `{query, entry}`, oldest first. */
  past = [];
  /** Why nothing is held: loading, leased, learning, paused, empty, done, or an ending. */
  state = "loading";
  /** The completion code, once the service has given it. */
  code;
  #reads = { begun: 0, shown: 0 };

  constructor(api, me, onChange) {
    super(me, onChange);
    Object.assign(this, { api, me, drafts: new Drafts(me) });
    // The service has not counted what an earlier visit left unsent.
    this.recount = this.outbox.entries.length > 0;
  }

  /** With `version`, a class's name means what it did on screen, whenever the answer arrives. */
  answer(draft, version) {
    const { answers, ...rest } = draft;
    const { value: label, ...response } = Object.values(answers)[0] ?? {};
    const body = isLoneChoice(this.me.questions) ? { label, ...response, ...rest } : draft;
    this.#submit("answer", { ...body, version });
  }

  skip() {
    this.#submit("skip");
  }

  undo() {
    if (!this.past.length) return;
    const { query, entry } = this.past.pop();
    if (!entry.tried) this.outbox.remove(entry);
    // A skipped query can still be answered, so only an answer needs taking back.
    else if (entry.body) this.outbox.add({ action: "undo", query: query.id, item: entry.item });
    this.#tally(entry.body, -1);
    this.#keepAsDraft(entry, { broken: false });
    const others = this.held.filter(({ item }) => item.id !== entry.item);
    this.held = [Object.assign(query, { returned: true }), ...others];
    this.changed();
  }

  #submit(action, body) {
    const [query] = this.held;
    const entry = this.outbox.add({ action, query: query.id, item: query.item.id, body });
    if (body) this.drafts.set(query.item.id, null);
    this.held.shift();
    this.past = [...this.past.slice(1 - UNDOABLE), { query, entry }];
    this.state = "loading";
    this.#tally(body, 1);
    this.changed();
  }

  #tally(answer, by) {
    if (answer) this.me.answers += by;
    const isSure = ({ name, required }) => !required || named(answer.answers, name)?.sure;
    if (answer?.answers ? this.me.questions.every(isSure) : answer?.sure)
      this.me.sure_answers += by;
  }

  /** What was undone or refused is there to be mended when its item comes back. */
  #keepAsDraft({ item, body }, changes) {
    if (body) this.drafts.set(item, { ...body, ...changes });
  }

  async exchange() {
    const [entry] = this.outbox.entries;
    // Whoever outruns the network gets more to hold.
    const count = Math.min(AHEAD + 2 * Math.max(this.outbox.entries.length - 1, 0), MOST_HELD);
    const reply = entry
      ? await this.#send(entry, count)
      : await this.#request("POST", "/queries", { body: { count } });
    if (!reply) return 0;
    this.#rename(reply.queries);
    if (entry?.action === "undo") return 0;
    this.#take(reply);
    const miscounted = this.recount && !this.outbox.entries.length;
    if (miscounted || reply.version !== this.me.version) {
      this.readProfile().catch(() => {}); // It is read again in a while.
    }
    if (this.held.length) return undefined;
    return reply.status === "done" ? DONE_MS : reply.retryMs;
  }

  async #request(method, path, options) {
    const response = await this.api.send(method, path, options);
    const reply = await bodyOf(response);
    return { ...reply, retryMs: 1000 * response.headers.get("Retry-After") };
  }

  async #send(entry, count) {
    const { action, query, body } = entry;
    // A lost reply may have renamed any query that it held, so a retry asks for no fewer.
    const next = Math.max(count, entry.next ?? 0);
    this.outbox.change(entry, { tried: true, next });
    const [method, path] = [action === "answer" ? "PUT" : "POST", `/queries/${query}/${action}`];
    const reply = await this.deliver(entry, () =>
      this.#request(method, path, { body, query: { next } }),
    );
    if (reply) return reply;
    this.#keepAsDraft(entry);
    this.past = this.past.filter((done) => done.entry !== entry);
    if (action === "undo") this.held = this.held.filter(({ item }) => item.id !== entry.item);
    this.recount = true;
    return null;
  }

  /** After an undo or a skip an item has a new query id, which all that follows must use. */
  #rename(queries) {
    const ids = new Map(queries.map(({ id, item }) => [item.id, id]));
    for (const query of [...this.held, ...this.past.map(({ query }) => query)]) {
      query.id = ids.get(query.item.id) ?? query.id;
    }
    for (const entry of this.outbox.entries) {
      const query = ids.get(entry.item) ?? entry.query;
      if (query !== entry.query) this.outbox.change(entry, { query });
    }
  }

  #take({ status, reason, empty, ended, completion_code, queries }) {
    const offered = new Map(queries.map((query) => [query.item.id, query]));
    // No other item takes the place of the one under the labeler's finger, as a late answer still
    // counts. It does go once the work has ended, or its answer would be past the budget.
    const stays = (query, at) =>
      offered.delete(query.item.id) || query.returned || (at === 0 && status === "ready");
    this.held = [
      ...(reason === "paused" || ended || completion_code ? [] : this.held.filter(stays)),
      ...[...offered.values()].filter(({ item }) => !this.outbox.hasFinished(item.id)),
    ];
    this.state = status === "ready" ? "loading" : empty ? "empty" : (ended ?? reason ?? status);
    this.code = completion_code;
  }

  /** Brings in changed classes and guidelines, and the service's own count of answers. */
  async readProfile() {
    const [last, sent] = [this.past.at(-1), !this.outbox.entries.length];
    const turn = ++this.#reads.begun;
    const me = await this.api.get("/me");
    if (turn < this.#reads.shown) return; // A newer reply has overtaken it.
    this.#reads.shown = turn;
    const counted = sent && last === this.past.at(-1);
    const { answers, sure_answers } = counted ? me : this.me;
    const same = me.version === this.me.version;
    this.me = { ...me, answers, sure_answers };
    this.recount &&= !counted;
    // A pause or a lower budget may have ended the queries in hand.
    if (same) this.onChange();
    else this.changed();
  }
}
