// Going back and going on. A preference takes the arrow keys, so there these need Shift.

import { kbd } from "./widgets.js";

export function moveKeys(questions) {
  const shifted = questions.some(({ compares }) => compares);
  const hint = (arrow) => () => kbd(shifted ? `⇧ ${arrow}` : arrow);
  return {
    isBack: (key) => key === "Undo" || (!shifted && key === "ArrowLeft"),
    isOnward: (key) => key === "Skip" || (!shifted && key === "ArrowRight"),
    back: hint("←"),
    onward: hint("→"),
  };
}
