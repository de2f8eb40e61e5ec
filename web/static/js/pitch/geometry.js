const BRUSH_POINTS = 24; // each gives two of a polygon's 64 corners
const LIMIT_M = 100;

export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

// Null for a point behind the camera or above the horizon, as `side` tells them.
function through(matrix, [x, y], side) {
  const [u, v, w] = matrix.map((row) => row[0] * x + row[1] * y + row[2]);
  return w * side > 0 ? [u / w, v / w] : null;
}

function adjugate(m) {
  const cell = (row, column) => m[row % 3][column % 3];
  const cofactor = (r, c) =>
    cell(r + 1, c + 1) * cell(r + 2, c + 2) - cell(r + 1, c + 2) * cell(r + 2, c + 1);
  return [0, 1, 2].map((row) => [0, 1, 2].map((column) => cofactor(column, row)));
}

// Between a picture's pixels and pitch metres. Null without a camera.
export function mapping({ pitch, width, height }) {
  if (!pitch?.homography) return null;
  const [forward, back] = [pitch.homography, adjugate(pitch.homography)];
  const depth = ([a, b, c], [x, y]) => a * x + b * y + c;
  const ground = [width / 2, height]; // the bottom of the picture is always below the horizon
  const backSide = depth(back[2], ground);
  const forwardSide = depth(forward[2], through(back, ground, backSide));
  const tidy = (metres) => Math.round(100 * Math.max(-LIMIT_M, Math.min(LIMIT_M, metres))) / 100;
  return {
    toPixel: (metres) => through(forward, metres, forwardSide),
    toMetres: (pixel) => through(back, pixel, backSide)?.map(tidy),
  };
}

// The outline of a brush stroke.
export function strokeOutline(stroke, radius) {
  const spaced = stroke.reduce(
    (kept, at) => (distance(kept.at(-1), at) > radius / 2 ? [...kept, at] : kept),
    [stroke[0]],
  );
  const [x, y] = stroke[0];
  const every = Math.ceil(spaced.length / BRUSH_POINTS);
  const path =
    spaced.length > 1
      ? spaced.filter((_, index) => index % every === 0 || index === spaced.length - 1)
      : [
          [x - radius, y],
          [x + radius, y],
        ];
  const edge = (side) =>
    path.map((at, index) => {
      const [before, after] = [path[index - 1] ?? at, path[index + 1] ?? at];
      const reach = (side * radius) / (distance(before, after) || 1);
      return [at[0] + (before[1] - after[1]) * reach, at[1] + (after[0] - before[0]) * reach];
    });
  return [...edge(1), ...edge(-1).reverse()];
}
