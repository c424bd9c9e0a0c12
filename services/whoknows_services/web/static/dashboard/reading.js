// How a file is read: each column's role, the first items, and the options that change them.

import { h, userText } from "../common/dom.js";
import { count, sentence } from "../common/format.js";
import { itemSummary } from "../common/item.js";
import { table } from "../common/widgets.js";
import { field, form, input, select } from "./forms.js";

// The options that give a column its role.
const ROLES = {
  id: "Item id",
  text: "Text to label",
  field: "Field to show",
  image: "Image",
  audio: "Audio",
  features: "Feature",
  label: "Label",
  gold: "Gold",
  labeler: "Labeler",
  wide: "One labeler’s answers",
  prediction: "A model’s label",
  confidence: "That model’s confidence",
  keep: "Kept for the export",
};
const OTHERS = {
  sheet: "Sheet or table",
  header: "Row of the header",
  separator: "Separator",
  quotes: "Quotes enclose cells",
  decimal: "Decimal mark",
  encoding: "Encoding",
  format: "Format",
  categories: "Columns of codes, with commas",
  labeler_prefix: "Before each labeler’s name",
  model: "The model’s name",
  question: "The one question to read",
};
const MENUS = {
  quotes: ["true", "false"],
  decimal: [".", ","],
  format: ["csv", "tsv", "xlsx", "json", "jsonl", "parquet", "txt", "zip"],
};
const LISTS = ["text", "field", "features", "wide", "keep"];
const FATES = {
  added: "Added",
  existing: "Already there",
  changed: "Changed in the file",
  left_out: "Left out",
};
const COLUMNS = 60;

/** The service names an option in backticks. Here it goes by the words of its menu. */
export const worded = (message) =>
  sentence(message).replace(/`(\w+)`/g, (whole, name) => {
    const words = Object.hasOwn(ROLES, name)
      ? ROLES[name]
      : Object.hasOwn(OTHERS, name) && OTHERS[name];
    return words ? `“${words}”` : whole;
  });

/** The option that would give a column the role that it has. */
function optionOf({ format }, { role }) {
  if (role === "answer") return format.endsWith("(cleanlab)") ? "wide" : "label";
  return { feature: "features", meta: "keep" }[role] ?? (role in ROLES ? role : "");
}

export function roleMenus(layout, options, again, failed) {
  const menu = (column) => {
    const { name, role } = column;
    const chosen = Object.keys(ROLES).find((option) => [options[option]].flat().includes(name));
    const unset = {
      unused: failed ? "Not chosen" : "Not used",
      detail: "Detail of the answer",
      question: "Names the question",
    };
    const choices = Object.entries({ "": unset[role] ?? "Automatic", ...ROLES });
    const value = (failed && chosen) || optionOf(layout, column);
    const onchange = ({ target }) => again(withRole(options, layout, [name], target.value));
    return field(userText(name), select(choices, { value, onchange }));
  };
  const named = layout.columns.filter(({ name }) => name);
  return [
    h(".roles", named.slice(0, COLUMNS).map(menu)),
    named.length > COLUMNS && h("p.muted", `And ${named.length - COLUMNS} more columns.`),
  ];
}

/** The options with these columns given a new role, or with none. */
function withRole(options, layout, names, role) {
  const changed = { ...options };
  for (const option of Object.keys(ROLES)) {
    const others = [options[option] ?? []].flat().filter((name) => !names.includes(name));
    changed[option] = LISTS.includes(option) ? others : others[0];
  }
  if (!role) return changed;
  if (!LISTS.includes(role)) return { ...changed, [role]: names[0] };
  // Naming one field, feature or labeler would otherwise drop those that were found unasked.
  const found = ["field", "features", "wide"].includes(role) ? (layout?.columns ?? []) : [];
  const kept = found.filter((column) => optionOf(layout, column) === role).map(({ name }) => name);
  return { ...changed, [role]: [...new Set([...changed[role], ...kept, ...names])] };
}

/** What the service could not tell from the file, as a menu or as boxes to tick. */
export function questionForm({ option, choices }, options, again) {
  const title = ROLES[option] ?? OTHERS[option];
  if (!title || !choices.length) return null;
  const settle = (names) =>
    again(
      option in ROLES ? withRole(options, null, names, option) : { ...options, [option]: names[0] },
    );
  if (!LISTS.includes(option)) {
    // Nothing is chosen beforehand, as that would be the guess that the service would not make.
    const entries = [["", "Choose…"], ...choices.map((name) => [name, name])];
    const menu = select(entries, { name: "choice", required: true });
    return form([field(title, menu)], "Go on", ({ choice }) => settle([choice]));
  }
  const box = (name, at) =>
    h(
      "label.row",
      h("input", { type: "checkbox", name: at, checked: !choices[1] }),
      userText(name),
    );
  const boxes = h(
    ".stack",
    { role: "group", "aria-label": title },
    h("strong", title),
    choices.map(box),
  );
  return form([boxes], "Go on", (ticked) => settle(Object.keys(ticked).map((at) => choices[at])));
}

export function previewTable({ layout, preview, thumbnails }) {
  // An image in the file is not stored until the import is real, so its thumbnail comes along.
  const shown = ({ image, ...item }) => ({
    ...item,
    image: image?.includes("/") ? image : thumbnails[image],
  });
  const rows = preview.map((item) => [
    userText(item.id),
    itemSummary(null, shown(item), layout.features),
  ]);
  return rows.length > 0 && table("The first items", ["Id", "What labelers see"], rows);
}

export function tallyTable(tallies) {
  const rows = tallies.map((tally) => [
    `${FATES[tally.fate]}: ${tally.unit}`,
    count(tally.count),
    tally.reason && sentence(tally.reason),
    userText(tally.rows.join(", ") + (tally.count > tally.rows.length ? ", …" : "")),
  ]);
  return table("Every row of the file", ["What", "#How many", "Why", "Where"], rows);
}

export function optionsForm(options, again, open) {
  const control = (name, value) =>
    name in MENUS
      ? select([["", "Detected"], ...MENUS[name].map((v) => [v, v])], { name, value })
      : input(name, { value });
  const fields = Object.entries(OTHERS).map(([name, label]) =>
    field(label, control(name, [options[name] ?? ""].flat().join(", "))),
  );
  const submit = ({ categories, ...values }) =>
    again({ ...options, ...values, categories: categories.split(",").map((name) => name.trim()) });
  const body = form([h(".roles", fields)], "Read it again", submit, "");
  return h("details.more", { open }, h("summary", "Reading options"), body);
}
