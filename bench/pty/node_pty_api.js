import { runToStockScreen } from "./stock_screen.js";

/** Returns a contender's functions for an implementation of node-pty's API. */
export function createContender(pty) {
  function open([program, ...args], onData) {
    const child = pty.spawn(program, args, { rows: 24, cols: 80, encoding: null });
    child.onData(onData);
    const exited = new Promise((resolve) => child.onExit(resolve));
    return { exited, write: (text) => child.write(text), close: () => (child.kill(), exited) };
  }
  const run = (command, onData) => open(command, onData).exited;
  return { open, run, runToScreen: (command) => runToStockScreen(run, command) };
}
