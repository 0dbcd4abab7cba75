/** Runs a command into stock xterm, as a peer's user would, and returns the final screen. */
export async function runToStockScreen(run, command) {
  const { default: xterm } = await import("@xterm/headless");
  const size = { rows: 24, cols: 80 };
  const terminal = new xterm.Terminal({ ...size, scrollback: 0, allowProposedApi: true });
  await run(command, (data) => terminal.write(data));
  await new Promise((resolve) => terminal.write("", resolve));
  const buffer = terminal.buffer.active;
  return Array.from({ length: size.rows }, (_, y) => buffer.getLine(y).translateToString(true));
}
