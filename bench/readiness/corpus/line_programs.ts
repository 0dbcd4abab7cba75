// Shells, REPLs, debuggers and filters.
import type { Scenario, Step } from "../scenario.ts";

/** A step whose result is `answer` at the end of a line, followed by the prompt. */
const createStep = (submit: string, answer: number, prompt: string): Step => ({
  submit,
  expect: new RegExp(`\\b${answer}\\n+${prompt}$`),
});

/** Each line prints a multiple of 7: the first 7, the second 14 and so on. */
function createRepl(command: string, prompt: string, lines: string[], rest = {}): Scenario {
  const steps = lines.map((line, index) => createStep(line, 7 * (index + 1), prompt));
  return { command, ready: new RegExp(`${prompt}$`), steps, ...rest };
}

const SHELL_LINES = ["expr 3 + 4", "sleep 1.2; expr 7 + 7", "expr 20 + 1", "expr 27 + 1"];
const createShell = (command: string, rest = {}) =>
  createRepl(command, ".*[$#%>]", SHELL_LINES, rest);
const PYTHON_LINES = [
  "3 + 4",
  "import time; time.sleep(1.2); 7 + 7",
  "import os, urllib.request as u; int(u.urlopen(os.environ['HTTP_URL'] + '/900/20').read()) + 1",
  "27 + 1",
];
const JAVASCRIPT_LINES = [
  "3 + 4",
  "await new Promise((resolve) => setTimeout(resolve, 3000, 7 + 7))",
  "await (await fetch(`${process.env.HTTP_URL}/900/20`)).json() + 1",
  "27 + 1",
];
const PROGRAM_C = `#include <unistd.h>
int target(void) { return 42; }
int main(void) { sleep(2); return target(); }
`;
const debugged = { files: { "program.c": PROGRAM_C }, setup: "cc -g -o program program.c" };
const DELAYED_FILTER = `process.stdin.on("data", (line) => {
  setTimeout(() => console.log(String(line).trim().toUpperCase()), 1200);
});`;
const createFilter = (command: string, rest = {}): Scenario => ({
  command,
  steps: [{ submit: "one", expect: "ONE" }, { submit: "two", expect: "TWO" }],
  ...rest,
});
const BASH = "env PS1='$ ' bash --norc";
const PANE_STEPS: Step[] = [{ submit: "expr 3 + 4", expect: /\b7\b.*\n.?\$/ }, {
  submit: "sleep 1.5; expr 7 + 7",
  expect: /\b14\b.*\n.?\$/,
}, { submit: "expr 20 + 1", expect: /\b21\b.*\n.?\$/ }];

