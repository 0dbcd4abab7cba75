// Keeps reading keys while it works on each line, in the way that the line names.
import { execFile } from "node:child_process";
import process from "node:process";
import { createInterface } from "node:readline";

const answer = () => process.stdout.write("\ranswered\n");
const ways = {
  timer: () => setTimeout(answer, 150),
  child: () => execFile("sleep", ["0.5"], answer),
  spinner() {
    let turns = 0;
    const timer = setInterval(() => {
      process.stdout.write(`\r${"|/-\\"[turns % 4]}`);
      if (++turns < 8) return;
      clearInterval(timer);
      answer();
    }, 80);
  },
};
createInterface({ input: process.stdin, output: process.stdout }).on("line", (way) => ways[way]());
