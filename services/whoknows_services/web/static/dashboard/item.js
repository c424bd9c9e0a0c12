// One item in full: its label, its history, and correcting, reopening or removing it.

import { h } from "../common/dom.js";
import { fieldsOf } from "../common/fields.js";
import { history } from "../common/history.js";
import { itemView } from "../common/item.js";
import { badge, button, dialog, toast } from "../common/widgets.js";
import { confidenceOf, consensusView, labelsLine } from "../questions/consensus.js";
import { isLoneChoice } from "../questions/kinds.js";
import { decisionForm, proposal } from "../review/decision.js";
import { classMenu, confirmDialog } from "./forms.js";

export const STATES = {
  open: ["Open"],
  settled: ["Settled", "good"],
  review: ["In review", "unsure"],
  unknown: ["Unknown", "unsure"],
  removed: ["Removed", "bad"],
};
export const SOURCES = { crowd: "Crowd", review: "Review", given: "Imported", model: "Model" };

export const stateBadge = (state) => badge(...STATES[state]);

export function confirmRemoval(remove) {
  const warning = "It leaves the pool for good. Its answers stay in the export.";
  confirmDialog("Remove this item?", warning, "Remove item", remove);
}

/** An item's state, and the labels of these questions. */
export function labelLine(entry, questions) {
  const { source, state, gold } = entry;
  const note = `${SOURCES[source]}, ${confidenceOf(entry)}`;
  const given = source && [h("strong", labelsLine(entry, questions)), h("span.muted", note)];
  return h(".row", stateBadge(state), gold && badge("Gold", "unsure"), given);
}

export const showItem = async (context, id, onChange) =>
  showEntry(context, await context.api.get("/item", { id }), onChange);

/** A removed item can only be shown this way, as its id is free for another. */
export function showEntry({ api, status }, entry, onChange = () => {}) {
  const { id } = entry.item;
  const { questions, version } = status;
  const seen = entry.decisions.length;
  async function act(path, body, message) {
    await api.post(path, body);
    element.close();
    toast(message);
    onChange();
  }
  const decide = (given) =>
    act("/review", { item: id, ...given, seen, version }, "The label is set.");
  const reopen = () => act("/review/reopen", { items: [id], seen }, "The item is open again.");
  const remove = () => act("/items/remove", { items: [id] }, "The item is removed.");
  const lone = isLoneChoice(questions);
  const actions = h(
    ".row.divided",
    lone && classChoice(entry, status.classes, decide),
    entry.state !== "open" && button("Reopen", reopen),
    button("Remove", () => confirmRemoval(remove), ".danger"),
  );
  const meta = Object.entries(entry.meta ?? {}).map(([key, value]) =>
    h("div", h("dt", key), h("dd", typeof value === "string" ? value : JSON.stringify(value))),
  );
  const content = [
    itemView(api, entry.item, status),
    labelLine(entry, lone ? questions : []),
    !lone && consensusView(entry, questions),
    entry.state === "unknown" &&
      h("p.muted", "Labelers could not label it. You can set its label."),
    h("h3", "History"),
    history(entry, questions),
    meta.length > 0 && h("details", h("summary", "Meta"), h("dl.cells", meta)),
    entry.state !== "removed" && [!lone && correction(entry, questions, decide), actions],
  ];
  const element = dialog(`Item ${id}`, content, ".wide");
}

function classChoice(entry, classes, decide) {
  const menu = classMenu(classes, { "aria-label": "Class", value: entry.label });
  const set = () => menu.reportValidity() && decide({ label: menu.value });
  return [menu, button("Set label", set, ".primary")];
}

function correction(entry, questions, decide) {
  const form = decisionForm(questions, (labels) => decide({ labels }));
  form.load(fieldsOf(entry.item), proposal(entry));
  return h("details.more", h("summary", "Set its labels"), form.element);
}
