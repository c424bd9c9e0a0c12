// An item as people see it: any of a text, named fields, an image, a sound and a table row.

import { fill, h, userText } from "./dom.js";
import { fieldsOf, fieldsView } from "./fields.js";
import { NONE, plural } from "./format.js";
import { picture, zoom } from "./images.js";
import { kbd } from "./widgets.js";

// Up to this many characters, a text is set large.
const SHORT = 280;
const SUMMARY = { characters: 200, cells: 4, fields: 3 };

/** `project` is its status, or a member's `/me`. */
export function itemView(api, item, project, fields = fieldsOf(item, project.questions)) {
  const { text, image, audio, features } = item;
  const markdown = project.markdown ?? project.settings.markdown;
  const row = text || image || audio || fields.length ? folded : cells;
  return h(
    ".item",
    { "data-item": item.id },
    image && zoomable(api, image),
    audio && sound(audio),
    text &&
      h(text.length > SHORT || fields.length ? "p.text" : "p.text.short", { dir: "auto" }, text),
    fields.length > 0 && fieldsView(api, fields, markdown),
    features && row(features, project.columns),
  );
}

/** An item in a line or two, for lists. An image goes by its file's name, where that is known. */
export function itemSummary(api, item, columns, meta, fields = fieldsOf(item)) {
  const { id, text, image, audio, features } = item;
  const name = String(meta?.file ?? id);
  const row = features?.slice(0, SUMMARY.cells).map((v, at) => `${columns[at]} ${v ?? NONE}`);
  const words = text?.slice(0, SUMMARY.characters) ?? (image ? name : (audio ?? row?.join(" · ")));
  const line = ({ name, title = name, text }) =>
    h("span", h("small", userText(title), " "), userText(text.slice(0, SUMMARY.characters)));
  const more = fields.slice(SUMMARY.fields).map(({ name, title = name }) => title);
  const lines = [
    text && h("span", userText(words)),
    fields.slice(0, SUMMARY.fields).map(line),
    more.length > 0 && h("span", h("small", "Also ", userText(more.join(", ")))),
  ];
  return h(
    "span.item-summary",
    image && picture(api, image, { thumbnail: true }),
    fields.length ? h("span.lines", lines) : h("span", { dir: "auto" }, words),
  );
}

function sound(src) {
  const failure = h("p.callout.bad", { hidden: true }, "The sound did not load.");
  const onerror = () => ([failure.hidden, failure.dataset.missing] = [false, "sound"]);
  return [h("audio", { src, controls: true, preload: "auto", onerror }), failure];
}

/** A click zooms the image, or tries again if it did not load. */
function zoomable(api, name) {
  const draw = () => fill(element, picture(api, name), h("span.hint", kbd("."), "Zoom"));
  const onclick = () => (element.querySelector(".failed") ? draw() : zoom(api, name));
  const element = h("button.zoom", { type: "button", onclick });
  return draw();
}

const cells = (features, columns) =>
  h(
    "dl.cells",
    features.map((value, at) =>
      h("div", h("dt", { dir: "auto" }, columns[at]), h("dd", { dir: "auto" }, value ?? NONE)),
    ),
  );

/** Beside something else to look at, features are mostly an embedding, so they are drawn late. */
function folded(features, columns) {
  const details = h("details", h("summary", plural(features.length, "feature")));
  details.addEventListener("toggle", () => details.append(cells(features, columns)), {
    once: true,
  });
  return details;
}
