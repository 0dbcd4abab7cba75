import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { test } from "node:test";
import { spawn } from "../../../mod.ts";
import { getCurrentRelease, requirePrograms } from "../../support/programs.ts";
import { getProjectPath } from "../../support/runtime.ts";
import {
  getFixturePath,
  getSettledScreen,
  spawnBash,
  spawnSettled,
} from "../../support/sessions.ts";
import { SSHD, startSshd } from "../../support/sshd.ts";

const NODE = getCurrentRelease("node");
const ASK = `read -s -p 'Password: ' word; echo "length \${#word}"`;

test("a secret waits for its prompt, and is never displayed", async () => {
  await using bash = await spawnBash();
  await bash.submit(`sleep 0.1; ${ASK}`);
  assert.deepEqual(await bash.submitSecret("hunter2"), { evidence: "terminal" });
  assert.equal((await getSettledScreen(bash))[1], "Password: length 7");
});

test("a secret is not sent where it could be seen or run", async () => {
  const cases = [
    ["", /nothing asks/],
    ["read -p 'Password: ' word", /nothing asks|would echo/],
    [String.raw`printf '\e]7501;state=blocked:kind=auth\a'; read word`, /would echo/],
    ["stty -echo; sleep 100", /busy/],
  ];
  for (const [command, message] of cases) {
    await using bash = await spawnBash();
    await bash.submit(command);
    const timeout = command.includes("sleep") ? 50 : undefined;
    await assert.rejects(bash.submitSecret("hunter2", { timeout }), { code: "refused", message });
    await bash.settle({ timeout });
    assert.doesNotMatch(bash.history().lines.join(), /hunter2/);
  }
});

test(
  "a secret is not sent to a shell whose echo was left off",
  requirePrograms("dash"),
  async () => {
    await using dash = await spawnSettled(["dash"]);
    await dash.submit("stty -echo");
    await assert.rejects(dash.submitSecret("hunter2"), { code: "refused" });
    assert.equal((await dash.settle()).asks, undefined);
  },
);

test("a shell whose echo was left off gets no secret, whatever its prompt", async () => {
  for (const [PS1, line] of [["~/src> ", "PS1='~/b> '"], ["a ", "PS1='b ❯ '"], ["ready ", ":"]]) {
    await using dash = await spawnSettled(["dash"], { env: { PS1 } });
    await dash.submit(`${line}; stty -echo`);
    await assert.rejects(dash.submitSecret("hunter2"), { code: "refused" });
  }
});

test("a line editor that shows what is typed gets no secret, whatever its prompt", async () => {
  for (const secret of ["hunter2", "** hunter2", "Pa55", "密码"]) {
    await using bash = await spawnBash();
    await bash.submit(`read -ep 'Password: ' word; echo "length \${#word}"`);
    const error = { code: "refused", message: /shows what is typed/ };
    await assert.rejects(bash.submitSecret(secret), error);
    await bash.press("Enter");
    assert.deepEqual((await getSettledScreen(bash)).slice(1, 3), ["Password:", "length 0"]);
  }
});

test("a line editor that shows what is typed gets no character of the secret", async () => {
  await using bash = await spawnSettled(["bash", "-c", "read -ep 'Password: ' word; echo end"]);
  const output = new Response(bash.output()).text();
  await assert.rejects(bash.submitSecret("Hunter2"), { message: /shows what is typed/ });
  await bash.press("Enter");
  assert.match(await output, /^[^H]*end[^H]*$/);
});

test(
  "a wizard's password field takes a secret, and its text field does not",
  requirePrograms(NODE),
  async () => {
    await using wizard = await spawnSettled([NODE, getFixturePath("clack_login.mjs")]);
    await assert.rejects(wizard.submitSecret("hunter2"), { message: /shows what is typed/ });
    await wizard.submit("hint");
    assert.deepEqual(await wizard.submitSecret("hunter2"), { evidence: "prompt" });
    await wizard.waitFor("tnih 2retnuh");
  },
);

test(
  "a prompt without Backspace support receives the secret and nothing else",
  requirePrograms(NODE),
  async () => {
    await using script = await spawnSettled([
      NODE,
      "-e",
      `let word = "";
    process.stdout.write("Password: ");
    process.stdin.setRawMode(true).on("data", (keys) => {
      if ((word += keys).endsWith("\\r")) console.log(JSON.stringify([...word].reverse().join("")));
    });`,
    ]);
    await script.submitSecret("hunter2");
    await script.waitFor(String.raw`"\r2retnuh"`);
  },
);

