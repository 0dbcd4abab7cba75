// Box lines, blocks and Braille as shapes. A font's glyphs do not fill the cell, and leave seams.

/** A cell's size in pixels. */
export const CELL = { width: 9, height: 18 } as const;

/** Matches a run of one character that is drawn as a shape. */
export const SHAPE_RUN = /([\u2500-\u259f\u2800-\u28ff])\1*/g;

type Rect = [x: number, y: number, width: number, height: number];

const [NONE, HEAVY, DOUBLE] = [0, 2, 3];
/** The pixel at which lines cross. */
const MIDDLE = { x: 4, y: 8 };

/** The weight of the arms up, right, down and left, from U+2500: 1 light, 2 heavy, 3 double. */
const ARMS = `
  0101 0202 1010 2020 0101 0202 1010 2020 0101 0202 1010 2020 0110 0210 0120 0220
  0011 0012 0021 0022 1100 1200 2100 2200 1001 1002 2001 2002 1110 1210 2110 1120
  2120 2210 1220 2220 1011 1012 2011 1021 2021 2012 1022 2022 0111 0112 0211 0212
  0121 0122 0221 0222 1101 1102 1201 1202 2101 2102 2201 2202 1111 1112 1211 1212
  2111 1121 2121 2112 2211 1122 1221 2212 1222 2122 2221 2222 0101 0202 1010 2020
  0303 3030 0310 0130 0330 0013 0031 0033 1300 3100 3300 1003 3001 3003 1310 3130
  3330 1013 3031 3033 0313 0131 0333 1303 3101 3303 1313 3131 3333 0000 0000 0000
  0000 0000 0000 0000 0001 1000 0100 0010 0002 2000 0200 0020 0201 1020 0102 2010`
  .trim().split(/\s+/).map((arms) => [...arms].map(Number));

/** Rounded corners and diagonals, as strokes from a cell's corner. */
const STROKES: Record<string, string> = {
  "╭": "m9 8.5q-4.5 0-4.5 4.5v5",
  "╮": "m0 8.5q4.5 0 4.5 4.5v5",
  "╯": "m0 8.5q4.5 0 4.5-4.5v-4",
  "╰": "m9 8.5q-4.5 0-4.5-4.5v-4",
  "╱": "m9 0l-9 18",
  "╲": "l9 18",
  "╳": "l9 18m0-18l-9 18",
};
const DASHES: Record<number, string> = { 2: "╌╍╎╏", 3: "┄┅┆┇", 4: "┈┉┊┋" };
const SHADES = "░▒▓";
/** The quarters of U+2596 to U+259F, as bits: top left, top right, bottom left, bottom right. */
const QUARTERS = [4, 8, 1, 13, 9, 7, 11, 2, 6, 14];
/** The column and row of each Braille dot, by its bit. */
const DOTS = [[0, 0], [0, 1], [0, 2], [1, 0], [1, 1], [1, 2], [0, 3], [1, 3]];

/**
 * Returns an SVG element for `run`, a match of {@linkcode SHAPE_RUN} whose first cell is at `x`,
 * `y`.
 */
export function drawShape(run: string, { x, y }: typeof MIDDLE, color: string): string {
  const char = run[0];
  const eachCell = (path: (x: number) => string): string =>
    Array.from(run, (_, index) => path(x + index * CELL.width)).join("");
  if (STROKES[char]) {
    return `<path d="${eachCell((x) => `M${x} ${y}${STROKES[char]}`)}" fill="none" \
stroke="${color}" shape-rendering="auto"/>`;
  }
  const path = getRects(char).map(([left, top, width, height]) => {
    const rect = (x: number, width: number): string =>
      `M${x + left} ${y + top}h${width}v${height}h${-width}z`;
    return width === CELL.width ? rect(x, width * run.length) : eachCell((x) => rect(x, width));
  }).join("");
  const shade = SHADES.indexOf(char) + 1;
  return path && `<path d="${path}" fill="${color}"${shade ? ` opacity="${shade / 4}"` : ""}/>`;
}

