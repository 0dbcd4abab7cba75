import assert from "node:assert/strict";
import process from "node:process";
import { test } from "node:test";
import { localHost } from "../../mod.ts";
import { READ_TOKEN, startApiServer, TOKEN } from "../support/api_server.ts";
import { requirePrograms } from "../support/programs.ts";

const variables = {
  LIVEPTY_TOKEN: "other",
  T_COPY: TOKEN,
  T_INSIDE: `a:${READ_TOKEN}`,
  T_KEPT: "1",
};
const listing = "env | grep -E '^(T_|LIVEPTY_TOKEN)'";

test("no child gets a variable that contains a token", requirePrograms("bash"), async () => {
  await using server = await startApiServer({ host: localHost });
  Object.assign(process.env, variables);
  try {
    const launch = { command: ["sh", "-c", listing], env: { T_GIVEN: TOKEN } };
    assert.equal((await server.post("/run", launch)).body.stdout, "T_KEPT=1\r\n");
    await server.post("/sessions/program", launch);
    assert.deepEqual((await server.post("/sessions/program/wait")).body.update.lines, ["T_KEPT=1"]);
    await server.post("/sessions/shell", { shell: "bash" });
    const { output } = (await server.post("/sessions/shell/exec", { command: listing })).body;
    assert.equal(output.trim(), "T_KEPT=1");
  } finally {
    for (const name in variables) delete process.env[name];
  }
});

test("clearEnv gives a session only the caller's variables", async () => {
  await using server = await startApiServer({ host: localHost });
  const env = { LIVEPTY_TOKEN: "other", MINE: "1" };
  await server.post("/sessions/a", { command: ["/usr/bin/env"], clearEnv: true, env });
  const { lines } = (await server.post("/sessions/a/wait")).body.update;
  assert.deepEqual(lines.filter((line) => !/^(COLOR)?TERM=/.test(line)), ["MINE=1"]);
});

test("a short token does not remove variables that merely contain its letters", async () => {
  await using server = await startApiServer({ host: localHost, token: "bin" });
  const launch = { command: ["sh", "-c", listing], env: { T_PATH: "/bin", T_AUTH: "Bearer bin" } };
  assert.equal(
    (await server.post("/run", launch, { token: "bin" })).body.stdout,
    "T_PATH=/bin\r\n",
  );
});
