// The labeling screen: draws a labeler's work, and turns keys and clicks into its actions.

import { fill, h, redraw, userText } from "../common/dom.js";
import { blindFields } from "../common/fields.js";
import { icon } from "../common/icons.js";
import { itemSummary, itemView } from "../common/item.js";
import { onKey } from "../common/keys.js";
import { guidelines, revokedLink, showPage } from "../common/layout.js";
import { moveKeys } from "../common/moves.js";
import { ItemPanel } from "../common/panel.js";
import { announceChanges, announceGuidelines, asked, followProfile } from "../common/profile.js";
import { leftBehind, SavingStatus } from "../common/saving.js";
import { button, notice, REPEATS } from "../common/widgets.js";
import { Form } from "../questions/form.js";
import { valuesOf, wordsOfAll } from "../questions/kinds.js";
import { showAccount, tally } from "./account.js";
import { CHECK_NOTE, checkDone, checkProgress, leaveCheck } from "./check.js";
import { completion, ENDINGS } from "./ending.js";
import { Session } from "./session.js";

const STAY = "Keep this page open, and it goes on by itself.";
const SKIP_NOTE = "Skip means “not now”: it says nothing about what you know.";
const KEYS_NOTE = "Enter goes on, and ↑ ↓ go to any question.";
const PAUSES = {
  loading: ["clock", "One moment", "The next item is on its way."],
  learning: ["clock", "Choosing your next items", `This takes a few seconds. ${STAY}`],
  leased: ["clock", "Others hold what is left", `It may come back to you soon. ${STAY}`],
  paused: ["pause", "Labeling is paused", `The person who runs the project can resume it. ${STAY}`],
  empty: [
    "clock",
    "No items yet",
    `The person who runs the project has still to add them. ${STAY}`,
  ],
  done: ["check", "All done. Thank you!", "Nothing is left to send, so you can close this page."],
  offline: ["alert", "No connection", `Your answers are safe in this browser. ${STAY}`],
  ...ENDINGS,
};

export function openScreen(api, me) {
  const files = api.project(me.project);
  const session = new Session(api, me, draw);
  const [panel, saving] = [new ItemPanel(), new SavingStatus()];
  const [slot, guide, pause] = [h(".slot"), h(".guide"), h(".pause")];
  const [progress, last] = [h("span.progress"), h("p.last")];
  const moves = moveKeys(me.questions);
  const undo = () =>
    button([icon("undo"), "Undo", moves.back()], () => session.undo(), ".quiet", REPEATS);
  const [undoHere, undoThere] = [undo(), undo()];
  const skip = button([icon("skip"), "Skip", moves.onward()], () => session.skip(), ".quiet");
  const usual = me.questions.length > 1 ? h("p.aside.keys", KEYS_NOTE) : h("p.aside", SKIP_NOTE);
  const aside = me.quota ? h("p.aside", CHECK_NOTE) : usual;
  const side = h(".side", slot, h(".actions", undoHere, last, skip), aside);
  const screen = h(".screen", panel.element, side, guide);
  const idle = h(".idle", pause, undoThere);
  const fieldsOf = (item) => blindFields(item, me.questions);
  // `built` is the profile whose classes the form shows.
  let form, built, shown;

  function draw() {
    announceGuidelines(me, session.me);
    me = session.me;
    const { past, revoked } = session;
    const held = revoked ? [] : session.held;
    redraw(guide, me.guidelines, (text) => guidelines(files, text, !me.answers));
    redraw(progress, [me.answers, me.max_answers], () =>
      me.quota ? checkProgress(me) : tally(me),
    );
    const done = past.length ? recap(past.at(-1), me.questions) : [];
    redraw(last, done, ([plain, strong]) => [plain, strong && h("strong", userText(strong))]);
    saving.draw(session);

    const items = held.map(({ item }) => item);
    const view = panel.prepare(items, (item) => itemView(files, item, me, fieldsOf(item)));
    const moved = shown !== held[0];
    shown = held[0];
    [screen.hidden, idle.hidden] = [!shown, Boolean(shown)];
    if (moved) panel.show(view);
    // An answer that has been begun is finished with the classes that it began with.
    const rebuilt = (moved || !form?.begun) && followQuestions();
    if (moved || rebuilt) load(shown?.item);
    undoHere.disabled = !past.length;
    undoThere.hidden = !past.length || revoked || session.state in ENDINGS || Boolean(session.code);
    if (!shown) redraw(pause, [why(), session.code], explain);
  }

  /** Returns whether the form had to be made anew. */
  function followQuestions() {
    const before = built;
    built = me;
    if (before && asked(before) === asked(me) && before.doubt === me.doubt) return false;
    if (before) announceChanges(before.questions, me.questions);
    // Where one key is the whole answer, only a comment or the flag is worth keeping.
    const worthKeeping = ({ comment, broken }) =>
      comment || broken || (form.begun && !form.instant);
    const onChange = (draft) => session.drafts.set(shown.item.id, worthKeeping(draft) && draft);
    const send = (draft) => session.answer(draft, built.version);
    form = new Form(me.questions, send, { onChange, panel, doubt: me.doubt, earlier, note: true });
    fill(slot, form.element);
    return true;
  }

  function load(item) {
    const { comment, broken, ...rest } = (item && session.drafts.get(item.id)) ?? {};
    form.load(item ? fieldsOf(item) : [], { comment, broken, ...(!form.instant && rest) });
  }

  function why() {
    if (session.revoked) return "revoked";
    return session.offline ? "offline" : session.outbox.entries.length ? "loading" : session.state;
  }

  function explain([reason, code]) {
    if (reason === "done" && code) return completion(me, code);
    if (reason === "done" && me.quota) return checkDone(me);
    if (reason === "revoked") return revokedLink(session.outbox, me.platform);
    return notice(...PAUSES[reason]);
  }

  function earlier() {
    const query = session.past.findLast(({ entry }) => entry.body)?.query;
    const summary = () => itemSummary(files, query.item, me.columns, null, fieldsOf(query.item));
    return query && { id: query.id, summary };
  }

  onKey((key) => {
    const typing = shown && form.typing;
    if (!typing && moves.isBack(key)) session.undo();
    else if (!shown) return false;
    else if (!typing && moves.isOnward(key)) session.skip();
    else return form.key(key);
    return true;
  });
  const account = (text, look) => button(text, () => showAccount(session), `.small${look}`);
  const tools = [
    saving.badge,
    me.quota
      ? [progress, leaveCheck(me)]
      : [me.max_answers ? progress : account(progress, ""), account(userText(me.id), ".who")],
  ];
  showPage(me.project_name, [saving.refusals, leftBehind(session.outbox), screen, idle], tools);
  draw();
  session.run();
  followProfile(() => session.readProfile());
}

/** What was done last, as its plain and its strong words. A preference's sides are as they were. */
function recap({ query, entry: { body } }, questions) {
  if (!body) return ["Skipped"];
  if (body.broken) return ["Last: flagged as broken"];
  const { label: value, sure, answers = { [questions[0].name]: { value, sure } } } = body;
  const responses = Object.values(answers);
  if (responses.every(({ value }) => value === null)) return ["Last: don’t know"];
  const words = wordsOfAll(questions, valuesOf(answers), blindFields(query.item, questions));
  return [responses.some(({ sure }) => sure) ? "Last: " : "Last guess: ", words];
}
