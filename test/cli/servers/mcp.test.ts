import assert from "node:assert/strict";
import { test } from "node:test";
import { connect } from "../../mcp/connect.ts";
import { waitUntil } from "../../support/wait_until.ts";
import { createSandbox } from "../sandbox.ts";

/** Calls the API as the viewer's page at this address does. */
async function asPage(address, path, body?) {
  const { origin, hash } = new URL(address);
  const token = new URLSearchParams(hash.slice(1)).get("token");
  const init = { headers: { authorization: `Bearer ${token}` }, body: JSON.stringify(body) };
  return await (await fetch(origin + path, { ...init, method: body ? "POST" : "GET" })).json();
}

test("a person can watch and drive the sessions of livepty mcp", async () => {
  await using mcp = await connect();
  await mcp.call("start", { id: "a", command: ["sh", "-c", "read x; echo got $x; cat"] });
  const address = await mcp.call("view", { id: "a" });
  assert.match(address, /^http:\/\/127\.0\.0\.1:\d+\/#token=.+&session=a$/);
  assert.equal(await mcp.call("view", { id: "a" }), address);
  assert.match(await (await fetch(address)).text(), /<html/);
  assert.equal((await asPage(address.replace(/#.*/, ""), "/sessions")).error.code, "unauthorized");
  assert.equal((await asPage(address, "/sessions")).sessions[0].id, "a");
  await asPage(address, "/sessions/a/send", { submit: "person" });
  assert.match(await mcp.call("wait", { id: "a" }), /got person/);
});

test("--port serves the viewer from the start, until the client goes", async () => {
  await using box = createSandbox();
  using mcp = box.start(["mcp", "--port", "0"]);
  const [address] = await waitUntil(() => /http\S+(?=\n)/.exec(mcp.output.stderr));
  assert.deepEqual(await asPage(address, "/sessions"), { sessions: [] });
  mcp.child.stdin.end();
  const { code, stdout } = await mcp.ended;
  assert.deepEqual([code, stdout], [0, ""]);
});
