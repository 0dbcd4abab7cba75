// Asks for ever. An answer is a word, and the milliseconds of silent work before the next question.
import { setTimeout as sleep } from "node:timers/promises";
import { isCancel, text } from "@clack/prompts";

for (let word = "start";;) {
  const answer = await text({ message: `After ${word}?` });
  if (isCancel(answer)) break;
  const [said, delay] = answer.split(" ");
  if (delay) await sleep(Number(delay));
  word = said;
}