export default {
  bash: createShell("bash --norc"),
  dash: createShell("dash"),
  busybox: createShell("busybox sh"),
  zsh: createShell("zsh -f"),
  fish: createShell("fish --no-config"),
  mksh: createShell("mksh"),
  tcsh: createShell("tcsh -f"),
  script: createShell("script -qc 'bash --norc' /dev/null"),
  ssh: createShell("$SSH -t bash --norc"),
  nushell: createRepl("nu -n --no-history", "\\S+>.*", ["3 + 4", "sleep 1sec; 7 + 7", "20 + 1"]),
  python: createRepl("python3 -q", ">>>", PYTHON_LINES),
  "python-debian": createRepl("/usr/bin/python3 -q", ">>>", PYTHON_LINES),
  "python-asyncio": createRepl("python3 -m asyncio", ">>>", [
    "3 + 4",
    "await asyncio.sleep(1.2, 7 + 7)",
    "20 + 1",
  ]),
  ipython: createRepl("ipython --no-banner", "In \\[\\d+\\]:", PYTHON_LINES),
  node: createRepl("node", ">", JAVASCRIPT_LINES),
  deno: createRepl("deno repl -A", ">", JAVASCRIPT_LINES),
  bun: createRepl("bun repl", "[>❯]", JAVASCRIPT_LINES),
  irb: createRepl("irb --noautocomplete", "irb.*>", ["3 + 4", "sleep 1.2; 7 + 7", "20 + 1"]),
  lua: createRepl("lua", ">", ["3 + 4", "os.execute('sleep 1') print(7 + 7)", "20 + 1"]),
  luajit: createRepl("luajit", ">", ["=3 + 4", "os.execute('sleep 1') print(7 + 7)", "=20 + 1"]),
  tclsh: createRepl("tclsh", "%", ["expr 3 + 4", "after 1200; expr 7 + 7", "expr 20 + 1"]),
  jshell: createRepl("jshell", "jshell>", ["3 + 4", "Thread.sleep(1200); int x = 7 + 7", "20 + 1"]),
  "perl-debugger": createRepl("/usr/bin/perl -de0", " *DB<\\d+>", [
    "p 3 + 4",
    "sleep 1; print 7 + 7, qq(\\n)",
    "p 20 + 1",
  ]),
  sqlite3: createRepl("sqlite3 -list", "sqlite>", ["select 3 + 4;", "select 7 + 7;"]),
  bc: {
    command: "bc -q",
    steps: [{ submit: "6 * 7", expect: "42" }, { submit: "7^2", expect: "49" }],
  },
  dc: {
    command: "dc",
    steps: [{ submit: "6 7 * p", expect: "42" }, { submit: "7 + p", expect: "49" }],
  },
  ed: {
    command: "ed",
    steps: [{ submit: "a" }, { submit: "text" }, { submit: "." }, {
      submit: "!sleep 1; expr 6 + 36",
      expect: "42\n!",
    }],
  },
  pdb: {
    command: "python3 -m pdb program.py",
    files: { "program.py": "import time\ntime.sleep(1.2)\nprint(6 * 7)\n" },
    ready: /\(Pdb\)$/,
    steps: [{ submit: "next", expect: /sleep\(1.2\)\n\(Pdb\)$/ }, {
      submit: "next",
      expect: /6 \* 7\)\n\(Pdb\)$/,
    }],
  },
  gdb: {
    command: "gdb -q -nx program",
    ...debugged,
    ready: /\(gdb\)$/,
    steps: [{ submit: "break target", expect: /Breakpoint 1 at.*\n\(gdb\)$/ }, {
      submit: "run",
      expect: /return 42; }\n\(gdb\)$/,
    }, { submit: "print 40 + 9", expect: /49\n\(gdb\)$/ }],
  },
  lldb: {
    command: "lldb -x program",
    ...debugged,
    ready: /Current executable.*\n?.*\n\(lldb\)/,
    steps: [{ submit: "breakpoint set -n target", expect: "Breakpoint 1:" }, {
      submit: "run",
      expect: "stop reason = breakpoint",
    }, { submit: "p 40 + 9", expect: "(int) 49" }],
  },
  sftp: {
    command: "sftp -D /usr/lib/openssh/sftp-server",
    ready: /sftp>$/,
    steps: [{ submit: "pwd", expect: /directory: .*\nsftp>$/ }, {
      submit: "!sleep 1; expr 6 + 36",
      expect: /42\nsftp>$/,
    }],
  },
  tmux: {
    command: `tmux -S socket -f /dev/null new "${BASH}" \\; set destroy-unattached on`,
    ready: /^\$/,
    steps: PANE_STEPS,
  },
  screen: {
    command: `screen -S corpus ${BASH}`,
    setup: "mkdir -m 700 sockets",
    env: { SCREENDIR: "sockets" },
    teardown: "screen -S corpus -X quit",
    ready: /^\$/,
    steps: PANE_STEPS,
  },
  zellij: {
    command: "zellij --config config.kdl --session corpus",
    files: {
      "config.kdl": 'show_startup_tips false\nshow_release_notes false\ndefault_shell "bash"\n',
      ".bashrc": "PS1='$ '\n",
    },
    teardown: "zellij kill-session corpus",
    ready: /^.?\$ /m,
    steps: PANE_STEPS,
  },
  cat: { command: "cat", steps: [{ submit: "one", expect: "one\none" }, { type: "two" }] },
  nc: {
    command: "nc.openbsd 127.0.0.1 $TCP_PORT",
    steps: [{ submit: "2000 one", expect: "ONE" }, { submit: "700 two", expect: "TWO" }],
  },
  socat: {
    command: "socat - TCP:127.0.0.1:$TCP_PORT",
    steps: [{ submit: "0 one", expect: "ONE" }, { submit: "1500 two", expect: "TWO" }],
  },
  "node-filter": createFilter("node filter.js", { files: { "filter.js": DELAYED_FILTER } }),
  "deno-filter": createFilter("deno run filter.js", { files: { "filter.js": DELAYED_FILTER } }),
  "bun-filter": createFilter("bun filter.js", { files: { "filter.js": DELAYED_FILTER } }),
  "java-scanner": {
    command: "java Ask",
    files: {
      "Ask.java": `public class Ask { public static void main(String[] args) throws Exception {
        var scanner = new java.util.Scanner(System.in);
        for (System.out.println("Your name"); scanner.hasNextLine();) {
          var line = scanner.nextLine();
          if (line.equals("slow")) Thread.sleep(1200);
          System.out.println("Hello " + line);
        }
      } }`,
    },
    setup: "javac Ask.java",
    ready: "Your name",
    steps: ["Ann", "slow", "Bob"].map((submit) => ({ submit, expect: `Hello ${submit}` })),
  },
} satisfies Record<string, Scenario>;
