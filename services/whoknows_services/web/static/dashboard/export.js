// Downloading the labels, the answers and the model.

import { h } from "../common/dom.js";
import { isLoneChoice } from "../questions/kinds.js";
import { card, field, form, select } from "./forms.js";

export const TABLES = { csv: "CSV", xlsx: "Excel", jsonl: "JSON Lines", parquet: "Parquet" };
const TOOLS = {
  "label-studio": "Label Studio",
  "label-studio-config": "Label Studio’s labeling setup",
  argilla: "Argilla",
  "argilla-settings": "Argilla’s dataset settings",
};
const FOR_ONE_CHOICE = {
  "crowd-kit-parquet": "Crowd-Kit (Parquet)",
  "crowd-kit": "Crowd-Kit (CSV)",
  "cleanlab-parquet": "cleanlab (Parquet)",
  cleanlab: "cleanlab (CSV)",
};
// The browser needs the address only until the download has begun.
const KEEP_MS = 60_000;

export async function download(api, what, query) {
  const excel = query.format === "csv" || null;
  const { name, blob } = await api.file(`/${what}`, { ...query, excel });
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_MS);
}

export function exportView({ api, status }) {
  const offer = (what, title, note, formats) => {
    const choice = formats && field("Format", select(Object.entries(formats), { name: "format" }));
    const save = (query) => download(api, what, query);
    return card(title, note, form([choice], `Download ${what}`, save));
  };
  return h(
    ".offers",
    offer(
      "labels",
      "Labels",
      "One row for each item. Its source tells people’s labels from the model’s.",
      TABLES,
    ),
    offer("answers", "Answers", "One row for each answer, with its doubt and its verdict.", {
      ...TABLES,
      ...TOOLS,
      ...(isLoneChoice(status.questions) && FOR_ONE_CHOICE),
    }),
    offer(
      "model",
      "Model",
      "The learner with its features. whoknows.model.load_model makes it a scikit-learn pipeline.",
    ),
  );
}
