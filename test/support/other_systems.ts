// Makes this Linux behave as other systems do, by denying some of this process's calls to libc.
import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import process from "node:process";
import { libc, loadLibc } from "../../ffi/libc.ts";

const parsePid = (path) => Number(/^\/proc\/(\d+)\//.exec(path)?.[1] ?? process.pid);

function readStatusField(pid, name) {
  try {
    return new RegExp(`^${name}:\\s+(.*)`, "m").exec(
      readFileSync(`/proc/${pid}/status`, "utf8"),
    )[1];
  } catch {
    return "0";
  }
}

const isDescendant = (pid) =>
  pid === process.pid || (pid > 1 && isDescendant(Number(readStatusField(pid, "PPid"))));
const hidesWaits = (path) =>
  /^\/proc\/[^/]+\/.*\b(syscall|wchan|mem|fdinfo|root)\b|^\/proc\/\d+\/fd\b|^\/dev\/pts\//.test(
    path,
  );

/** For each system, the paths that it denies, and the calls that fail there. */
const SYSTEMS = {
  /** Yama's scope 1, as on Ubuntu: only an ancestor may trace. */
  yama: { denies: (path) => /\/(syscall|mem)$/.test(path) && !isDescendant(parsePid(path)) },
  /** As on macOS: whether a process runs is known, but not what it waits for. */
  blind: { denies: hidesWaits, fails: ["socket"] },
  gvisor: { denies: hidesWaits, fails: ["socket", "tcgetpgrp"] },
  /** No `CONFIG_PROC_CHILDREN`. */
  childless: { denies: (path) => path.endsWith("/children") },
  /** `hidepid`, with every process named `su` or `sudo` taken for another user's. */
  hidepid: { denies: (path) => /^su(do)?$/.test(readStatusField(parsePid(path), "Name")) },
  noSockDiag: { denies: () => false, fails: ["socket"] },
};

/** Simulates a system until the result is disposed of. */
export function simulateSystem(system) {
  loadLibc();
  const { denies, fails = [] } = SYSTEMS[system];
  const undo = new DisposableStack();
  const replace = (name, wrap) => {
    const value = libc[name];
    Object.defineProperty(libc, name, { value: wrap(value) });
    undo.defer(() => Object.defineProperty(libc, name, { value }));
  };
  for (const name of ["open", "readlink"]) {
    replace(
      name,
      (call) => (path, ...rest) =>
        denies(Buffer.from(path).toString("latin1").split("\0")[0]) ? -1 : call(path, ...rest),
    );
  }
  for (const name of fails) replace(name, () => () => -1);
  return undo;
}
