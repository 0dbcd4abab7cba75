import assert from "node:assert/strict";
import { test } from "node:test";
import { waitUntil } from "../../support/wait_until.ts";
import { createSandbox, isRunning } from "../sandbox.ts";

async function post(url, token, body, headers = {}) {
  const init = { method: "POST", body: JSON.stringify(body) };
  headers.authorization = `Bearer ${token}`;
  return await (await fetch(url, { ...init, headers })).json();
}

for (const signal of ["SIGINT", "SIGTERM"]) {
  test(`serve generates a token, and ${signal} closes every child`, async () => {
    await using box = createSandbox({ env: { LIVEPTY_TOKEN: "" } });
    using server = box.start(["serve", "--port", "0"]);
    const [, url, token] = await waitUntil(() =>
      /^Listening on (http:\/\/127\.0\.0\.1:\d+)\nToken: (.{32,})\nViewer: \1\/#token=\2\n$/
        .exec(server.output.stdout)
    );
    assert.match(await (await fetch(url)).text(), /<html/);
    const command = ["sh", "-c", "trap '' HUP; sleep 100"];
    assert.equal((await post(`${url}/sessions`, "wrong", { command })).error.code, "unauthorized");
    const { pid } = await post(`${url}/sessions`, token, { command });
    assert.equal(await isRunning(pid), true);
    server.signal(signal);
    const { code, stderr } = await server.ended;
    assert.deepEqual([code, stderr, await isRunning(pid)], [0, "", false]);
  });
}

test("the user's token is neither printed nor inherited, and origins are checked", async () => {
  const token = "a-token-of-my-own";
  await using box = createSandbox({ env: { LIVEPTY_TOKEN: token } });
  using server = box.start(["serve", "--port", "0", "--json", "--allow-origin", "https://a.test"]);
  await waitUntil(() => server.output.stdout.endsWith("\n"));
  const { url } = JSON.parse(server.output.stdout);
  const env = (origin) => post(`${url}/run`, token, { command: ["env"] }, { origin });
  const { stdout } = await env("https://a.test");
  assert.match(stdout, /^PATH=/m);
  assert.equal((stdout + server.output.stdout).includes(token), false);
  assert.equal((await env("https://b.test")).error.code, "forbidden");

  const second = await box.livepty(["serve", "--port", new URL(url).port]);
  assert.equal(second.code, 1);
  assert.match(second.stderr, /^livepty: Cannot listen .* in use.*\n$/);
});
