// Tests the queue against a mock of `kevent`.
import assert from "node:assert/strict";
import { test } from "node:test";
import { openKqueue } from "../../../src/pty/darwin/kqueue.ts";
import { READABLE, WRITABLE } from "../../../src/pty/platform_types.ts";

const [READ, WRITE, PROC] = [-1, -2, -5];
const [ADD, DELETE] = [1, 2];

function openRecordingQueue(result = 0) {
  const changes = [];
  const queue = openKqueue(9, (_queue, change) => {
    const ident = Number(change.readBigUInt64LE(0));
    changes.push([ident, change.readInt16LE(8), change.readUInt16LE(10), change.readUInt32LE(12)]);
    return result;
  });
  return { queue, changes };
}

test("a change of interest touches only the filters that differ", () => {
  const { queue, changes } = openRecordingQueue();
  const steps = [0, READABLE, READABLE | WRITABLE, WRITABLE, 0];
  for (let index = 1; index < steps.length; index++) {
    queue.watch(5, steps[index - 1], steps[index]);
  }
  assert.deepEqual(changes, [[5, READ, ADD, 0], [5, WRITE, ADD, 0], [5, READ, DELETE, 0], [
    5,
    WRITE,
    DELETE,
    0,
  ]]);
});

test("an exit is watched under a key that no descriptor has, if the child is still there", () => {
  const { queue, changes } = openRecordingQueue();
  assert.equal(queue.watchExit(5), -5);
  assert.deepEqual(changes, [[5, PROC, ADD, 0x80000000]]);
  assert.equal(openRecordingQueue(-1).queue.watchExit(5), undefined);
});

test("each ready source is named once", () => {
  const ready = [[5, READ], [5, PROC], [5, WRITE], [70_000, READ]];
  const queue = openKqueue(9, (_queue, _changes, _count, events) => {
    for (const [index, [ident, filter]] of ready.entries()) {
      events.writeBigUInt64LE(BigInt(ident), index * 32);
      events.writeInt16LE(filter, index * 32 + 8);
    }
    return ready.length;
  });
  assert.deepEqual(queue.poll(0), [5, -5, 70_000]);
  assert.deepEqual(openKqueue(9, () => -1).poll(0), []);
});
