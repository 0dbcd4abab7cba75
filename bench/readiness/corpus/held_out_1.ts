// The first batch of programs that were chosen without knowledge of the decider.
import type { Scenario } from "../scenario.ts";

/** Runs PostgreSQL on a socket in the home directory. */
export const postgresServer = {
  // The server refuses to run as root.
  setup: `[ $(id -u) = 0 ] && chmod 777 . &&
        run="setpriv --reuid=nobody --regid=nogroup --clear-groups"
      bin=$(pg_config --bindir)
      $run $bin/initdb --no-sync -U nobody data
      $run $bin/pg_ctl -w -D data -l server.log -o "-h '' -k $HOME" start`,
  teardown: "kill -QUIT $(head -1 data/postmaster.pid)",
};

export default {
  psql: {
    command: "psql -X -At -h $HOME -U nobody postgres",
    ...postgresServer,
    ready: /postgres=#$/,
    steps: [
      { submit: "select 3 + 4", expect: /postgres-#$/ },
      { submit: ";", expect: /^7\npostgres=#$/m },
      {
        submit: "select 7 + 7 from pg_sleep(1.5);",
        expect: /^14\npostgres=#$/m,
      },
      { submit: "\\password", expect: "Enter new password" },
    ],
  },
  "redis-cli": {
    command: "redis-cli -s redis.sock",
    setup: `setsid redis-server --port 0 --unixsocket redis.sock --save '' >server.log 2>&1 &
      timeout 10 sh -c 'until [ -S redis.sock ]; do sleep 0.1; done'`,
    teardown: "redis-cli -s redis.sock shutdown nosave",
    ready: /sock>$/,
    steps: [
      { submit: "incrby count 7", expect: /\(integer\) 7\n.*sock>$/ },
      { submit: "blpop queue 1.5", expect: /\(nil\)\n(.*\n)?.*sock>$/ },
      { submit: "incrby count 7", expect: /\(integer\) 14\n.*sock>$/ },
    ],
  },
  jdb: {
    command: "jdb Program",
    files: {
      "Program.java": `public class Program {
        static int getAnswer() { return 42; }
        public static void main(String[] args) throws Exception { Thread.sleep(1500); getAnswer(); }
      }`,
    },
    setup: "javac -g Program.java",
    ready: />$/,
    steps: [
      { submit: "stop in Program.getAnswer", expect: /is loaded.\n>$/ },
      { submit: "run", expect: /Breakpoint hit[^]*main\[1\]$/ },
      { submit: "print 40 + 9", expect: /= 49\nmain\[1\]$/ },
    ],
  },
  "node-inspect": {
    command: "node inspect --port=0 program.js",
    files: {
      "program.js":
        "const count = 6;\nsetTimeout(() => {\n  debugger;\n  console.log(count);\n}, 1500);\n",
    },
    ready: /Break on start[^]*debug>$/,
    steps: [
      { submit: "next", expect: /> 2 setTimeout[^]*debug>$/ },
      { submit: "cont", expect: /> 3 +debugger[^]*debug>$/ },
      { submit: "exec count * 7", expect: /42\ndebug>$/ },
    ],
  },
  rdbg: {
    command: "rdbg program.rb",
    files: { "program.rb": "count = 6\nsleep 1.5\nputs count\n" },
    ready: /\(rdbg\)$/,
    steps: [
      { submit: "break 3", expect: /BP - Line[^]*\(rdbg\)$/ },
      { submit: "continue", expect: /Stop by[^]*\(rdbg\)$/ },
      { submit: "p count * 7", expect: /=> 42\n\(rdbg\)$/ },
    ],
  },
  erl: {
    command: "erl",
    ready: /1>$/,
    steps: [
      { submit: "3 + 4.", expect: /7\n2>$/ },
      { submit: "timer:sleep(1500), 7 + 7.", expect: /14\n3>$/ },
      { submit: 'io:get_line("Name: ").', expect: /\nName:$/ },
      { submit: "Ann", expect: /4>$/ },
    ],
  },
  php: {
    command: "php -a",
    ready: /php >$/,
    steps: [
      { submit: "echo 3 + 4;", expect: /7\nphp >$/ },
      { submit: "usleep(1500000); echo 7 + 7;", expect: /14\nphp >$/ },
      {
        submit: "echo file_get_contents(getenv('HTTP_URL') . '/1500/20') + 1;",
        expect: /21\nphp >$/,
      },
    ],
  },
  cookiecutter: {
    command: "cookiecutter template",
    files: {
      "template/cookiecutter.json": '{ "name": "demo", "license": ["MIT", "ISC"], "docs": true }',
      "template/hooks/pre_prompt.sh": "#!/bin/sh\nsleep 1.5\n",
      "template/{{cookiecutter.name}}/README": "",
    },
    ready: "name (demo):",
    steps: [
      { submit: "shop", expect: "Choose from" },
      { submit: "9", expect: /available options\n[^]*\(1\):$/ },
      { submit: "2", expect: "docs [y/n]" },
    ],
  },
  watchexec: {
    command: "watchexec --interactive --watch work.sh --shell sh sh work.sh",
    files: { "work.sh": "sleep 1.5; printf x >>runs; echo run $(wc -c <runs)" },
    ready: "run 1",
    steps: [{ type: "r", expect: "run 2" }, { type: "p", expect: /paused/i }],
  },
  jest: {
    command: "jest --watchAll --no-watchman",
    files: {
      "package.json": '{ "jest": { "cacheDirectory": "node_modules/cache" } }',
      "slow.test.js": `const fs = require("node:fs");
        test("slow", async () => {
          await new Promise((resolve) => setTimeout(resolve, 1500));
          fs.appendFileSync("runs", "x");
          process.stdout.write("run " + fs.statSync("runs").size + "\\n");
        });`,
    },
    ready: "Watch Usage",
    steps: [
      { press: ["Enter"], expect: /run 2[^]*Watch Usage/ },
      { type: "t", expect: "pattern ›" },
      { submit: "slow", expect: /run 3[^]*Watch Usage/ },
    ],
  },
  lf: {
    teardown: "lf -remote 'quit!'",
    command: "lf project",
    files: { "project/a.txt": "first line", "project/directory/inner.txt": "" },
    ready: "inner.txt",
    steps: [
      { type: "j", expect: "first line" },
      { submit: "%sleep 1.5; expr 4000 + 242", expect: "4242" },
      { submit: "!sleep 1.5", expect: "Press any key" },
      { press: ["Space"], expect: "a.txt" },
    ],
  },
  telnet: {
    command: "inetutils-telnet 127.0.0.1 $TCP_PORT",
    ready: "Escape character",
    steps: [
      { submit: "0 one", expect: "ONE" },
      { submit: "1500 two", expect: "TWO" },
      { press: ["Ctrl+]"], expect: /telnet>$/ },
    ],
  },
  dtach: {
    command: "dtach -c socket sh -c 'echo $$ >pid; exec bash --norc'",
    env: { PS1: "$ " },
    teardown: "kill -HUP $(cat pid)",
    ready: /[$#]$/,
    steps: [
      { submit: "expr 3 + 4", expect: /7\n.*[$#]$/ },
      { submit: "sleep 1.5; expr 7 + 7", expect: /14\n.*[$#]$/ },
      { submit: "python3 -q", expect: />>>$/ },
    ],
  },
  w3m: {
    command: "w3m index.html",
    setup: `echo "<a href='$HTTP_URL/1500/Arrived'>Next page</a>" >index.html`,
    ready: "Next page",
    steps: [
      { press: ["Enter"], expect: /^Arrived/ },
      { type: "B", expect: "Next page" },
      { type: "U", expect: "Goto URL" },
    ],
  },
  "npm-init": {
    command: "npm init",
    env: { npm_config_update_notifier: "false" },
    ready: "package name:",
    steps: [
      { submit: "demo", expect: "version:" },
      { submit: "invalid", expect: /Invalid version[^]*version: \(1.0.0\)$/ },
      { submit: "", expect: "description:" },
      { submit: "A demo", expect: "entry point:" },
    ],
  },
} satisfies Record<string, Scenario>;
