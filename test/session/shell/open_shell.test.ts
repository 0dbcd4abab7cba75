import assert from "node:assert/strict";
import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import process from "node:process";
import { test } from "node:test";
import { openShell } from "../../../mod.ts";
import { findProgram, requirePrograms } from "../../support/programs.ts";
import {
  assertPrints,
  getOutcome,
  getShellFamily,
  getShellPath,
  openShellIn,
  SHELLS,
  writeRc,
} from "../../support/shells.ts";
import { createTempDirectory } from "../../support/temp_directory.ts";
import { waitUntil } from "../../support/wait_until.ts";

test("a shell that is unknown, missing or ends at once is reported", async () => {
  await assert.rejects(openShell({ shell: "tcsh" }), /^TypeError: shell must be.*"tcsh"/);
  await assert.rejects(openShell({ shell: "/nowhere/bash" }), { name: "SpawnError" });
  using home = createTempDirectory();
  const broken = openShellIn(home.path, "bash", "echo broken; exit 1");
  await assert.rejects(broken, /ended.*startupFiles: false.*broken/s);
});

test("an unknown option is rejected", async () => {
  await assert.rejects(openShell({ startupFile: false }), /"startupFile".*"startupFiles"/);
  await assert.rejects(openShell({ startupFiles: "no" }), /^TypeError: startupFiles must/);
  await assert.rejects(openShell({ login: 1 }), /^TypeError: login must/);
  using home = createTempDirectory();
  await using shell = await openShellIn(home.path, "bash");
  for (
    const call of [(o) => shell.exec("true", o), (o) => shell.result(o), (o) => shell.adopt(o)]
  ) {
    await assert.rejects(call({ timeOut: 1 }), /^TypeError: .*"timeOut".*"timeout"/);
  }
});

test("where bash is too old or missing, the default is zsh", requirePrograms("zsh"), async () => {
  using home = createTempDirectory();
  const file = join(home.path, "old");
  writeFileSync(file, "BASH_VERSION='3.2.57(1)-release'");
  symlinkSync(findProgram("zsh"), join(home.path, "zsh"));
  const old = { BASH_ENV: file, SHELL: "/bin/bash" };
  for (const env of [old, { PATH: home.path, SHELL: undefined }]) {
    await using shell = await openShellIn(home.path, "zsh", "", { shell: undefined, env });
    await assertPrints(shell, "echo $ZSH_NAME", "zsh");
  }
  await assert.rejects(openShellIn(home.path, "bash", "", { env: old }), {
    code: "unsupported",
    message: /needs bash 4\.4 or later, and this is 3\.2/,
  });
});

for (const shell of SHELLS) {
  test(`${shell}: startup files can be skipped`, requirePrograms(getShellPath(shell)), async () => {
    using home = createTempDirectory();
    await using session = await openShellIn(home.path, shell, "touch ran; exit", {
      startupFiles: false,
    });
    await assertPrints(session, "ls\nprintf %s 'a\tb' | tr '\\t' T", "aTb");
    assert.match((await session.exec("echo )")).output, /^(bash|zsh|fish): /);
  });

  test(`a startup file may start ${shell}`, requirePrograms(getShellPath(shell)), async () => {
    for (const verb of ["exec", "command"]) {
      using home = createTempDirectory();
      writeRc(home.path, shell, "");
      const rc = `[ -n "$INNER" ] || INNER=1 ${verb} ${getShellPath(shell)}`;
      await using session = await openShellIn(home.path, "bash", rc);
      const { exitCode, output, cwd } = await session.exec("cd /; echo $INNER; false");
      assert.deepEqual([exitCode, output, cwd], [1, "1", "/"]);
    }
  });
}

test("a startup file may ask a question", async () => {
  using home = createTempDirectory();
  await using shell = await openShellIn(home.path, "bash", "read -ep 'Update? [Y/n] ' answer");
  await shell.submit("n");
  assert.deepEqual(getOutcome(await shell.result()), ["done", 0, ""]);
  await assertPrints(shell, "echo $answer", "n");
});

test(
  "startup files that leave no way to run commands are reported",
  requirePrograms("vim"),
  async () => {
    for (const rc of ["exec vim -u NONE -i NONE", "readonly PS0", "exec python3 -q"]) {
      using home = createTempDirectory();
      await assert.rejects(openShellIn(home.path, "bash", rc), /startupFiles: false/, rc);
    }
  },
);

test("an abort while zsh starts leaves no directory", requirePrograms("zsh"), async () => {
  using home = createTempDirectory();
  writeFileSync(join(home.path, ".zshenv"), "touch ~/up; sleep 500");
  const listDirectories = () =>
    readdirSync(tmpdir()).filter((name) => name.startsWith("livepty-zsh-"));
  const before = listDirectories();
  const abort = new AbortController();
  const opening = openShellIn(home.path, "zsh", "", { signal: abort.signal });
  await waitUntil(() => readdirSync(home.path).includes("up"));
  const own = listDirectories().filter((name) => !before.includes(name));
  abort.abort();
  await assert.rejects(opening, { name: "AbortError" });
  assert.ok(own.length > 0);
  await waitUntil(() => !listDirectories().some((name) => own.includes(name)));
});

const PROFILES = {
  bash: [".bash_profile", "PROFILE=read"],
  zsh: [".zprofile", "PROFILE=read"],
  fish: [".config/fish/conf.d/profile.fish", "status is-login; and set -g PROFILE read"],
};
for (const shell of SHELLS) {
  test(
    `${shell}: only a login shell reads its profile`,
    requirePrograms(getShellPath(shell)),
    async () => {
      using home = createTempDirectory();
      const [file, script] = PROFILES[getShellFamily(shell)];
      mkdirSync(dirname(join(home.path, file)), { recursive: true });
      writeFileSync(join(home.path, file), script);
      for (
        const [options, expected] of [
          [{ login: true }, "read"],
          [{ login: false }, ""],
          [{}, process.platform === "darwin" ? "read" : ""],
          [{ login: true, startupFiles: false }, ""],
        ]
      ) {
        await using session = await openShellIn(home.path, shell, "", {
          ...options,
          env: { ENV: "a b" },
        });
        await assertPrints(session, 'echo "$PROFILE,$ENV"', `${expected},a b`);
      }
    },
  );
}
