// Real programs, each with steps whose outcome is known, for tests of `settle` and its benchmark.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { spawn } from "../../mod.ts";
import { getCurrentRelease } from "./programs.ts";
import { getProjectPath } from "./runtime.ts";
import { SSHD } from "./sshd.ts";

const isOnScreen = (session, text) =>
  session.terminal.snapshot().some((line) => line.includes(text));
const getToolPath = (name) => getProjectPath(`node_modules/.bin/${name}`);

/** A step is done when the answer, and the prompt after it, are the last lines. */
const driveRepl = (command, line, prompt, slow = {}) => ({
  command,
  slow,
  act: (session, n) => session.submit(line(n)),
  isDone(session, n) {
    const lines = session.terminal.snapshot().filter((text) => !text.startsWith("[0]"));
    const [answer, last] = lines.filter(Boolean).slice(-2);
    return new RegExp(`(^|[:=] )${n * 7}$`).test(answer) && prompt.test(last);
  },
});

const arithmetic = (n) => `echo $((${n} * 7))`;
const product = (n) => `${n} * 7`;
const sleepThen = (line) => (n, ms) => `sleep ${ms / 1000}; ${line(n)}`;
const driveShell = (command, line = arithmetic) =>
  driveRepl(command, line, /[$#%>]$/, { child: sleepThen(line) });
const drivePython = (command, prompt = /^>>>$/) =>
  driveRepl(command, product, prompt, {
    timer: (n, ms) => `import time; time.sleep(${ms / 1000}); ${n} * 7`,
    network: (n, ms, url) =>
      `import urllib.request as u; int(u.urlopen("${url}/${ms}/${n * 7}").read())`,
  });
const driveJavaScript = (command) =>
  driveRepl(command, product, /^[>❯]$/, {
    timer: (n, ms) => `await new Promise((done) => setTimeout(done, ${ms}, ${n} * 7))`,
    network: (n, ms, url) => `await (await fetch("${url}/${ms}/${n * 7}")).json()`,
  });
const driveVi = (program) => ({
  command: [program, "--clean", "-n", "lines.txt"],
  slow: { child: (n, ms) => `:echo system("sleep ${ms / 1000}") . "is " . ${n} * 7` },
  act: (session, n) => session.submit(`:echo "is " . ${n} * 7`),
  isDone: (session, n) => isOnScreen(session, `is ${n * 7}`),
});
const driveEditor = (command) => ({
  command,
  act: (session, n) => session.submit(`line ${n}.`),
  isDone: (session, n) =>
    session.terminal.snapshot()[session.terminal.cursorPosition.row - 1] === `line ${n}.`,
});
const driveForm = (command) => ({
  command,
  act: (session, n) => session.submit(`word${n}`),
  isDone: (session, n) =>
    isOnScreen(session, `sent word${n}.`) &&
    session.terminal.snapshot().filter((line) => line.includes("word")).length === 1,
});
const bash = ["bash", "--norc"];
const driveTmux = (program) =>
  driveShell([program, "-S", "tmux.sock", "-f", "/dev/null", "new", bash.join(" "), ";"]
    .concat("set", "destroy-unattached", "on"));

/**
 * Each is started in a directory that holds `lines.txt`. `act` is given 1, 2, 3 and so on. `slow` has,
 * for each kind of silent work, a line that gives the same answer after so many milliseconds.
 */
export const PROGRAM_DRIVERS = {
  bash: driveShell(bash, (n) => `expr ${n} '*' 7`),
  dash: driveShell(["dash"]),
  busybox: driveShell(["busybox", "sh"]),
  zsh: driveShell(["zsh", "-f"]),
  fish: driveShell([getCurrentRelease("fish"), "--no-config"], (n) => `math ${n} x 7`),
  nushell: driveRepl([getCurrentRelease("nu"), "-n", "--no-history"], product, /^\S+>/, {
    timer: (n, ms) => `sleep ${ms}ms; ${n} * 7`,
  }),
  "Debian's Python": drivePython(["python3", "-q"]),
  Python: drivePython([getCurrentRelease("python3"), "-q"]),
  IPython: drivePython([getCurrentRelease("ipython"), "--no-banner"], /^In \[\d+\]:$/),
  node: driveJavaScript([getCurrentRelease("node")]),
  Deno: driveJavaScript([getToolPath("deno"), "repl", "-A"]),
  Bun: driveJavaScript([getToolPath("bun"), "repl"]),
  sqlite3: driveRepl(["sqlite3"], (n) => `select ${n} * 7;`, /^sqlite>$/),
  gdb: driveRepl(["gdb", "-q", "-nx"], (n) => `print ${n} * 7`, /^\(gdb\)$/),
  ssh: {
    ...driveRepl(["ssh"], arithmetic, /[$#]$/, { remote: sleepThen(arithmetic) }),
    needs: SSHD,
    remoteCommand: ["-t", ...bash],
  },
  tmux: driveTmux(getCurrentRelease("tmux")),
  script: driveShell(["script", "-qc", bash.join(" "), "/dev/null"]),
  vim: driveVi(getCurrentRelease("vim")),
  Neovim: driveVi(getCurrentRelease("nvim")),
  helix: {
    command: [getCurrentRelease("hx"), "lines.txt"],
    act: (session, n) => session.submit(`:echo is-${n * 7}.`),
    isDone: (session, n) => session.terminal.snapshot().at(-1) === `is-${n * 7}.`,
  },
  Emacs: driveEditor(["emacs", "-Q", "-nw", "new.txt"]),
  nano: driveEditor(["nano", "--ignorercfiles"]),
  less: {
    command: ["less", "lines.txt"],
    act: (session) => session.press("Down"),
    isDone: (session, n) => session.terminal.snapshot()[0] === `line ${n + 1}.`,
  },
  htop: {
    command: ["htop"],
    act: (session, n) => session.press(n % 2 ? "F1" : "Space"),
    isDone: (session, n) => isOnScreen(session, n % 2 ? "CPU usage bar" : "F10Quit"),
  },
  fzf: {
    command: ["sh", "-c", `exec "$0" --exact < lines.txt`, getCurrentRelease("fzf")],
    needs: getCurrentRelease("fzf"),
    act: (session, n) => session.write(`\x15^line\\ ${n}.`),
    isDone: (session, n) => isOnScreen(session, ` 1/5000`) && isOnScreen(session, `▌ line ${n}.`),
  },
  whiptail: {
    command: ["whiptail", "--inputbox", "Name?", "8", "40"],
    act: (session, n) => session.type(`\x15name ${n}.`),
    isDone: (session, n) => isOnScreen(session, `name ${n}.`),
  },
  Ink: driveForm([getCurrentRelease("node"), getProjectPath("test/session/programs/ink_form.mjs")]),
  Textual: driveForm([
    getCurrentRelease("python3"),
    getProjectPath("test/readiness/programs/textual_form.py"),
  ]),
  clack: {
    command: [
      getCurrentRelease("node"),
      getProjectPath("test/readiness/programs/clack_wizard.mjs"),
    ],
    slow: { timer: (n, ms) => `word${n} ${ms}` },
    act: (session, n) => session.submit(`word${n}`),
    isDone: (session, n) => isOnScreen(session, `After word${n}?`),
  },
};

/** Starts a driver's program, with a directory as its home. One with a `remoteCommand` needs `sshd`. */
export function startDriver({ command, remoteCommand }, directory, sshd) {
  const lines = Array.from({ length: 5000 }, (_, index) => `line ${index + 1}.\n`);
  writeFileSync(join(directory, "lines.txt"), lines.join(""));
  const unset = ["CI", "TMUX", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"];
  const env = {
    // Ink draws only its last frame when it sees CI.
    ...Object.fromEntries(unset.map((name) => [name, undefined])),
    HOME: directory,
    LANG: "C.UTF-8",
    HISTFILE: "",
    DENO_NO_UPDATE_CHECK: "1",
    no_proxy: "127.0.0.1",
  };
  return spawn(remoteCommand ? [...sshd.command, ...remoteCommand] : command, {
    cwd: directory,
    env,
  });
}
