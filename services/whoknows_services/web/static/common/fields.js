// An item's named texts. Two that a preference compares stand side by side.

import { h } from "./dom.js";
import { entriesOf } from "./json.js";
import { Prose } from "./markdown.js";
import { button, kbd, REPEATS } from "./widgets.js";

const SIDES = ["First", "Second"];

/** The fields in their order, as `{name, text, compared}`. */
export function fieldsOf(item, questions = []) {
  const pair = questions.find(({ compares }) => compares)?.compares ?? [];
  const entries = entriesOf(item.fields ?? {});
  const whole = pair.every((wanted) => entries.some(([name]) => name === wanted));
  return entries.map(([name, text]) => ({ name, text, compared: whole && pair.includes(name) }));
}

/**
 * The same for a labeler, each with the `title` that it goes by. The names of a compared pair may
 * give a model away, so they are kept back, unless another question speaks of one.
 */
export function blindFields(item, questions) {
  const fields = fieldsOf(item, questions);
  const pair = fields.filter(({ compared }) => compared).map(({ name }) => name);
  const others = questions.filter(({ compares }) => !compares?.every((n) => pair.includes(n)));
  const said = others.flatMap(({ name, description }) => [name, description].map(spaced));
  const needed = pair.some((name) => said.some((text) => text.includes(spaced(name))));
  const title = ({ name, compared }) => (compared && !needed ? SIDES[pair.indexOf(name)] : name);
  return fields.map((field) => ({ ...field, title: title(field) }));
}

/** Words between single spaces. Scripts that have no spaces count by the character. */
function spaced(text) {
  const words = text
    .toLowerCase()
    .match(/[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}]|[\p{L}\p{N}]+/gu);
  return ` ${words?.join(" ") ?? text} `;
}

export function fieldsView(api, fields, markdown) {
  const prose = new Prose(fields.map(({ text }) => text));
  const parts = fields.map(({ name, title = name }, at) =>
    h("section.item-field", h("h2", { dir: "auto" }, title), prose.elements[at]),
  );
  const pair = parts.filter((_, at) => fields[at].compared);
  const shown = parts.map((part) =>
    part === pair[0] ? h(".pair", pair) : part !== pair[1] && part,
  );
  const flip = () => (source.ariaPressed = String(prose.toggleSource()));
  const pressed = { "aria-pressed": "false", ...REPEATS };
  const source = button(["Source", kbd(".")], flip, ".quiet.small.source-switch", pressed);
  if (markdown) prose.render(api);
  return h(".item-fields", markdown && source, shown);
}
