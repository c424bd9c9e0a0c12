// The items: search and filter them, and open one's history.

import { Outage } from "../common/api.js";
import { h, nameText, redraw } from "../common/dom.js";
import { count, NONE, percent, plural } from "../common/format.js";
import { itemSummary } from "../common/item.js";
import { button, notice, REPEATS, table } from "../common/widgets.js";
import { confidenceOf, labelsLine } from "../questions/consensus.js";
import { hasConsensus, kindOf } from "../questions/kinds.js";
import { input, select } from "./forms.js";
import { showEntry, showItem, SOURCES, stateBadge, STATES } from "./item.js";

const PAGE = 30;
const TYPING_MS = 200;
const BELOW = [0.99, 0.95, 0.9, 0.8, 0.7, 0.5].map((share) => [share, `Under ${percent(share)}`]);
const ORDERS = [
  ["least_confident", "Least confident first"],
  ["most_confident", "Most confident first"],
];

const choice = (name, label, all, choices, value) =>
  select([["", all], ...choices], { name, "aria-label": label, value });

function headings({ questions }) {
  const label = questions.length > 1 ? ["Labels", "#Least confidence"] : ["Label", "#Confidence"];
  return ["Item", "Id", ...label, "Source", "State", "#Answers"];
}

/** An option's value is a question and one of its values, as JSON. */
function labelMenu(questions, chosen) {
  const options = ([name, values]) =>
    values.map((value) => h("option", { value: JSON.stringify([name, `${value}`]) }, `${value}`));
  const group = (question) => h("optgroup", { label: question[0] }, options(question));
  const menu = h(
    "select",
    { name: "label", "aria-label": "Label" },
    h("option", { value: "" }, "Any label"),
    questions.map(questions.length > 1 ? group : options),
  );
  menu.selectedIndex = Math.max(
    [...menu.options].findIndex(({ value }) => value === chosen),
    0,
  );
  return menu;
}

export function itemsView(context) {
  const { api } = context;
  const [results, foot, classes] = [h(".items"), h(".row.spread"), h("div")];
  const filters = h(
    "form.filters",
    { role: "search", onsubmit: (event) => event.preventDefault(), oninput: restart },
    input("search", {
      type: "search",
      placeholder: "Search ids, texts, cells and meta",
      "aria-label": "Search",
    }),
    choice(
      "state",
      "State",
      "Any state",
      Object.entries(STATES).map(([k, [text]]) => [k, text]),
    ),
    classes,
    choice("source", "Labeled by", "Any source", Object.entries(SOURCES)),
    choice("below", "Confidence", "Any confidence", BELOW),
    choice("order", "Order", "As imported", ORDERS),
  );
  // Where each page so far began, so that Previous can go back.
  let [starts, total, latest, typing, drawn] = [[0], 0, null, null, null];

  function restart() {
    clearTimeout(typing);
    typing = setTimeout(() => load([0]), TYPING_MS);
  }

  async function load(wanted = starts) {
    const values = Object.fromEntries(new FormData(filters));
    const [question, label] = JSON.parse(values.label || "[]");
    const query = (latest = { ...values, question, label, search: values.search.trim() });
    const items = [];
    let start = wanted.at(-1);
    starts = wanted;
    // One call searches only part of a large pool.
    while (start !== null && items.length < PAGE) {
      const page = await api.get("/items", { ...query, start, limit: PAGE - items.length });
      if (query !== latest) return;
      items.push(...page.items);
      [start, total] = [page.next, page.total ?? total];
    }
    const nothing = () => notice("items", "No items match", "Change the search or the filters.");
    redraw(results, items, () =>
      items.length ? table("Items", headings(context.status), items.map(row)) : nothing(),
    );
    redraw(foot, [wanted, start, items.length, query.search ? null : total], pager);
  }

  function pager([pages, next, shown, of]) {
    const first = (pages.length - 1) * PAGE;
    const span = `${count(first + 1)}–${count(first + shown)}`;
    const turn = (text, to, disabled) =>
      button(text, () => load(to), ".small", { disabled, "data-key": text, ...REPEATS });
    return [
      h(
        "span.muted",
        shown > 0 && (of === null ? `Matches ${span}` : `${span} of ${plural(of, "item")}`),
      ),
      h(
        ".row",
        turn("Previous", pages.slice(0, -1), pages.length < 2),
        turn("Next", [...pages, next], next === null),
      ),
    ];
  }

  function row(entry, at) {
    const { item, source, state, answers, meta } = entry;
    const onclick = () =>
      state === "removed" ? showEntry(context, entry) : showItem(context, item.id, () => load());
    return [
      h(
        "button.link.item-link",
        { onclick, "data-key": `${at}` },
        itemSummary(api, item, context.status.columns, meta),
      ),
      h("span.item-id", nameText(item.id)),
      labelsLine(entry, context.status.questions),
      confidenceOf(entry),
      SOURCES[source] ?? NONE,
      stateBadge(state),
      count(answers.filter(({ undone }) => !undone).length),
    ];
  }

  context.watch(({ questions, items, answers, settled, in_review, pending }) => {
    const names = questions.filter(hasConsensus).map((q) => [q.name, kindOf(q).values(q)]);
    redraw(classes, names, () => labelMenu(names, filters.elements.label?.value));
    // The rows follow the project. A search can take seconds, so only a finished plan repeats it.
    const searching = filters.elements.search.value !== "";
    const progress = JSON.stringify([names, items, answers, settled, in_review, pending]);
    if (progress === drawn || (searching && pending)) return;
    drawn = progress;
    load().catch((error) => (error instanceof Outage ? (drawn = null) : Promise.reject(error)));
  });
  return h("section.card.stack", filters, results, foot);
}
