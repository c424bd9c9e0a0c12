// The review queue, one item at a time. The reviewer's page and the dashboard both show it.

import { fill, h, redraw, userText } from "../common/dom.js";
import { fieldsOf } from "../common/fields.js";
import { count } from "../common/format.js";
import { history } from "../common/history.js";
import { icon } from "../common/icons.js";
import { itemView } from "../common/item.js";
import { onKey } from "../common/keys.js";
import { guidelines, revokedLink } from "../common/layout.js";
import { moveKeys } from "../common/moves.js";
import { ItemPanel } from "../common/panel.js";
import { announceChanges, announceGuidelines, asked } from "../common/profile.js";
import { SavingStatus } from "../common/saving.js";
import { badge, button, notice, REPEATS } from "../common/widgets.js";
import { consensusView } from "../questions/consensus.js";
import { isLoneChoice, wordsOfAll } from "../questions/kinds.js";
import { decisionForm, proposal, reason } from "./decision.js";
import { ReviewSession } from "./session.js";

const PAUSES = {
  loading: ["clock", "One moment", "Looking for more items."],
  empty: ["check", "Nothing to review", "An item comes here when it is worth an expert’s time."],
  held: ["clock", "Others have the last items", "Any that they leave will come to you."],
  paused: ["pause", "Your reviewing is paused", "The person who runs the project can resume it."],
  offline: [
    "alert",
    "No connection",
    "Your decisions are safe in this browser. Keep this page open.",
  ],
};

/**
 * `owner` is `{project, id}`, with "" as the operator's id. `project` is the status or a member's
 * `/me`, and `update` takes a newer one. Whoever may remove an item gives `confirmRemoval(remove)`.
 */
export function reviewQueue(api, owner, project, { signal, confirmRemoval } = {}) {
  const session = new ReviewSession(api, owner, draw);
  const [panel, saving, moves] = [new ItemPanel(), new SavingStatus(), moveKeys(project.questions)];
  const [slot, guide, pause] = [h(".slot"), h(".guide"), h(".pause")];
  const [answers, left, last] = [h("section.card.stack.answers"), h("span.left"), h("p.last")];
  const back = (text) =>
    button([icon("undo"), text, moves.back()], () => session.back(), ".quiet", REPEATS);
  const [backHere, backThere] = [back("Back"), back("Back to the last item")];
  const later = button([icon("skip"), "Later", moves.onward()], () => session.next(), ".quiet");
  const side = h(".side", slot, h(".actions", backHere, last, later));
  const screen = h(".screen", panel.element, side, answers, guide);
  const idle = h(".idle", pause, backThere);
  // `built` is the project whose classes the form shows.
  let form, built, shown;

  function draw() {
    const { past, total, revoked, offline, state } = session;
    const queue = revoked ? [] : session.queue;
    const items = queue.map(({ item }) => item);
    const view = panel.prepare(items, (item) => itemView(api, item, project), JSON.stringify);
    const moved = shown !== queue[0];
    shown = queue[0];
    [screen.hidden, idle.hidden] = [!shown, Boolean(shown)];
    redraw(guide, project.guidelines, (text) => guidelines(api, text));
    redraw(
      last,
      chosenOf(past.at(-1)),
      (words) => words && ["Last: ", h("strong", userText(words))],
    );
    saving.draw(session);
    if (moved) panel.show(view);
    if (moved && shown) fill(answers, evidence(shown));
    // A decision that has been edited is finished with the classes that it began with.
    const draft = shown && (session.drafts.get(shown.item.id) ?? shown.decided);
    const rebuilt = (moved || !draft) && followQuestions();
    if ((moved || rebuilt) && shown) form.load(fieldsOf(shown.item), draft ?? proposal(shown));
    backHere.disabled = !past.length;
    backThere.hidden = !past.length || revoked;
    if (shown) redraw(left, [chosenOf(shown), Math.max(total, 1)], standing);
    else redraw(pause, revoked ? "revoked" : offline ? "offline" : state, explain);
  }

  /** Returns whether the form had to be made anew. */
  function followQuestions() {
    const before = built;
    built = project;
    if (before && asked(before) === asked(project)) return false;
    if (before) announceChanges(before.questions, project.questions);
    const decide = (labels) => session.decide(labels, built.version, form.draft);
    const onChange = (draft) => session.drafts.set(shown.item.id, draft);
    form = decisionForm(project.questions, decide, { panel, onChange });
    form.foot.prepend(left);
    fill(slot, form.element);
    return true;
  }

  function evidence(entry) {
    const { questions } = project;
    const remove = () => confirmRemoval(() => session.dismiss("removal"));
    const ways = [
      button("Reopen", () => session.dismiss("reopening"), ".small"),
      confirmRemoval && button("Remove", remove, ".small.danger"),
    ];
    return [
      h(".row.spread", h("h2", "Answers"), h(".row", ways)),
      reason(entry, questions),
      !isLoneChoice(questions) && consensusView(entry, questions),
      history(entry, questions),
    ];
  }

  const chosenOf = (entry) => (entry?.chosen ? wordsOfAll(project.questions, entry.chosen) : null);

  const explain = (why) =>
    why === "revoked" ? revokedLink(session.outbox) : notice(...PAUSES[why]);

  function update(newer) {
    announceGuidelines(project, newer);
    project = newer;
    draw();
  }

  onKey((key) => {
    const typing = shown && form.typing;
    if (!typing && moves.isBack(key)) session.back();
    else if (!shown) return false;
    else if (!typing && moves.isOnward(key)) session.next();
    else return form.key(key);
    return true;
  }, signal);
  draw();
  session.run(signal);
  return { element: h(".review", saving.refusals, screen, idle), saving: saving.badge, update };
}

const standing = ([chosen, total]) =>
  chosen ? badge(["You chose ", userText(chosen)], "good") : badge(`${count(total)} left`);
