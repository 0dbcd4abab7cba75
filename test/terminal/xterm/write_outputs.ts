// Runs in the real xterm: writes each output of a JSON file, and overwrites the file with the replies.
import { Buffer } from "node:buffer";
import { execFileSync } from "node:child_process";
import { readFileSync, readSync, writeFileSync } from "node:fs";
import process from "node:process";

const [file] = process.argv.slice(2);
const buffer = Buffer.alloc(65536);
execFileSync("stty", ["raw", "-echo"], { stdio: "inherit" });
const replies = JSON.parse(readFileSync(file, "utf8")).map((output) => {
  writeFileSync(1, `${output}\x1b[5n`);
  let reply = "";
  while (!reply.endsWith("\x1b[0n")) reply += buffer.toString("latin1", 0, readSync(0, buffer));
  return reply.slice(0, -4);
});
writeFileSync(file, JSON.stringify(replies));
