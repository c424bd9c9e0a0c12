// The labeling screen: draws a labeler's work, and turns keys and clicks into its actions.

import { fill, h, own, redraw } from "../common/dom.js";
import { count, plural, sentence } from "../common/format.js";
import { deadLink, frame, guidelines, sheetOf } from "../common/frame.js";
import { icon } from "../common/icons.js";
import { glimpse, inspect, itemView } from "../common/item.js";
import { once, onKey } from "../common/keys.js";
import { button, dialog, kbd, notice, toast } from "../common/widgets.js";
import { signOut } from "./identity.js";
import { Question } from "./question.js";
import { Work } from "./work.js";

const STAY = "Keep this page open, and it goes on by itself.";
const PAUSES = {
  loading: ["clock", "One moment", "The next item is on its way."],
  learning: ["clock", "Choosing your next items", `This takes a few seconds. ${STAY}`],
  leased: ["clock", "Others have the last items", `Some may come back to you. ${STAY}`],
  paused: ["pause", "Labeling is paused", `The person who runs the project can resume it. ${STAY}`],
  done: ["check", "All done. Thank you!", "Every answer is saved, so you can close this page."],
  offline: ["alert", "No connection", `Your answers are safe in this browser. ${STAY}`],
};
// Images and sounds are loaded for this many items, the one on screen included.
const PREPARED = 8;

export function openDesk(api, me) {
  const files = api.project(me.project);
  const work = new Work(api, me, { onChange: draw, onRefusal });
  const [sheet, slot, guide, pause] = [sheetOf(), h(".slot"), h(".guide"), h(".pause")];
  const [progress, saving, last] = [h("span.progress"), h("span"), h("p.last")];
  const undo = () =>
    button(
      [icon("undo"), "Undo", kbd("←")],
      once(() => work.undo()),
      ".quiet",
    );
  const [undoHere, undoThere] = [undo(), undo()];
  const skip = button(
    [icon("skip"), "Skip", kbd("→")],
    once(() => work.skip()),
    ".quiet",
  );
  const difference = h("p.aside", "Skip means “not now”: it says nothing about what you know.");
  const desk = h(
    ".desk",
    sheet,
    h(".side", slot, h(".moves", undoHere, last, skip), difference),
    guide,
  );
  const rest = h(".rest", pause, undoThere);
  let views = new Map();
  let question, shown;

  function draw() {
    const { me, hand, past, outbox, offline } = work;
    const { classes, descriptions, doubt } = me;
    redraw(slot, [classes, descriptions, doubt], () => {
      question = new Question(me, (answer) => work.answer(answer), earlier);
      return question.element;
    });
    redraw(guide, me.guidelines, guidelines);
    redraw(progress, me.answers, (n) => [h("strong", count(n)), n === 1 ? " answer" : " answers"]);
    redraw(saving, [offline, outbox.entries.length > 0, offline && outbox.answers], connection);
    redraw(last, past.at(-1)?.entry.body ?? past.length > 0, recap);

    const prepare = ({ item }) => [
      item.id,
      views.get(item.id) ?? itemView(files, item, me.columns),
    ];
    views = new Map(hand.slice(0, PREPARED).map(prepare));
    if (shown !== hand[0]) {
      shown = hand[0];
      fill(sheet, views.get(shown?.item.id)).scrollTop = 0;
      question.reset();
      if (scrollY > sheet.offsetTop) scrollTo(0, 0);
    }
    [desk.hidden, rest.hidden] = [!shown, Boolean(shown)];
    undoHere.disabled = !past.length;
    undoThere.hidden = !past.length || work.state === "revoked";
    if (!shown) redraw(pause, why(), explain);
  }

  function why() {
    if (work.state === "revoked") return work.state;
    return work.offline ? "offline" : work.outbox.entries.length ? "loading" : work.state;
  }

  function explain(reason) {
    if (reason !== "revoked") return notice(...PAUSES[reason]);
    const kept = "Unsent answers stay in this browser, and go out when you open it.";
    return deadLink(work.outbox.answers ? kept : "");
  }

  function earlier() {
    const query = work.past.findLast(({ entry }) => entry.body)?.query;
    return query && { id: query.id, glimpse: () => glimpse(files, query.item, work.me.columns) };
  }

  function account() {
    const { id, answers, sure_answers } = work.me;
    const figures = `${plural(answers, "answer")}, and you were sure of ${count(sure_answers)}.`;
    const disabled = work.outbox.entries.length > 0;
    dialog("Your progress", [
      h("p", "You are ", h("strong", own(id)), `. You have given ${figures}`),
      h("p.muted", "On a shared computer, sign out, so that the next person joins as themselves."),
      h(
        ".row",
        button("Sign out", () => signOut(api.token), "", { disabled }),
      ),
    ]);
  }

  onKey((key) => {
    const typing = shown && question.picker.typing;
    if (!typing && (key === "ArrowLeft" || key === "Undo")) work.undo();
    else if (!shown) return false;
    else if (!typing && key === "ArrowRight") work.skip();
    else if (!typing && key === ".") inspect(sheet);
    else return question.key(key);
    return true;
  });
  addEventListener("beforeunload", (event) => {
    if (work.offline && work.outbox.answers) event.preventDefault();
  });
  frame(me.project_name, [desk, rest], saving, button(progress, account, ".small"));
  draw();
  work.run();
}

function connection([offline, busy, unsent]) {
  if (!offline) return h("span.saving", { "data-busy": busy }, busy ? "Saving" : "Saved");
  const text = unsent ? `Offline, ${count(unsent)} to send` : "Offline";
  return h("span.saving.offline", { role: "status" }, text);
}

/** `last` is the last answer, or whether there was a skip. */
function recap(last) {
  if (typeof last === "boolean") return last && "Skipped";
  if (last.label === null) return "Last: don’t know";
  return [last.sure ? "Last: " : "Last guess: ", h("strong", own(last.label))];
}

function onRefusal(action, { message }) {
  toast(`An ${action} was not saved. ${sentence(message)}`, "bad");
}
