import { spawn } from "../../mod.ts";
import { openPty } from "../../src/pty/mod.ts";

export const open = (command, onData, options) => openPty(command, { onData, ...options });

export const run = async (command, onData, options) =>
  (await open(command, onData, options)).exited;

export const openSession = (command, onStdoutBytes) =>
  spawn(command, { observer: { onStdoutBytes } });

export async function runToScreen(command) {
  await using session = await spawn(command);
  await session.exited;
  return session.terminal.snapshot();
}
