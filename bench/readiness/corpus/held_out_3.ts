// The third batch of programs that were chosen without knowledge of the decider.
import type { Scenario } from "../scenario.ts";
import { DEBIAN_PYTHON } from "./held_out_2.ts";

export const USR = "$PREFIX_DIRECTORY/debian/usr";
export const LINK_MODULES = "ln -s $PREFIX_DIRECTORY/npm/node_modules .";
export const SLEEP = "await new Promise((resolve) => setTimeout(resolve, 1500));";

/** A `setup` script that starts server.mjs, which must write its port to the file `port`. */
export const START_SERVER = `setsid timeout 90 node server.mjs >server.log 2>&1 &
  timeout 20 sh -c 'until [ -s port ]; do sleep 0.1; done'`;
/** Source for server.mjs, in which `handleLine(line, socket)` handles one connection's lines. */
export const createLineServer = (greeting: string, handleLine: string) =>
  `import fs from "node:fs"; import net from "node:net"; import readline from "node:readline";
  const server = net.createServer((socket) => {
    server.close();
    socket.write(${JSON.stringify(greeting)});
    readline.createInterface(socket).on("line", (line) => (${handleLine})(line, socket));
  }).listen(0, "127.0.0.1", () => fs.writeFileSync("port", String(server.address().port)));`;