function getRects(char: string): Rect[] {
  const code = char.charCodeAt(0);
  if (code >= 0x2800) {
    return DOTS.filter((_, bit) => code >> bit & 1)
      .map(([col, row]) => [2 + col * 4, 2 + row * 4, 2, 2]);
  }
  if (code >= 0x2580) return getBlockRects(code - 0x2580);
  const arms = ARMS[code - 0x2500];
  const dashes = Number(Object.keys(DASHES).find((count) => DASHES[+count].includes(char)));
  const isStraight = arms[0] === arms[2] && arms[1] === arms[3] && !(arms[0] && arms[1]);
  if (!isStraight) return arms.flatMap((_, arm) => getArmRects(arms, arm));
  const isVertical = arms[0] !== NONE;
  const length = (isVertical ? CELL.height : CELL.width) / (dashes || 1);
  return Array.from({ length: dashes || 1 }, (_, index) => index).flatMap((index) => {
    const [from, to] = [index, index + 1].map((edge) => Math.round(edge * length));
    return getLineOffsets(arms[0] || arms[1]).map((offset) =>
      createLine(isVertical, offset, from, dashes ? to - 1 : to)
    );
  });
}

/** The one-pixel lines of an arm, each from the cell's edge to the line that it joins. */
function getArmRects(arms: number[], arm: number): Rect[] {
  const isVertical = arm % 2 === 0;
  const [middle, length] = isVertical ? [MIDDLE.y, CELL.height] : [MIDDLE.x, CELL.width];
  const sides = isVertical ? [arms[3], arms[1]] : [arms[0], arms[2]];
  const hasOppositeArm = arms[(arm + 2) % 4] !== NONE;
  return getLineOffsets(arms[arm]).map((offset) => {
    const stopsShort = arms[arm] === DOUBLE
      ? sides[offset < 0 ? 0 : 1] === DOUBLE
      : !hasOppositeArm && sides.every((weight) => weight === DOUBLE);
    const overlap = stopsShort ? -1 : Math.max(...sides) >= HEAVY ? 1 : 0;
    return arm === 0 || arm === 3
      ? createLine(isVertical, offset, 0, middle + overlap + 1)
      : createLine(isVertical, offset, middle - overlap, length);
  });
}

/** Returns the offsets of a weight's lines, in pixels from the middle. */
function getLineOffsets(weight: number): number[] {
  return [[], [0], [-1, 0, 1], [-1, 1]][weight];
}

function createLine(isVertical: boolean, offset: number, from: number, to: number): Rect {
  return isVertical
    ? [MIDDLE.x + offset, from, 1, to - from]
    : [from, MIDDLE.y + offset, to - from, 1];
}

/** Returns the rectangles of the block character U+2580 + `index`. */
function getBlockRects(index: number): Rect[] {
  if (index === 0) return [scaleEighths(0, 0, 8, 4)];
  if (index <= 8) return [scaleEighths(0, 8 - index, 8, 8)];
  if (index <= 15) return [scaleEighths(0, 0, 16 - index, 8)];
  if (index === 16) return [scaleEighths(4, 0, 8, 8)];
  if (index <= 19) return [scaleEighths(0, 0, 8, 8)];
  if (index === 20) return [scaleEighths(0, 0, 8, 1)];
  if (index === 21) return [scaleEighths(7, 0, 8, 8)];
  return [[0, 0], [4, 0], [0, 4], [4, 4]].filter((_, bit) => QUARTERS[index - 22] >> bit & 1)
    .map(([x, y]) => scaleEighths(x, y, x + 4, y + 4));
}

function scaleEighths(left: number, top: number, right: number, bottom: number): Rect {
  const [x, endX] = [left, right].map((edge) => Math.round(edge * CELL.width / 8));
  const [y, endY] = [top, bottom].map((edge) => Math.round(edge * CELL.height / 8));
  return [x, y, endX - x, endY - y];
}
