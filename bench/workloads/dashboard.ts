// Redraws a table that fills the screen, as system monitors do: each field is positioned and
// coloured separately, and every frame differs.
import process from "node:process";

const { rows, columns } = process.stdout;
const getRandomInt = (count: number): number => Math.floor(Math.random() * count);
const FIELDS = [
  () => `\x1b[1;3${getRandomInt(8)}m${getRandomInt(1e6)}`,
  () => `\x1b[38;5;${getRandomInt(256)}m${getRandomInt(2 ** 30).toString(36)}`,
  () =>
    `\x1b[38;2;${getRandomInt(256)};${getRandomInt(256)};90;48;5;${232 + getRandomInt(8)}m${
      "█".repeat(getRandomInt(12))
    }`,
];

let text = "\x1b[?1049h";
while (text.length < 1e6) {
  text += "\x1b[?25l";
  for (let row = 1; row <= rows; row++) {
    for (let col = 1; col + 12 < columns; col += 13) {
      text += `\x1b[${row};${col}H${FIELDS[getRandomInt(FIELDS.length)]()}\x1b[0m\x1b[K`;
    }
  }
  text += "\x1b[?25h";
}
process.stdout.write(text);
