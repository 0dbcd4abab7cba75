// Prints a service's log with a 24-bit colour for each field, tabs between them, and messages in
// many scripts. Like chalk, it never sends SGR 0. The text is the runtime's locale data.
import process from "node:process";

const LOCALES = "en ru el ar he hi th ko ja zh vi ta".split(" ");
const names = LOCALES.map((locale) => new Intl.DisplayNames(locale, { type: "language" }));
const getRandomInt = (count: number): number => Math.floor(Math.random() * count);
const colourize = (text: string): string =>
  `\x1b[38;2;${getRandomInt(256)};${getRandomInt(256)};${getRandomInt(256)}m${text}\x1b[39m`;
const getRandomWord = (): string =>
  names[getRandomInt(names.length)].of(LOCALES[getRandomInt(LOCALES.length)])!;

let text = "";
while (text.length < 1e6) {
  const level = ["\x1b[1mINFO\x1b[22m", "WARN ⚠️", "DONE 🚀"][getRandomInt(3)];
  const message = `${getRandomWord()} ${colourize(getRandomWord())} ${getRandomWord()}`;
  text += `${colourize(`${getRandomInt(1e8)}`)}\t${colourize(level)}\t${message}\t${
    getRandomInt(900)
  } ms\n`;
}
process.stdout.write(text);
