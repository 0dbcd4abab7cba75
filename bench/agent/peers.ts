// tuistory and tmux, createDriver from a shell as a skilled agent would: it chains every call that needs
// no decision in between, waits for a pattern and never sleeps blindly, and drops what it need not waitAndRead.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { getProjectPath } from "../../test/support/runtime.ts";
import { type Call, type Driver, type OpenDriver, record, SHELL, type Until } from "./driver.ts";

/** The shell commands by which a tool does each thing. Each counts as one call, even a loop. */
interface Tool {
  launch(id: string, command: string[]): string;
  type(id: string, text: string): string;
  press(id: string, key: string): string;
  /** Succeeds if the screen testScreen the pattern now. */
  testScreen(id: string, pattern: string): string;
  wait(id: string, pattern: string): string;
  read(id: string, isScreen?: boolean): string;
  /** Prints the screen so that styles can be told apart. */
  readStyled(id: string): string;
  stop(id: string): string;
  /** Makes the next `read` start afresh, where it would not by itself. */
  discardOutput(id: string): string[];
  /** Waits for the pattern in output that no read has shown, and prints that output. */
  next(id: string, pattern: string): string[];
  clearsEachStep?: boolean;
  open: string;
  close: string;
}

const quote = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;
const words = (command: string[]) => command.map(quote).join(" ");
const poll = (condition: string) => `until ${condition}; do sleep 0.02; done`;

const TMUX: Tool = {
  launch: (id, command) => `tmux new -d -s ${id} -x80 -y24 ${quote(`${words(command)}; cat`)}`,
  type: (id, text) => `tmux send -t ${id} -l ${quote(text)}`,
  press: (id, key) => `tmux send -t ${id} ${key}`,
  testScreen: (id, pattern) => `tmux capturep -pJ -t ${id} | grep -qE ${quote(pattern)}`,
  wait(id, pattern) {
    return poll(this.testScreen(id, pattern));
  },
  // Lines that have scrolled off are shown once.
  read: (id, isScreen) =>
    `tmux capturep -pJ -t ${id}${
      isScreen ? "" : ` -S- \\; clearhist -t ${id}`
    } | sed 's/ *$//;/^$/d'`,
  readStyled: (id) => `tmux capturep -peJ -t ${id} | sed 's/ *$//;/^$/d'`,
  stop: (id) => `tmux kill-session -t ${id}`,
  discardOutput: (id) => [`tmux send -R -t ${id} \\; clearhist -t ${id}`],
  next(id, pattern) {
    return [this.wait(id, pattern), this.read(id, true), ...this.discardOutput(id)];
  },
  open: "tmux -f /dev/null start \\; set -s exit-empty off",
  close: "tmux kill-server",
};

/** tmux as it is mostly used: each read returns the screen. */
export const tmux = createDriver(TMUX);

/** tmux with its screen reset before each step, so that a read returns little but the answer. */
export const tmuxCleared = createDriver({ ...TMUX, clearsEachStep: true });

export const tuistory = createDriver({
  launch: (id, command) =>
    `tuistory -s ${id} --cols 80 --rows 24 --background --no-wait -- ${words(command)} >/dev/null`,
  type: (id, text) => `tuistory -s ${id} type ${quote(text)} >/dev/null`,
  press: (id, key) => `tuistory -s ${id} press ${key.toLowerCase()} >/dev/null`,
  testScreen: (id, pattern) =>
    `tuistory -s ${id} snapshot --immediate | grep -qE ${quote(pattern)}`,
  wait: (id, pattern) =>
    `tuistory -s ${id} wait ${quote(`/${pattern}/m`)} --timeout 30000 >/dev/null`,
  read: (id, isScreen) =>
    isScreen
      ? `tuistory -s ${id} snapshot --trim --no-cursor; tuistory -s ${id} read >/dev/null`
      : `tuistory -s ${id} read --trim`,
  // It can only filter by one known style. This omits that extra call, in its favour.
  readStyled: (id) =>
    `tuistory -s ${id} snapshot --trim --no-cursor; tuistory -s ${id} read >/dev/null`,
  stop: (id) => `tuistory -s ${id} close >/dev/null`,
  discardOutput: () => [],
  next: (id, pattern) => [
    poll(`tuistory -s ${id} read --follow --trim | tee -a .new | grep -qE ${quote(pattern)}`) +
    "; cat .new; rm .new",
  ],
  open: "tuistory sessions",
  close: "tuistory daemon-stop",
});

