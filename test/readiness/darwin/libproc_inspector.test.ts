import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { test } from "node:test";
import { libc } from "../../../ffi/libc.ts";
import { openPty } from "../../../src/pty/mod.ts";
import { linuxOnly } from "../../pty/processes.ts";
import { waitUntil } from "../../support/wait_until.ts";
import { decodeProcess } from "../../../src/pty/darwin/libproc.ts";
import { summarizeJob } from "../../../src/readiness/job.ts";
import { createJob, LibprocInspector } from "../../../src/readiness/darwin/libproc_inspector.ts";
import { inferFromNames } from "../../../src/readiness/sampler.ts";

const createTask = (switches = 7, running = false) => ({ switches, running });
const createProcess = (name, rest = {}) => ({
  pid: 10,
  name,
  stopped: false,
  task: createTask(),
  ...rest,
});
function getState(before, { after = before, canonical = false, children = [] } = {}) {
  const job = createJob(before, after, before.map((_, index) => index ? [] : children), new Set());
  return summarizeJob(inferFromNames(job, canonical)).state;
}

const zsh = createProcess("zsh");
const sleep = createProcess("sleep", { pid: 11 });
const CASES = {
  reading: { "a shell is alone and blocked in its line editor": getState([zsh]) },
  running: {
    "a thread runs": getState([createProcess("zsh", { task: createTask(7, true) })]),
    "a thread ran between the readings": getState([zsh], {
      after: [createProcess("zsh", { task: createTask(8) })],
    }),
    "a process started": getState([zsh], { after: [zsh, sleep] }),
    "a process was replaced": getState([zsh], { after: [sleep] }),
    "it has just ended": getState([]),
  },
  occupied: {
    "it is stopped": getState([createProcess("zsh", { stopped: true })]),
    "a script sleeps": getState([zsh, sleep], {
      canonical: true,
      children: [11],
    }),
  },
  unknown: {
    "a shell is outside its line editor": getState([zsh], { canonical: true }),
    "a shell has a child": getState([zsh], { children: [12] }),
    "it is no shell": getState([createProcess("vim")]),
    "it belongs to another user": getState([createProcess("sudo", { task: undefined })]),
  },
};
for (const [expected, cases] of Object.entries(CASES)) {
  for (const [name, state] of Object.entries(cases)) {
    test(`a job is ${expected} if ${name}`, () => assert.equal(state, expected));
  }
}

test("libproc's structs are read field by field as its header lays them out", () => {
  const words = (...values) => Buffer.from(Int32Array.from(values).buffer);
  const short = (status, name) =>
    Buffer.concat([words(42, 1, 40, status), Buffer.from(name.padEnd(16, "\0")), words(65)], 64);
  const counts = Buffer.concat([Buffer.alloc(6 * 8), words(1, 2, 3, 4, 5, 6, 7, 8, 900, 3, 0, 31)]);
  assert.deepEqual(
    decodeProcess(short(2, "zsh"), counts),
    createProcess("zsh", { pid: 42, task: createTask(900) }),
  );
  assert.deepEqual(decodeProcess(short(4, "sixteen-letters!")), {
    pid: 42,
    name: "sixteen-letters!",
    stopped: true,
    task: undefined,
  });
  assert.equal(decodeProcess(short(5, "zombie")), undefined);
});

/** What the mock of libproc reports: one process, with one TCP socket if `socketState` is set. */
const system = { pid: 0, isSetuid: false, socketState: undefined };
const LIBPROC_MOCK = {
  proc_listpids: (selector, _value, list) => selector === 2 ? list.writeInt32LE(system.pid) : 0,
  proc_pidinfo(pid, flavor, _argument, bytes, size) {
    if (flavor === 1) return system.socketState === undefined ? 0 : bytes.writeInt32LE(5) + 4;
    if (flavor === 4) return system.isSetuid ? 0 : size;
    bytes.writeInt32LE(pid);
    return size;
  },
  proc_pidfdinfo(_pid, _fd, _flavor, bytes, size) {
    bytes.writeInt32LE(2, 256);
    bytes.writeUInt16BE(443, 264);
    bytes[288] = 1;
    bytes.set([192, 0, 2, 1], 308);
    bytes.writeInt32LE(system.socketState, 344);
    return size;
  },
};

function createMockedInspector(state, canonical = true) {
  for (const [name, value] of Object.entries(LIBPROC_MOCK)) {
    Object.defineProperty(libc, name, { value });
  }
  Object.assign(system, { isSetuid: false, socketState: undefined }, state);
  const device = { getForegroundGroup: () => state.pid, getDiscipline: () => ({ canonical }) };
  return new LibprocInspector(state.pid, device);
}

test("ps shows whether a setuid program is running", linuxOnly, async () => {
  await using pty = await openPty(["sh", "-c", "read x; while :; do :; done"]);
  const inspector = createMockedInspector({ pid: pty.pid, isSetuid: true });
  await waitUntil(() => inspector.getJob()[0].state === "hidden");
  pty.write("\n");
  await waitUntil(() => inspector.getJob()[0].state === "running");
});

test("a connecting socket is a request, and so is a new filter's connection", linuxOnly, () => {
  const [LISTEN, SYN_SENT, ESTABLISHED] = [1, 2, 4];
  function getAddresses(socketState, { canonical = true, isNew = true } = {}) {
    const inspector = createMockedInspector({ pid: 10, socketState }, canonical);
    if (!isNew) inspector.recordInput();
    return inspector.getJob()[0].channels.map(({ address }) => address);
  }
  assert.deepEqual(getAddresses(SYN_SENT, { canonical: false, isNew: false }), ["192.0.2.1:443"]);
  assert.deepEqual(getAddresses(ESTABLISHED), ["192.0.2.1:443"]);
  assert.deepEqual(getAddresses(ESTABLISHED, { canonical: false }), []);
  assert.deepEqual(getAddresses(ESTABLISHED, { isNew: false }), []);
  assert.deepEqual(getAddresses(LISTEN), []);
});
