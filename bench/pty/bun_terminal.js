import { runToStockScreen } from "./stock_screen.js";

export function open(command, onData) {
  const { promise: drained, resolve: exit } = Promise.withResolvers();
  const terminal = { rows: 24, cols: 80, data: (_terminal, data) => onData(data), exit };
  const child = Bun.spawn(command, { terminal });
  const exited = Promise.all([child.exited, drained]).then(() => child.terminal.close());
  return {
    exited,
    write: (text) => child.terminal.write(text),
    close: () => (child.kill(), exited),
  };
}

export const run = (command, onData) => open(command, onData).exited;
export const runToScreen = (command) => runToStockScreen(run, command);
