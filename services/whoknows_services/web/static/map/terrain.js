// Turns a value at each point into terrain: land where the items lie, coloured by the value there.

/** From "nobody knows" to "known". Lightness rises all the way, so it reads without colour too. */
const RAMP = [
  [0, [104, 32, 84]],
  [0.25, [88, 52, 140]],
  [0.5, [52, 92, 178]],
  [0.75, [28, 154, 176]],
  [1, [74, 222, 180]],
];
const BANDS = 10;
// The cells along the longer side of the grid that the points are spread on.
const CELLS = 150;

export function shade(value) {
  const at = Math.max(RAMP.findIndex(([stop]) => stop >= Math.min(value, 1)), 1);
  const [[from, low], [to, high]] = [RAMP[at - 1], RAMP[at]];
  return low.map((channel, c) => channel + ((high[c] - channel) * (value - from)) / (to - from));
}

export const css = (value) => `rgb(${shade(value).join(" ")})`;

const COLOURS = Array.from({ length: BANDS }, (_, band) => shade((band + 0.5) / BANDS));

/** Each cell's weight of nearby points, and their weighted sum of values. */
function spread(xs, ys, values, columns, rows) {
  // Fewer points reach further, so that they still join up into land.
  const sigma = Math.min(Math.max((0.95 * Math.sqrt(columns * rows)) / Math.sqrt(xs.length), 2), 4);
  const reach = Math.ceil(3 * sigma);
  const [weight, sum] = [new Float32Array(columns * rows), new Float32Array(columns * rows)];
  const bell = (distance) => Math.exp(-(distance ** 2) / (2 * sigma ** 2));
  xs.forEach((share, point) => {
    const [x, y] = [share * (columns - 1), ys[point] * (rows - 1)];
    const [left, right] = [Math.max(Math.ceil(x - reach), 0), Math.min(x + reach, columns - 1)];
    const across = [];
    for (let column = left; column <= right; column++) across.push(bell(column - x));
    for (let row = Math.max(Math.ceil(y - reach), 0); row <= Math.min(y + reach, rows - 1); row++) {
      const down = bell(row - y);
      for (let at = 0, cell = row * columns + left; at < across.length; at++, cell++) {
        weight[cell] += across[at] * down;
        sum[cell] += across[at] * down * values[point];
      }
    }
  });
  return { weight, sum };
}

/** Paints all of `canvas`. `xs` and `ys` are shares of its width and height. */
export function paintTerrain(canvas, xs, ys, values, { contours = true } = {}) {
  const { width, height } = canvas;
  const cell = Math.max(width, height) / Math.min(CELLS, width);
  const [columns, rows] = [width, height].map((side) => Math.ceil(side / cell) + 1);
  const { weight, sum } = spread(xs, ys, values, columns, rows);
  const image = new ImageData(width, height);
  const pixels = image.data;
  const above = new Float32Array(width);

  for (let y = 0; y < height; y++) {
    const v = (y / height) * (rows - 1);
    let before = 0;
    for (let x = 0; x < width; x++) {
      const u = (x / width) * (columns - 1);
      const at = (v | 0) * columns + (u | 0);
      const mass = blend(weight, at, columns, u % 1, v % 1);
      if (mass < 0.02) continue;
      const level = Math.min(blend(sum, at, columns, u % 1, v % 1) / mass, 0.999) * BANDS;
      // A contour is where the level is within a pixel's change of a whole number.
      const slope = Math.hypot(level - before, level - above[x]) + 1e-6;
      const line = contours && level > 0.5 && level < BANDS - 0.5
        ? Math.max(1 - Math.abs(level - Math.round(level)) / slope, 0)
        : 0;
      before = above[x] = level;
      const [colour, pixel] = [COLOURS[level | 0], 4 * (y * width + x)];
      for (let c = 0; c < 3; c++) pixels[pixel + c] = colour[c] + (255 - colour[c]) * 0.22 * line;
      // A faint glow, and within it a firm coast.
      const land = Math.min(Math.max((mass - 0.5) * 14, 0), 1);
      pixels[pixel + 3] = 255 * (0.2 * Math.min(mass * 2, 1) + 0.58 * land);
    }
  }
  canvas.getContext("2d").putImageData(image, 0, 0);
}

function blend(grid, at, columns, u, v) {
  const top = grid[at] + (grid[at + 1] - grid[at]) * u;
  const bottom = grid[at + columns] + (grid[at + columns + 1] - grid[at + columns]) * u;
  return top + (bottom - top) * v;
}

/** The points as shares of a picture with this ratio of width to height, inside a margin. */
export function layOut({ x, y }, ratio, margin) {
  const [across, down] = [x, y].map((values) => {
    const low = Math.min(...values);
    const span = Math.max(...values) - low || 1;
    return { span, shares: values.map((value) => (value - low) / span) };
  });
  // The axes mean nothing, so the cloud's long side may lie along the picture's, and stretch.
  const pair = across.span >= down.span === ratio >= 1 ? [across, down] : [down, across];
  return pair.map(({ shares }) => shares.map((share) => margin + share * (1 - 2 * margin)));
}
