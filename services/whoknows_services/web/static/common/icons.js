// Line icons on a grid of 20.

import { svg } from "./dom.js";

const circle = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const RING = circle(10, 10, 7.5);
const PATHS = {
  alert: `${RING}M10 6v4.5M10 13.6v.1`,
  check: "M4.5 10.5l3.5 3.5l7.5-8",
  clock: `${RING}M10 6v4l2.5 2`,
  close: "M5 5l10 10M15 5L5 15",
  comment: "M3.5 4h13v9.5H9l-3.5 3v-3h-2z",
  doubt: `${RING}M7.8 8a2.2 2.2 0 1 1 3.3 1.9c-.7.4-1.1.8-1.1 1.5M10 14v.1`,
  export: "M10 3v9.5M6 9l4 4l4-4M3.5 14v2.5h13V14",
  fit: "M3.5 7.5v-4h4M12.5 3.5h4v4M16.5 12.5v4h-4M7.5 16.5h-4v-4",
  flag: "M5 17V3.5M5 4h10l-2.2 3.5L15 11H5",
  import: "M10 13V3.5M6 7l4-4l4 4M3.5 14v2.5h13V14",
  items: "M7.5 5h9M7.5 10h9M7.5 15h9M3.5 5h.1M3.5 10h.1M3.5 15h.1",
  labelers: `${circle(8, 6.5, 3)}M2.5 16.5a5.5 4.5 0 0 1 11 0M14 4a3 3 0 0 1 0 5M16 13q1.5 1 1.5 3`,
  map: circle(6, 6.5, 2.7) + circle(14.5, 7.5, 1.8) + circle(10, 14.3, 2.4),
  minus: "M4.5 10h11",
  overview: "M3.5 3.5h5v7h-5zM11.5 3.5h5v4h-5zM11.5 10.5h5v6h-5zM3.5 13.5h5v3h-5z",
  pause: "M7.5 5v10M12.5 5v10",
  pay: `M2.5 5h15v10h-15z${circle(10, 10, 2)}M5.5 10h.1M14.5 10h.1`,
  plus: "M4.5 10h11M10 4.5v11",
  review: `${RING}M6.8 10.2l2.2 2.3l4.2-4.7`,
  settings: `M3 6h7M14 6h3M3 14h3M10 14h7${circle(12, 6, 2)}${circle(8, 14, 2)}`,
  skip: "M4.5 5l7 5l-7 5zM15 5v10",
  undo: "M7 4L3.5 7.5L7 11M3.5 7.5H12a4.2 4.2 0 0 1 0 8.5H8",
};

export const icon = (name) =>
  svg(
    "svg",
    { class: "icon", viewBox: "0 0 20 20", "aria-hidden": "true" },
    svg("path", { d: PATHS[name] }),
  );