export default {
  xonsh: {
    command: `${DEBIAN_PYTHON} -m xonsh --no-rc`,
    ready: /[$#@]$/,
    steps: [
      { submit: "3 + 4", expect: /^7\n.*[$#@]$/m },
      { submit: "sleep 1.5; expr 7 + 7", expect: /^14\n.*[$#@]$/m },
      { submit: "import time; time.sleep(1.5); print(20 + 1)", expect: /^21\n.*[$#@]$/m },
    ],
  },
  ksh: {
    command: "ksh93",
    ready: /[$#]$/,
    steps: [
      { submit: "expr 3 + 4", expect: /7\n.*[$#]$/ },
      { submit: "sleep 1.5; expr 7 + 7", expect: /14\n.*[$#]$/ },
      { submit: "select item in red blue; do break; done", expect: /#\?$/ },
    ],
  },
  guile: {
    // guile-3.0-libs has the executable, and is unpacked only if the system lacks it.
    command: `sh -c 'usr=${USR}; [ -d $usr/share/guile/3.0/ice-9 ] || usr=/usr
      lib=$usr/lib/x86_64-linux-gnu/guile/3.0
      export GUILE_SYSTEM_PATH=$usr/share/guile/3.0 GUILE_SYSTEM_COMPILED_PATH=$lib/ccache
      exec $lib/bin/guile -q'`,
    ready: /user\)>$/,
    steps: [
      { submit: "(+ 3 4)", expect: /= 7\n.*>$/ },
      { submit: "(begin (usleep 1500000) (+ 7 7))", expect: /= 14\n.*>$/ },
      { submit: "(car 1)", expect: /\[1\]>$/ },
    ],
  },
  sbcl: {
    command: `sbcl --core ${USR}/lib/sbcl/sbcl.core --noinform`,
    ready: /\*$/,
    steps: [
      { submit: "(+ 3 4)", expect: /7\n\*$/ },
      { submit: "(progn (sleep 1.5) (+ 7 7))", expect: /14\n\*$/ },
      { submit: '(error "test")', expect: /0\]$/ },
    ],
  },
  coffee: {
    command: "coffee",
    ready: /coffee>$/,
    steps: [
      { submit: "3 + 4", expect: /7\ncoffee>$/ },
      {
        submit: "await new Promise (resolve) -> setTimeout resolve, 1500, 7 + 7",
        expect: /14\ncoffee>$/,
      },
    ],
  },
  pudb: {
    command: `${DEBIAN_PYTHON} -m pudb program.py`,
    files: {
      "program.py": "import time\ntime.sleep(1.5)\nanswer = 6 * 7\nprint(answer)\n",
      ".config/pudb/pudb.cfg": "[pudb]\nseen_welcome = z\n",
    },
    ready: /> *1? import time/,
    steps: [
      { type: "n", expect: /> *2? time.sleep/ },
      { type: "n", expect: /> *3? answer/ },
      { type: "n", expect: "answer: 42" },
    ],
  },
  mocha: {
    command: "mocha --watch slow.cjs",
    files: {
      "slow.cjs": `const fs = require("node:fs");
        it("slow", async () => {
          ${SLEEP}
          fs.appendFileSync("runs.txt", "x");
          console.log("run", fs.statSync("runs.txt").size);
        });`,
    },
    ready: /run 1[^]*waiting for changes/,
    steps: [{ submit: "rs", expect: /run 2[^]*waiting for changes/ }],
  },
  wscat: {
    command: "wscat --connect ws://127.0.0.1:$(cat port)",
    files: {
      "server.mjs": `import fs from "node:fs"; import { WebSocketServer } from "ws";
        const server = new WebSocketServer({ host: "127.0.0.1", port: 0 }, () =>
          fs.writeFileSync("port", String(server.address().port)));
        server.on("connection", (socket) => socket.on("close", () => server.close()).on("message", (line) => {
          const [delay, text] = String(line).split(" ");
          setTimeout(() => socket.send(text.toUpperCase()), delay);
        }));`,
    },
    setup: `${LINK_MODULES}; ${START_SERVER}`,
    ready: /Connected.*\n>$/,
    steps: [{ submit: "0 one", expect: "< ONE" }, { submit: "1500 two", expect: "< TWO" }],
  },
  ftp: {
    command: "tnftp 127.0.0.1 $(cat port)",
    files: {
      "server.mjs": createLineServer(
        "220 Ready\r\n",
        String.raw`(line, socket) => {
          const reply = { USER: "331 Send it", PASS: "230 Welcome", CWD: "250 Changed" };
          const [verb] = line.split(" ");
          setTimeout(() => socket.write((reply[verb] ?? "502 Unknown") + "\r\n"), /PASS|CWD/.test(verb) ? 1500 : 0);
        }`,
      ),
    },
    setup: START_SERVER,
    ready: /Name .*:$/,
    steps: [
      { submit: "ann", expect: /Password:$/ },
      { submit: "secret", expect: /Welcome[^]*ftp>$/ },
      { submit: "cd pub", expect: /Changed\nftp>$/ },
    ],
  },
  ranger: {
    keyDelay: 20,
    command: `${DEBIAN_PYTHON} ${USR}/bin/ranger --clean project`,
    files: { "project/a.txt": "first line", "project/directory/inner.txt": "" },
    ready: "inner.txt",
    steps: [
      { type: "j", expect: "2/2" },
      // ranger discards the input that is pending when it reads the ":".
      { submit: ":shell -w sleep 1.5; expr 4000 + 242", expect: /4242\nPress ENTER/ },
      { press: ["Enter"], expect: "a.txt" },
    ],
  },
  kakoune: {
    command: `env KAKOUNE_POSIX_SHELL=/bin/sh kak -n notes.txt`,
    files: { "notes.txt": "first line\n" },
    ready: "first line",
    steps: [
      { type: "ihello ", expect: "hello first" },
      { press: ["Escape"], expect: /^(?![^]*insert)/ },
      { submit: "!sleep 1.5; expr 4000 + 242", expect: "4242" },
    ],
  },
  visidata: {
    command: `${DEBIAN_PYTHON} -m visidata --motd-url= table.csv`,
    files: { "table.csv": "name,count\nred,6\nblue,7\n" },
    ready: "blue",
    steps: [
      { type: "F", expect: "percent" },
      { type: "q", expect: /^(?![^]*percent)[^]*blue/ },
      { type: "/", expect: "search-col" },
    ],
  },
  dvtm: {
    command: "dvtm 'bash --norc'",
    env: { DVTM_TERM: "xterm" },
    ready: /bash.*[$#]/,
    steps: [
      { submit: "expr 3 + 4", expect: /^7\nbash/m },
      { submit: "sleep 1.5; expr 7 + 7", expect: /^14\nbash/m },
      { submit: "expr 20 + 1", expect: /^21\nbash/m },
    ],
  },
  "ssh-keygen": {
    command: "sh -c 'ssh-keygen -t ed25519 -a 150; ssh-keygen -p -f key'",
    ready: "Enter file",
    steps: [
      { submit: "key", expect: "Enter passphrase" },
      { submit: "correct-horse", expect: "same passphrase again" },
      { submit: "correct-horse", expect: "Enter old passphrase" },
      { submit: "correct-horse", expect: "Enter new passphrase" },
    ],
  },
  plop: {
    command: "plop",
    files: {
      "plopfile.mjs": `export default (plop) => plop.setGenerator("component", {
        prompts: [
          { type: "input", name: "name", message: "Name", validate: async () => { ${SLEEP} return true; } },
          { type: "list", name: "kind", message: "Kind", choices: ["page", "widget"] },
          { type: "confirm", name: "isTested", message: "Add a test?" },
        ],
        actions: [],
      });`,
    },
    ready: "Name",
    steps: [
      { submit: "Cart", expect: "widget" },
      { press: ["Down"], expect: "❯ widget" },
      { press: ["Enter"], expect: "Add a test?" },
    ],
  },
} satisfies Record<string, Scenario>;
