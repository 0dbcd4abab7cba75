// The throughput of `cat` on a PTY, with and without a screen.
import { Buffer } from "node:buffer";
import { writeFileSync } from "node:fs";
import { createTempDirectory } from "../../test/support/temp_directory.ts";
import { createRows, measureSideBySide, type Row, scaleCount, type Suite } from "../harness.ts";
import { type Contender, startContender } from "../pty/start_contender.ts";
import { recordWorkloads } from "../workloads/record.ts";

const FLOOD_BYTES = scaleCount(8e6);
const WORKLOAD_NAMES = ["coloured grep", "true-colour log", "find"];
const CARRIAGE_RETURN = 0x0d;

export default [measureFloods] satisfies Suite;

async function* measureFloods(): AsyncIterable<Row> {
  using directory = createTempDirectory();
  await using ours = startContender("livepty");
  await using node = startContender("node_pty");
  await using bun = startContender("bun_terminal");
  const path = `${directory.path}/flood`;
  const sample = (contender: Contender, job: string) => async () =>
    FLOOD_BYTES / 1000 / await contender.runJob(job, path);

  for (
    const { name, bytes } of await recordWorkloads(({ name }) => WORKLOAD_NAMES.includes(name))
  ) {
    // The line discipline adds the carriage returns again.
    const text = bytes.filter((byte) => byte !== CARRIAGE_RETURN);
    writeFileSync(path, Buffer.alloc(FLOOD_BYTES, text));
    const rate = await measureSideBySide(7, {
      ours: sample(ours, "raw"),
      session: sample(ours, "screen"),
      node: sample(node, "raw"),
      nodeScreen: sample(node, "screen"),
      bun: sample(bun, "raw"),
      bunScreen: sample(bun, "screen"),
    });
    yield* createRows(`${name}, \`openPty\``, "MB/s", rate.ours, {
      "the faster of node-pty and `Bun.Terminal`": Math.max(rate.node, rate.bun),
    });
    yield* createRows(`${name}, \`Session\``, "MB/s", rate.session, {
      "`openPty`, with no screen": rate.ours,
      "node-pty with stock xterm": rate.nodeScreen,
      "`Bun.Terminal` with stock xterm": rate.bunScreen,
    });
  }
}
