// Numbers and dates as people read them.

const number = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });
const moment = new Intl.DateTimeFormat("en", { dateStyle: "medium", timeStyle: "short" });

export const NONE = "–";
export const count = (n) => (n == null ? NONE : number.format(n));
export const percent = (share, digits = 0) =>
  share == null ? NONE : `${(100 * share).toFixed(digits)}%`;
export const range = ({ low, high }) => `${(100 * low).toFixed(0)}–${percent(high)}`;
export const plural = (n, word, many = `${word}s`) => `${count(n)} ${n === 1 ? word : many}`;
export const when = (iso) => moment.format(new Date(iso));
export const sentence = (text) =>
  text[0].toUpperCase() + text.slice(1) + (/[.!?]$/.test(text) ? "" : ".");
