// Prints a test report in Japanese, Chinese and Korean, with emoji and with chalk's way of
// colouring, which never sends SGR 0. The text is the runtime's own locale data.
import process from "node:process";

const EMOJI = ["✅", "🚀", "❤️", "👩‍💻", "👍🏽", "🇯🇵", "🫠"];
const REGIONS = "AR AU BR CA CH CZ DE EG ES FI GB ID IN KE MX NZ PG SA TT US ZA"
  .split(" ");

let text = "";
for (const locale of ["ja", "zh", "ko"]) {
  const names = new Intl.DisplayNames(locale, { type: "region" });
  const dates = new Intl.DateTimeFormat(locale, { dateStyle: "full", timeStyle: "long" });
  for (let line = 0; line < 2800; line++) {
    const regions = [1, 5, 11].map((step) => names.of(REGIONS[line * step % REGIONS.length]));
    const emoji = EMOJI[line % EMOJI.length];
    text += `${emoji} \x1b[32m${regions.join("、")}\x1b[39m ${dates.format(line * 987654321)}\n`;
  }
}
process.stdout.write(text);
