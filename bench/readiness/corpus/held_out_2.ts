// The second batch of programs that were chosen without knowledge of the decider.
import type { Scenario } from "../scenario.ts";
import { postgresServer } from "./held_out_1.ts";

/** Prints how often it has run, so that each run has a different result. */
export const WORK_SCRIPT = "sleep 1.5; printf x >>runs; echo run $(wc -c <runs)";

export const DEBIAN_PYTHON =
  "env PYTHONPATH=$PREFIX_DIRECTORY/debian/usr/lib/python3/dist-packages /usr/bin/python3";

export default {
  iex: {
    command: "iex",
    ready: /iex\(1\)>$/,
    steps: [
      { submit: "3 + 4", expect: /7\niex\(2\)>$/ },
      { submit: "Process.sleep(1500); 7 + 7", expect: /14\niex\(3\)>$/ },
      { submit: "[20,", expect: /\.\.\.\(3\)>$/ },
      { submit: "1] |> Enum.sum()", expect: /21\niex\(4\)>$/ },
    ],
  },
  elvish: {
    command: "elvish -norc -sock socket -db history",
    ready: /[>#❱] /,
    steps: [
      { submit: "+ 3 4", expect: /\(num 7\)\n.*[>#❱]/ },
      { submit: "sleep 1.5; + 7 7", expect: /\(num 14\)\n.*[>#❱]/ },
      { press: ["Ctrl+R"], expect: "HISTORY" },
    ],
  },
  ptpython: {
    command: `${DEBIAN_PYTHON} -m ptpython`,
    ready: ">>>",
    steps: [
      { submit: "3 + 4", expect: /^7\n+>>>/m },
      { submit: "import time; time.sleep(1.5); print(7 + 7)", expect: /^14\n+>>>/m },
      { press: ["F2"], expect: "Editing mode" },
    ],
  },
  lftp: {
    command: "lftp $HTTP_URL",
    ready: />$/,
    steps: [
      { submit: "cat /1500/Arrived", expect: /^Arrived[^]*>$/m },
      { submit: "sleep 1.5; !expr 7 + 7", expect: /14\nlftp.*>$/ },
    ],
  },
  gnuplot: {
    command: "gnuplot-nox",
    ready: /gnuplot>$/,
    steps: [
      { submit: "print 3 + 4", expect: /7\ngnuplot>$/ },
      { submit: "pause 1.5; print 7 + 7", expect: /14\ngnuplot>$/ },
      { submit: 'pause -1 "Continue"', expect: /\nContinue$/ },
      { press: ["Enter"], expect: /gnuplot>$/ },
    ],
  },
  rlwrap: {
    command: "rlwrap dash",
    ready: /[$#]$/,
    steps: [
      { submit: "expr 3 + 4", expect: /7\n[$#]$/ },
      { submit: "sleep 1.5; expr 7 + 7", expect: /14\n[$#]$/ },
      { press: ["Up"], expect: /sleep 1.5; expr 7 \+ 7$/ },
    ],
  },
  mosh: {
    command:
      `sh -c 'set -- $(mosh-server new -i 127.0.0.1 -- bash --norc 2>/dev/null | grep CONNECT)
      MOSH_KEY=$(echo $4 | tr -d "\\r") exec mosh-client 127.0.0.1 $3'`,
    env: { MOSH_SERVER_NETWORK_TMOUT: "20" },
    ready: /[$#]$/,
    steps: [
      { submit: "expr 3 + 4", expect: /7\n.*[$#]$/ },
      { submit: "sleep 1.5; expr 7 + 7", expect: /14\n.*[$#]$/ },
      { submit: "expr 20 + 1", expect: /21\n.*[$#]$/ },
    ],
  },
  entr: {
    command: "sh -c 'echo work.sh | entr sh work.sh'",
    files: { "work.sh": WORK_SCRIPT },
    ready: "run 1",
    steps: [{ press: ["Space"], expect: "run 2" }],
  },
  nodemon: {
    command: "nodemon --no-update-notifier work.mjs",
    files: {
      "work.mjs": `import fs from "node:fs";
        await new Promise((resolve) => setTimeout(resolve, 1500));
        fs.appendFileSync("runs", "x");
        console.log("run", fs.statSync("runs").size);`,
    },
    ready: /run 1\n.*clean exit/,
    steps: [{ submit: "rs", expect: /run 2\n.*clean exit/ }],
  },
  "openssl-client": {
    command: "openssl s_client -brief -unix socket",
    files: {
      "server.mjs": `import fs from "node:fs"; import tls from "node:tls";
        const key = fs.readFileSync("key.pem"), cert = fs.readFileSync("certificate.pem");
        const server = tls.createServer({ key, cert }, (socket) => {
          server.close();
          socket.on("data", (line) => {
            const [delay, text] = String(line).split(" ");
            setTimeout(() => socket.write(text.toUpperCase()), delay);
          });
        }).listen("socket");`,
    },
    setup:
      `openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -keyout key.pem -out certificate.pem
      setsid node server.mjs >server.log 2>&1 &
      timeout 10 sh -c 'until [ -S socket ]; do sleep 0.1; done'`,
    ready: "Negotiated TLS",
    steps: [{ submit: "0 one", expect: "ONE" }, { submit: "1500 two", expect: "TWO" }],
  },
  lynx: {
    command: "lynx -cfg=lynx.cfg -lss=lynx.lss index.html",
    files: { "lynx.cfg": "", "lynx.lss": "" },
    setup: `echo "<a href='$HTTP_URL/1500/Arrived'>Next page</a>" >index.html`,
    ready: /Next page[^]*H\)elp/,
    steps: [
      { press: ["Enter"], expect: /^ *Arrived/m },
      { press: ["Left"], expect: "Next page" },
      { type: "g", expect: "URL to open" },
    ],
  },
  vifm: {
    command: "vifm --no-configs project",
    files: { "project/a.txt": "first line", "project/b.txt": "" },
    ready: "b.txt",
    steps: [
      { type: "j", expect: "2/3" },
      { submit: ":!sleep 1.5; expr 4000 + 242 %m", expect: "4242" },
      { type: "q", expect: "b.txt" },
    ],
  },
  keytool: {
    command: "keytool -genkeypair -keyalg RSA -keystore store",
    ready: "Enter keystore password:",
    steps: [
      { submit: "correct-horse", expect: "Re-enter new password:" },
      { submit: "correct-horse", expect: /last name\?\n.*:$/ },
      { submit: "Ann", expect: /organizational unit\?\n.*:$/ },
    ],
  },
  pgcli: {
    command: `${DEBIAN_PYTHON} -m pgcli -h $HOME -U nobody postgres`,
    ...postgresServer,
    ready: "postgres>",
    steps: [
      { submit: "select 3 + 4;", expect: /\| 7 [^]*Time.*\n.*postgres>/ },
      { submit: "select 7 + 7 from pg_sleep(1.5);", expect: /\| 14 [^]*Time.*\n.*postgres>/ },
      { type: "sel", expect: /postgres> sel.*\n +SELECT/i },
    ],
  },
  fdisk: {
    command: "env PATH=$PATH:/sbin:$PREFIX_DIRECTORY/debian/sbin fdisk disk.img",
    setup: "truncate -s 20M disk.img",
    ready: /help\):$/,
    steps: [
      { submit: "n", expect: /Select \(default p\):$/ },
      { submit: "p", expect: /default 1\):$/ },
      { submit: "", expect: /default 2048\):$/ },
    ],
  },
} satisfies Record<string, Scenario>;
