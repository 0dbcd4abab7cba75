import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { Recording } from "../../../src/cli/io/recording.ts";
import { openRecordingFile } from "../../../src/cli/io/recording_file.ts";
import { linuxOnly, listDescriptors } from "../../pty/processes.ts";
import { createSandbox, FROM_SOURCE } from "../sandbox.ts";

test("a recording on a full disk is rejected, and its file closed", linuxOnly, async () => {
  {
    using file = await openRecordingFile("/dev/full");
    assert.throws(() => new Recording(file, undefined), /Cannot record to \/dev\/full.*ENOSPC/);
  }
  assert.ok(!listDescriptors().includes("/dev/full"));
});

test("a disk that fills up is reported, and leaves a valid recording", linuxOnly, async (t) => {
  const namespace = ["--map-root-user", "--mount"];
  if (spawnSync("unshare", [...namespace, "true"]).status !== 0) return t.skip("needs namespaces");
  const script = `mkdir disk; mount -t tmpfs -o size=64k tmpfs disk
    for command in run snap; do
      "$@" $command --record disk/a.cast -- seq 100000 >/dev/null; echo "exit code $?"
      "$@" render disk/a.cast | head -n 1; rm disk/a.cast
    done`;
  const program = ["unshare", ...namespace, "sh", "-c", script, "sh", ...FROM_SOURCE];
  await using box = createSandbox({ program });
  const { stdout, stderr } = await box.livepty([]);
  assert.equal(stdout, "exit code 125\n1\nexit code 1\n1\n");
  assert.match(stderr, /^(livepty: Cannot record to disk\/a\.cast: .*\(ENOSPC\)\.\n){2}$/);
});
