// Each task acts only on what a reply has shown, and checks its outcome outside the terminal too.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setUpAgent, startMockModel } from "../../test/support/coding_agents.ts";
import { getProjectPath } from "../../test/support/runtime.ts";
import { startSshd } from "../../test/support/sshd.ts";
import { type Driver, SHELL } from "./driver.ts";

const lines = (pattern: string) => ({ pattern });
const screen = (pattern: string) => ({ pattern, isScreen: true });
const sh = (cwd: string, script: string) => execSync(script, { cwd, encoding: "utf8" });

/** Replaces each file atomically. After a truncation and a write, a watcher may build twice. */
function save(cwd: string, files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) {
    writeFileSync(join(cwd, ".saving"), text);
    renameSync(join(cwd, ".saving"), join(cwd, name));
  }
}

function gitInit(cwd: string): void {
  sh(cwd, "git init -qb main; git config user.name Test; git config user.email test@example.com");
}

export const TASKS: Record<string, (agent: Driver, cwd: string) => Promise<void>> = {
  async tsc(agent, cwd) {
    const compilerOptions = { noEmit: true, lib: ["es5"], types: [], skipLibCheck: true };
    save(cwd, { "tsconfig.json": JSON.stringify({ compilerOptions }) });
    save(cwd, { "a.ts": "let port: number = '80';\nlet host: string = 1;\n" });
    const built = lines("Found [0-9]+ errors?[.] Watching");
    assert.match(await agent.watch("w", ["tsc", "-w"], built), /TS2322[^]*Found 2 errors/);
    save(cwd, { "a.ts": "let port: number = 80;\nlet host: string = 1;\n" });
    assert.match(await agent.nextReport("w", built), /a\.ts:2[^]*Found 1 error/);
    save(cwd, { "a.ts": "let port: number = 80;\nlet host: string = 'a';\n" });
    assert.match(await agent.nextReport("w", built), /Found 0 errors/);
  },

  async vite(agent, cwd) {
    save(cwd, { "index.html": '<script type="module" src="/main.ts"></script>' });
    save(cwd, { "main.ts": "export const total = 1;\n" });
    const started = await agent.watch("v", ["vite", "--host", "127.0.0.1"], lines("Local:.*/"));
    const load = async () => {
      const response = await fetch(`${/http:\S+\//.exec(started)![0]}main.ts`);
      await response.text();
      return response.status;
    };
    assert.equal(await load(), 200);
    save(cwd, { "main.ts": "export const total = (1 + ;\n" });
    await agent.nextReport("v", lines("reload"));
    assert.equal(await load(), 500);
    assert.match(await agent.nextReport("v", lines("Plugin:")), /main\.ts:1/);
    save(cwd, { "main.ts": "export const total = 1 + 2;\n" });
    assert.match(await agent.nextReport("v", lines("reload")), /main\.ts/);
    assert.equal(await load(), 200);
  },

  async rebase(agent, cwd) {
    gitInit(cwd);
    sh(cwd, "for n in base add typo docs; do touch $n; git add $n; git commit -qm $n; done");
    await agent.shell();
    const list = await agent.exec("EDITOR='vim -u NONE' git rebase -i @~3", screen("pick"));
    assert.match(list, /pick \w+ (# )?typo/);
    const edits = [{ submit: ":2s/pick/fixup/" }, { submit: ":wq" }];
    assert.match(await agent.send(SHELL, edits, screen("Successfully")), /Successfully rebased/);
    assert.match(await agent.exec("git --no-pager log --format=%s"), /docs\s+add\s+base/);
    assert.equal(sh(cwd, "git log --format=%s"), "docs\nadd\nbase\n");
  },

  async patch(agent, cwd) {
    gitInit(cwd);
    sh(cwd, "seq 30 >n; git add n; git commit -qm n; sed -i '2s/.*/debug/;28s/.*/fix/' n");
    await agent.shell();
    assert.match(await agent.exec("git add -p", lines("1/2. Stage")), /\+debug/);
    assert.match(await agent.send(SHELL, [{ submit: "n" }], lines("2/2. Stage")), /\+fix/);
    await agent.send(SHELL, [{ submit: "y" }], lines("[$#] ?$"));
    assert.match(sh(cwd, "git diff --cached"), /^(?![^]*debug)[^]*\+fix/);
  },

  async gdb(agent, cwd) {
    const source = "int share(int total, int n) {\n  return *(int *)(long)n + total;\n}\n" +
      "int main(void) {\n  int users = 40 + 2;\n  return share(users, 0);\n}\n";
    save(cwd, { "a.c": source });
    sh(cwd, "cc -g a.c");
    await agent.start("g", ["gdb", "-q", "a.out"], lines("[(]gdb[)]"));
    const ask = (submit: string, pattern: string) => agent.send("g", [{ submit }], lines(pattern));
    assert.match(await ask("run", "return .*total"), /SIGSEGV/);
    assert.match(await ask("bt", "#1"), /in main/);
    assert.match(await ask("up", "return share"), /share\(users, 0\)/);
    assert.match(await ask("print users", "[$]1 ="), /\$1 = 42/);
  },

  async scaffolder(agent, cwd) {
    const command = ["node", getProjectPath("bench/agent/scaffolder.mjs")];
    assert.match(await agent.start("c", command, screen("name")), /Project name/);
    assert.match(await agent.send("c", [{ submit: "shop" }], screen("vue")), /svelte/);
    const choice = [{ keys: ["Down", "Down", "Enter"] }];
    assert.match(await agent.send("c", choice, screen("Yes")), /Initialise git/);
    assert.match(await agent.send("c", [{ keys: ["Enter"] }], screen("Created")), /Created shop/);
    const made = JSON.parse(readFileSync(join(cwd, "project.json"), "utf8"));
    assert.deepEqual(made, { name: "shop", framework: "svelte", git: true });
  },

  async ssh(agent, cwd) {
    await using sshd = await startSshd();
    const key = sshd.command[sshd.command.indexOf("-i") + 1];
    sh(cwd, `ssh-keygen -p -a 1 -N opensesame -f ${key}`);
    save(cwd, { ssh: `exec ${sshd.command.join(" ")} -t 'cd ${cwd}; exec bash --norc'` });
    save(cwd, { "app.log": "started\nERROR disk full\n" });
    await agent.shell();
    assert.match(await agent.exec("sh ssh", lines("passphrase")), /passphrase/);
    await agent.send(SHELL, [{ secret: "opensesame" }], lines("[$#] ?$"));
    await agent.adopt();
    assert.match(await agent.exec("grep ERROR app.log"), /disk full/);
    assert.match(await agent.exec("test -e lock"), /exit code 1/);
    assert.match(await agent.exec('echo "$SSH_TTY" >remote'), /exit code 0/);
    assert.match(readFileSync(join(cwd, "remote"), "utf8"), /^\/dev\//);
  },

  async three(agent, cwd) {
    const job = (id: string, seconds: number) => [
      "bash",
      "-c",
      `echo migrating; sleep ${seconds}; read -p 'Apply ${id}? ' a; echo $a >${id}; echo applied; cat`,
    ];
    await agent.startAll({ db: job("db", 1.5), api: job("api", 0.5), web: job("web", 1) });
    for (let waiting = ["db", "api", "web"]; waiting.length > 0;) {
      const { id, reply } = await agent.firstToAsk(waiting, lines("Apply"));
      assert.match(reply, new RegExp(`Apply ${id}`));
      assert.match(await agent.send(id, [{ submit: "y" }], lines("applied")), /applied/);
      waiting = waiting.filter((other) => other !== id);
    }
    assert.equal(sh(cwd, "cat db api web"), "y\ny\ny\n");
  },

  async tests(agent, cwd) {
    const cases = Array.from({ length: 60 }, (_, n) => `    def test_${n}(s): assert ${n} != 17\n`);
    save(cwd, { "test_a.py": `import unittest\nclass A(unittest.TestCase):\n${cases.join("")}` });
    await agent.shell();
    const failed = await agent.exec("python3 -m unittest -v");
    assert.match(failed, /test_17\) \.\.\. FAIL/);
    assert.match(failed, /exit code 1/);
    sh(cwd, "sed -i 's/17 != 17/True/' test_a.py");
    assert.match(await agent.exec("python3 -m unittest"), /exit code 0/);
  },

  async codex(agent, cwd) {
    using model = await startMockModel(1000);
    const { command } = setUpAgent("codex", model.url, cwd);
    await agent.start("a", command, { ...screen("mock default"), isEarly: true });
    for (const [prompt, sum] of [["add 20 22", 42], ["slowly add 1 6", 7]] as const) {
      const answer = `The sum is ${sum}`;
      const until = { ...screen(answer), needsPause: true };
      assert.match(await agent.send("a", [{ submit: prompt }], until), new RegExp(answer));
      assert.ok(model.prompts.includes(prompt));
    }
  },

  async choices(agent) {
    const styled = (pattern: string) => ({ ...screen(pattern), isStyled: true });
    const press = (key: string, pattern: string) =>
      agent.send("c", [{ keys: [key] }], styled(pattern));
    await agent.start(
      "c",
      ["node", getProjectPath("test/service/programs/choices.mjs")],
      styled("yes"),
    );
    // A reply that only says "unchanged" would leave the agent guessing.
    assert.match(await press("Right", "yes"), /yes/);
    assert.match(await press("Enter", "worker"), /worker/);
    assert.match(await agent.send("c", [{ keys: ["Down", "Space"] }], styled("worker")), /web/);
    const result = await agent.send("c", [{ keys: ["Enter"] }], screen("targets"));
    assert.match(result, /"deploy":true,"targets":\["web"\]/);
  },

  async restart(agent, cwd) {
    const server = ["sh", "server"];
    save(cwd, { server: "echo listening with $(cat config); sleep 600", config: "old" });
    assert.match(await agent.watch("s", server, lines("listening")), /with old/);
    save(cwd, { config: "new" });
    assert.match(await agent.restart("s", server, lines("listening")), /with new/);
  },

  async password(agent, cwd) {
    save(cwd, {
      build: "echo compiling; sleep 1; read -sp 'Password: ' p; echo ${#p} >out; echo installed",
    });
    await agent.shell();
    await agent.exec("bash build", lines("Password"));
    assert.match(
      await agent.send(SHELL, [{ secret: "opensesame" }], lines("installed")),
      /installed/,
    );
    assert.equal(readFileSync(join(cwd, "out"), "utf8"), "10\n");
  },
};
