// JSON whose objects remember their order. JavaScript by itself moves keys like "2" to the front.

const NUMBER_KEY = /([{,]\s*")(\d+"\s*:)/g;
const orders = new WeakMap();

export function parse(text) {
  const marked = text.replace(NUMBER_KEY, "$1\\u0000$2");
  return marked === text ? JSON.parse(text) : JSON.parse(marked, unmark);
}

function unmark(_, value) {
  if (!value || typeof value !== "object" || Array.isArray(value)) return value;
  const entries = Object.entries(value).map(([key, v]) => [key.replace(/^\0(?=\d+$)/, ""), v]);
  const object = Object.fromEntries(entries);
  orders.set(object, entries);
  return object;
}

/** An object's entries, in the order in which the service sent them. */
export const entriesOf = (object) => orders.get(object) ?? Object.entries(object);

/** An entry by a name that a user chose, which may be one like "constructor". */
export const named = (object, name) =>
  object && Object.hasOwn(object, name) ? object[name] : undefined;
