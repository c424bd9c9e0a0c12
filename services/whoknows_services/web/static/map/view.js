// The knowledge map: the pool in two dimensions, and who knows which part of it.

import { poll } from "../common/api.js";
import { fill, h, userText, redraw } from "../common/dom.js";
import { count, percent, plural } from "../common/format.js";
import { itemSummary } from "../common/item.js";
import { button, notice } from "../common/widgets.js";
import { labelLine, showItem } from "../dashboard/item.js";
import { followLabelers } from "../dashboard/report.js";
import { LabelerList } from "./labelers.js";
import { knowledgeLayer, labelLayer } from "./layers.js";
import { MapCanvas } from "./canvas.js";
import { css } from "./heatmap.js";

const FIRST_MS = 700;
const MAP_MS = 4000;
// A pointer that only passes over a dot does not fetch its item.
const DWELL_MS = 50;
const LEAST_KNOWN = 4;
const FLAGGED = "This is only where they say that they are sure. They are flagged.";

export const mapView = (context) => h(".tall", knowledgeMap(context));

export function knowledgeMap(context) {
  const { api, signal } = context;
  const [title, note, legend, gaps] = [h("h2", "Knowledge map"), h("p"), h(".legend"), h(".gaps")];
  const [modes, empty] = [h(".modes"), h(".empty")];
  const tip = h(".tip", { hidden: true, role: "status" });
  const open = (point) => showItem(context, map.item[point]);
  const canvas = new MapCanvas({ onPoint, onOpen: open }, signal);
  const labelers = new LabelerList((id) => {
    [chosen, byLabel] = [id, false];
    if (maps.has(id)) draw(maps.get(id));
    read();
  });
  // The latest map of each labeler, so that choosing one shows at once.
  const maps = new Map();
  const listed = Promise.withResolvers();
  let [map, chosen, byLabel, dwelling] = [null, "", false, null];

  async function fetchMap(labeler) {
    const fetched = await api.get("/map", { labeler, question: context.question?.name, wait: 0 });
    if (fetched.item.length && fetched.computed_at !== maps.get(labeler)?.computed_at) {
      maps.set(labeler, fetched);
      labelers.paint(fetched, canvas.element.clientWidth / canvas.element.clientHeight);
    }
    return fetched;
  }

  async function read() {
    const labeler = chosen;
    const fetched = await fetchMap(labeler);
    if (!fetched.item.length) redraw(empty, Boolean(fetched.computed_at) && !fetched.stale, absent);
    else if (labeler === chosen && map !== maps.get(labeler)) draw(maps.get(labeler));
    return fetched;
  }

  async function refresh() {
    const { computed_at, item } = await read();
    if (!item.length) return computed_at ? MAP_MS : FIRST_MS;
    await listed.promise;
    for (const id of ["", ...labelers.pictured]) {
      if (!signal.aborted && maps.get(id)?.computed_at !== computed_at) await fetchMap(id);
    }
  }

  function draw(next) {
    map = next;
    const layer = (byLabel ? labelLayer : knowledgeLayer)(map);
    const sample = map.item.length < map.items ? `${count(map.item.length)} of ` : "";
    empty.remove();
    canvas.show(layer);
    fill(title, layer.title);
    const usual = `${sample}${plural(map.items, "item")}. Similar ones lie close together.`;
    fill(note, labelers.isFlagged(chosen) && !byLabel ? FLAGGED : usual);
    fill(legend, layer.legend);
    redraw(modes, byLabel, () => [mode("Knowledge", false), mode("Labels", true)]);
    const least = layer.names.toSorted((a, b) => a.mean - b.mean).slice(0, LEAST_KNOWN);
    redraw(gaps, least, () => [h("h3", "Least known areas"), least.map(gap)]);
  }

  const mode = (text, labels) =>
    button(text, () => ((byLabel = labels), draw(map)), ".small", {
      "aria-pressed": String(labels === byLabel),
      "data-key": text,
    });

  const gap = ({ area, name, mean }) =>
    h(
      "button",
      { onclick: () => canvas.zoomTo(area), "data-key": `${area}` },
      h("i", { style: { color: css(mean) } }),
      userText(name),
      h("span.number", percent(mean)),
    );

  function onPoint(point, x, y) {
    clearTimeout(dwelling);
    dwelling = null;
    tip.hidden = true;
    if (point < 0) return;
    const [id, chance] = [map.item[point], (map.labeler?.knows ?? map.known)[point]];
    const who = map.labeler ? userText(map.labeler.id) : "somebody";
    const mine = (dwelling = setTimeout(async () => {
      const entry = await api.get("/item", { id });
      if (mine !== dwelling) return;
      const knows = h("small", `${percent(chance)} likely that `, who, " knows it");
      fill(
        tip,
        itemSummary(api, entry.item, context.status.columns, entry.meta),
        labelLine(entry, context.status.questions),
        knows,
      );
      tip.hidden = false;
      const beside = (at, size, room) =>
        Math.max(at + 16 + size < room ? at + 16 : at - 16 - size, 4);
      tip.style.left = `${beside(x, tip.offsetWidth, canvas.width)}px`;
      tip.style.top = `${beside(y, tip.offsetHeight, canvas.height)}px`;
    }, DWELL_MS));
  }

  canvas.element.append(tip, empty);
  followLabelers(context, (members) => listed.resolve(labelers.list(members)));
  poll(signal, MAP_MS, refresh);
  return h(
    "section.map",
    h(".picture-side", h("header", h("div", title, note), modes), canvas.element, legend),
    h(".list-side", labelers.element, gaps),
  );
}

const absent = (final) =>
  final
    ? notice(
        "map",
        "No map for these items",
        "It needs items with a text, features or an uploaded image.",
      )
    : notice(
        "clock",
        "Drawing the map",
        "A worker is laying the items out. This takes a few seconds.",
      );
