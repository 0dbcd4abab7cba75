import assert from "node:assert/strict";
import { test } from "node:test";
import { run, spansText } from "../../mod.ts";
import { requirePrograms } from "../support/programs.ts";

/** Runs `script`, and returns its result with the lines that `onLine` has received. */
async function runWithLines(script, options = {}) {
  const lines = [];
  const observer = { onLine: (spans) => lines.push(spansText(spans)) };
  return { lines, ...await run(["sh", "-c", script], { env: { LESS: "" }, observer, ...options }) };
}

const createNumbers = (count) => Array.from({ length: count }, (_, index) => `${index + 1}`);

for (const count of [5, 100]) {
  test(
    `a pager's ${count} lines are emitted when the run ends its input`,
    requirePrograms("less"),
    async () => {
      const script = `echo before; seq ${count} | LESSHISTFILE=- less; echo after`;
      const { lines, exitCode } = await runWithLines(script, { onWaiting: "eof" });
      assert.deepEqual([lines, exitCode], [["before", ...createNumbers(count), "after"], 0]);
    },
  );
}

test("a program that never leaves the alternate screen loses no line", async () => {
  const { lines } = await runWithLines(String.raw`printf '\033[?1049h'; seq 100000`);
  assert.deepEqual(lines, createNumbers(100_000));
});

test("a redrawn line is emitted first, last and at most once a second", async () => {
  const redraw = String
    .raw`for n in $(seq 40); do printf '\033[A\033[Kframe %s\n' $n; sleep 0.01; done`;
  const { lines, duration } = await runWithLines(`echo frame 0; sleep 0.1; ${redraw}; echo done`);
  assert.deepEqual([lines[0], ...lines.slice(-2)], ["frame 0", "frame 40", "done"]);
  assert.ok(lines.length <= 3 + duration / 1000, lines.join());
});

test("the last frame of a redraw is emitted while the program is silent", async () => {
  const controller = new AbortController();
  const onLine = (spans) => spansText(spans) === "second" && controller.abort();
  const script = String.raw`echo first; sleep 0.1; printf '\033[A\033[Ksecond\n'; exec sleep 600`;
  const { cancelled } = await run(["sh", "-c", script], {
    observer: { onLine },
    signal: controller.signal,
  });
  assert.ok(cancelled);
});

test("a line of megabytes is emitted whole, and the next one while the program is silent", async () => {
  const controller = new AbortController();
  const texts = [];
  function onLine(spans) {
    texts.push(spansText(spans));
    if (texts.at(-1) === "next") controller.abort();
  }
  const script = String
    .raw`head -c 3000000 /dev/zero | tr '\0' x; printf '\nnext\n'; exec sleep 600`;
  await run(["sh", "-c", script], { observer: { onLine }, signal: controller.signal });
  assert.equal(texts.join(""), `${"x".repeat(3_000_000)}next`);
});