test("a prompt that masks what is typed gets the whole secret", async () => {
  const ask = `printf 'Password: '; while read -sn1 c; [ "$c" ]; do w+=$c; printf '*'; done`;
  await using bash = await spawnSettled(["bash", "-c", `stty raw -echo; ${ask}; echo " $w" | rev`]);
  assert.deepEqual(await bash.submitSecret("*Pw2"), { evidence: "prompt" });
  await bash.waitFor("****2wP*");
});

test("a secret with a line break is rejected without being shown", async () => {
  await using cat = await spawn(["cat"]);
  await assert.rejects(
    cat.submitSecret("hunter2\nls"),
    (error) => error instanceof TypeError && !error.message.includes("hunter2"),
  );
});

test("in raw mode, a report from the program is the evidence", async () => {
  const report = String.raw`printf '\e]7501;state=blocked:kind=auth\a'`;
  await using raw = await spawn(["bash", "-c", `stty raw -echo; ${report}; head -c 8 | wc -c`]);
  assert.deepEqual(await raw.submitSecret("hunter2"), { evidence: "status" });
  await raw.waitFor("8");
});

test(
  "behind ssh the prompt is the evidence, but not a shell's prompt",
  requirePrograms("ssh", SSHD),
  async () => {
    await using sshd = await startSshd();
    await using ssh = await spawnSettled([...sshd.command, "-t", "HISTFILE= bash --norc"]);
    await assert.rejects(ssh.submitSecret("hunter2"), { code: "refused" });
    await ssh.submit("read -p 'Password: ' word");
    await assert.rejects(ssh.submitSecret("hunter2"), { message: /shows what is typed/ });
    await ssh.press("Enter");
    await ssh.settle();
    await ssh.submit(ASK.replace("Password:", "[sudo] Passwort für al:"));
    assert.deepEqual(await ssh.submitSecret("hunter2"), { evidence: "prompt" });
    await ssh.waitFor("length 7");
    assert.doesNotMatch(ssh.history().lines.join(), /hunter2/);
  },
);

test("a masked field accepts a secret", requirePrograms("node", "whiptail"), async () => {
  const ask = (message) =>
    `const { value } = await require("prompts")({ type: "password", name: "value", message: "${message}" });
    console.log("length", value.length);`;
  const commands = [
    ...["API key", "One-time code", `Password for ${"a long name ".repeat(8)}`]
      .map((label) => ["node", "-e", `(async () => { ${ask(label)} })()`]),
    [
      "sh",
      "-c",
      `word=$(whiptail --passwordbox Password 8 40 3>&1 1>&2 2>&3); echo length \${#word}`,
    ],
  ];
  for (const command of commands) {
    await using form = await spawn(command, { cwd: getProjectPath("") });
    assert.deepEqual(await form.submitSecret("hunter2"), { evidence: "prompt" }, command[2]);
    await form.waitFor("length 7");
  }
});

test("force accepts any label, but not an echo", requirePrograms("node"), async () => {
  const ask = (
    type,
  ) => [
    "node",
    "-e",
    `require("prompts")({ type: "${type}", name: "a", message: "Word" })
    .then(({ a }) => console.log("length", a.length))`,
  ];
  await using masked = await spawn(ask("password"), { cwd: getProjectPath("") });
  await assert.rejects(masked.submitSecret("hunter2"), { message: /nothing asks/ });
  assert.deepEqual(await masked.submitSecret("hunter2", { force: true }), { evidence: "prompt" });
  await masked.waitFor("length 7");

  const refusals = [[ask("text"), /shows what/], [["cat"], /would echo/], [
    ["dash"],
    /nothing asks/,
  ]];
  for (const [command, message] of refusals) {
    await using session = await spawn(command, { cwd: getProjectPath("") });
    await assert.rejects(session.submitSecret("hunter2", { force: true }), { message });
  }
  await assert.rejects(masked.submitSecret("a", { force: 1 }), /^TypeError: force/);
});

test(
  "no character of a secret is displayed by a prompt that echoes",
  requirePrograms("node"),
  async () => {
    const scripts = [
      `readline.createInterface(process.stdin, process.stdout).question("Password: ", () => {})`,
      `process.stdout.write("Password: "); process.stdin.setRawMode(true).pipe(process.stdout)`,
    ];
    for (const script of scripts) {
      let output = "";
      const observer = { onStdoutBytes: (bytes) => void (output += Buffer.from(bytes)) };
      await using session = await spawn(["node", "-e", script], { observer });
      await assert.rejects(session.submitSecret("QWXYZ"), { message: /shows what is typed/ });
      await session.close();
      assert.doesNotMatch(output + session.history().lines.join(), /[QWXYZ]/);
    }
  },
);
