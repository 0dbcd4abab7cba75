import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { closeSync, openSync } from "node:fs";
import { describe, test } from "node:test";
import { launch } from "../../../src/pty/launch/launch.ts";
import { Pty } from "../../../src/pty/pty.ts";
import { LAUNCHERS } from "../processes.ts";

for (const launcher of LAUNCHERS) {
  const getOutput = async (script, stdin) => {
    const options = { launcher, stdin };
    let text = "";
    const onOutput = (chunk) => text += Buffer.from(chunk);
    const pty = new Pty(launch(["sh", "-c", script], options), options, { onOutput });
    await pty.exited;
    await pty.ending;
    if (pty.failure) throw pty.failure.error;
    return text.trim();
  };

  describe(launcher, () => {
    test("stdin is a pipe, /dev/null or a descriptor, beside the terminal", async () => {
      const script = "[ ! -t 0 -a -t 1 -a -t 2 ] && wc -c > /dev/tty";
      const fd = openSync("/dev/null");
      const large = new Uint8Array(3_000_000).fill(3);
      const cases = [["null", 0], ["", 0], ["é\r\x04\x13", 5], [large, large.length], [{ fd }, 0]];
      for (const [stdin, count] of cases) assert.equal(await getOutput(script, stdin), `${count}`);
      closeSync(fd);
    });

    test("a stream that never ends is cancelled when the child has had enough", async () => {
      let cancelled = false;
      const stream = new ReadableStream({
        pull: (controller) => controller.enqueue(Buffer.from("y\n".repeat(1000))),
        cancel: () => void (cancelled = true),
      });
      assert.deepEqual([await getOutput("head -1", stream), cancelled], ["y", true]);
    });

    test("if the stream fails, the child is ended before it sees an end of input", async () => {
      const stream = new ReadableStream({ pull: () => assert.fail("broken") });
      await assert.rejects(getOutput("cat; sleep 600", stream), { message: "broken" });
    });
  });
}