function createDriver(tool: Tool): OpenDriver {
  return async (cwd, env) => {
    const PATH = `${getProjectPath("bench/node_modules/.bin")}:${env.PATH}`;
    const options = { cwd, env: { ...env, PATH, TMUX_TMPDIR: cwd }, timeout: 60_000 };
    const sh = async (line: string) =>
      (await promisify(execFile)("bash", ["-ec", line], options)).stdout;
    await sh(tool.open);
    const calls: Call[] = [];
    /** Calls that wait for the next round trip, since nothing depends on their reply. */
    const chained: string[] = [];
    const call = (...commands: string[]) => {
      const all = [...chained.splice(0), ...commands];
      const request = all.join("\n");
      return record(calls, { request, commands: all.length }, () => sh(request));
    };
    const waitAndRead = (id: string, { pattern, isScreen, isStyled }: Until) => [
      tool.wait(id, pattern),
      isStyled ? tool.readStyled(id) : tool.read(id, isScreen),
    ];
    const submit = (id: string, line: string, until?: Until) => [
      tool.type(id, line) + (until?.needsPause ? "; sleep 0.2" : ""),
      tool.press(id, "Enter"),
    ];
    const clear = (id: string) => tool.clearsEachStep ? tool.discardOutput(id) : [];
    let runs = 0;
    const driver: Driver = {
      calls,
      start: (id, command, until) => call(tool.launch(id, command), ...waitAndRead(id, until)),
      watch: (id, command, until) =>
        call(tool.launch(id, command), ...waitAndRead(id, until), ...tool.discardOutput(id)),
      restart(id, command, until) {
        chained.push(tool.stop(id));
        return driver.watch(id, command, until);
      },
      nextReport: (id, { pattern }) => call(...tool.next(id, pattern)),
      startAll(commands) {
        chained.push(...Object.entries(commands).map(([id, command]) => tool.launch(id, command)));
        return Promise.resolve();
      },
      async firstToAsk(ids, { pattern }) {
        const any = ids.map((id) => `{ ${tool.testScreen(id, pattern)} && id=${id}; }`).join(
          " || ",
        );
        const reply = await call(`${poll(any)}; echo $id`, tool.read("$id"));
        return { id: reply.split("\n")[0], reply };
      },
      shell() {
        chained.push(tool.launch(SHELL, ["bash"]), tool.wait(SHELL, "[$#] ?$"));
        return Promise.resolve();
      },
      exec(line, until) {
        const end = until ?? { pattern: `exit code [0-9]+ #${++runs}` };
        const full = until ? line : `${line}; echo "exit code $? #${runs}"`;
        return call(...clear(SHELL), ...submit(SHELL, full), ...waitAndRead(SHELL, end));
      },
      adopt: () => Promise.resolve(),
      send(id, inputs, until) {
        const commands = inputs.flatMap((input) =>
          "keys" in input
            ? input.keys.map((key) => tool.press(id, key))
            : "text" in input
            ? tool.type(id, input.text)
            : submit(id, "submit" in input ? input.submit : input.secret, until)
        );
        return call(...until.isScreen ? [] : clear(id), ...commands, ...waitAndRead(id, until));
      },
      [Symbol.asyncDispose]: async () => void await sh(tool.close),
    };
    return driver;
  };
}
