// Keyboard shortcuts. A key that is held down counts once.

const REPEATABLE = ["ArrowUp", "ArrowDown", "PageUp", "PageDown", "Backspace", "Tab"];
const WITH_CONTROL = { z: "Undo", Enter: "Send" };
const WITH_SHIFT = { ArrowLeft: "Undo", ArrowRight: "Skip", Enter: null };

/** Gives `handle` each key that the focused control has no use for. It returns true to take it. */
export function onKey(handle, signal) {
  const listener = (event) => {
    // Safari says only by this code that Enter ended a word in an input method.
    const composing = event.isComposing || event.keyCode === 229;
    if (composing || event.altKey || document.querySelector("dialog[open]")) return;
    const key = name(event);
    if (!key || belongsTo(event.target, key)) return;
    // A key that is held down would answer item after item.
    if (event.repeat && !REPEATABLE.includes(key)) {
      event.preventDefault();
    } else if (handle(key)) event.preventDefault();
  };
  addEventListener("keydown", listener, { signal });
}

function name({ key, code, ctrlKey, metaKey, shiftKey, target }) {
  if (ctrlKey || metaKey) return !shiftKey && WITH_CONTROL[key];
  if (shiftKey && key in WITH_SHIFT) return WITH_SHIFT[key];
  // On AZERTY the top row gives digits only with Shift.
  return (!shiftKey && !target.matches("input") && /^Digit(\d)$/.exec(code)?.[1]) || key;
}

// A button keeps the focus after a click. Space and Enter are its own only if Tab led there.
let clicked = false;
addEventListener("pointerdown", () => (clicked = true));
addEventListener("keyup", ({ key }) => (clicked &&= key !== "Tab"));

function belongsTo(target, key) {
  if (target.matches(".item-panel")) {
    const long = target.scrollHeight > Math.min(target.clientHeight, innerHeight);
    return long && [" ", "ArrowUp", "ArrowDown"].includes(key);
  }
  if (target.matches("input[type=range], .scroller")) return /^(Arrow|Home|End)/.test(key);
  if (target.matches("audio")) return key.startsWith("Arrow") || key === " ";
  if (target.matches("textarea.keyed")) {
    // A phone's keyboard has no other way to a new line.
    if (key === "Enter") return matchMedia("(pointer: coarse)").matches;
    return key !== "Escape" && key !== "Send";
  }
  if (target.matches("input:not(.filter, .keyed), textarea, select")) return key !== "Escape";
  return !clicked && target.matches("button, a, summary") && (key === " " || key === "Enter");
}
