import assert from "node:assert/strict";
import process from "node:process";
import { test } from "node:test";
import * as fc from "fast-check";
import { localHost } from "../../mod.ts";
import { createApi } from "../../src/http/mod.ts";
import { listRoutes } from "../../src/http/routes.ts";
import { operations } from "../../src/service/operations.ts";
import { TOKEN } from "../support/api_server.ts";

const numRuns = Number(process.env.LIVEPTY_FUZZ_RUNS ?? 500);

/** Whatever a request says, only `cat` and `true` are ever started, and no signal is sent. */
const host = {
  run: (_, { size, input, output }) => localHost.run(["true"], { size, input, output }),
  spawn: async (_, { size }) => {
    const command = ["sh", "-c", "stty -isig -icanon -ixon; echo ready; exec cat"];
    const session = await localHost.spawn(command, { size });
    await session.waitFor("ready");
    return Object.assign(session, { kill() {} });
  },
  openShell: () => Promise.reject(Object.assign(new Error("No shells."), { code: "forbidden" })),
};

const text = fc.string({ unit: "binary", maxLength: 20 });
const number = fc.oneof(fc.nat(30), fc.constantFrom(-1, 0.5, 1001, 2 ** 53, 1e308));
const pair = (a, b) => fc.record({ [a]: number, [b]: number });
const likely = fc.oneof(
  text,
  number,
  fc.boolean(),
  fc.constantFrom("Enter", "Ctrl+", "svg", "json", "tail", "SIGINT", "__proto__"),
  fc.array(fc.oneof(text, fc.constantFrom("Up", "Ctrl+A")), { maxLength: 3 }),
  pair("rows", "cols"),
  pair("row", "col"),
  fc.record({ direction: fc.constant("up"), count: number }),
  fc.array(fc.dictionary(fc.constantFrom("text", "paste", "keys", "wait"), text, { maxKeys: 2 })),
  fc.jsonValue({ maxDepth: 2 }),
);

/** Mostly the operation's own fields, so that many requests get past the schema. */
const requests = fc.constantFrom(...listRoutes()).chain(([name, route]) => {
  const { shape } = operations[name].input;
  const names = Object.keys(shape).filter((field) => !["id", "timeout", "quiet"].includes(field));
  const fields = fc.dictionary(fc.constantFrom(...names, ...names, "__proto__"), likely, {
    maxKeys: 2,
  })
    .map((fields) => "timeout" in shape ? { ...fields, timeout: 1 } : fields);
  return fc.record({
    route: fc.constant(route),
    fields,
    damage: fc.option(fc.tuple(fc.nat(60), fc.nat(255)), { freq: 2 }),
  });
});

function toRequest({ route: [method, path], fields, damage }) {
  const url = `http://localhost${path.replace(":id", "a")}`;
  const init = { method, headers: { authorization: `Bearer ${TOKEN}` } };
  if (method !== "POST") {
    const query = Object.entries(fields).map(([name, value]) => [
      name,
      typeof value === "string" ? value : JSON.stringify(value),
    ]);
    return new Request(`${url}?${new URLSearchParams(query)}`, init);
  }
  const body = new TextEncoder().encode(JSON.stringify(fields));
  // The timeout comes last and is spared, or a request might wait for long.
  if (damage && damage[0] < body.length - 13) body[damage[0]] = damage[1];
  return new Request(url, { ...init, body });
}

test("any body or query gets a success or a 4xx in the error's form", async () => {
  const api = createApi({ token: TOKEN, host, maxSessions: 8 });
  const start = { route: ["POST", "/sessions/:id"], fields: { command: ["cat"] } };
  const statuses = new Set();
  try {
    await fc.assert(
      fc.property(requests, async (request) => {
        await api.fetch(toRequest(start));
        const response = await api.fetch(toRequest(request));
        statuses.add(response.status);
        if (response.ok) return;
        const { error } = await response.json();
        assert.ok(response.status < 500, error.message);
        assert.match(error.code, /^[a-z_]+$/);
        assert.doesNotMatch(error.message, /Cannot read|is not a function|is not an object/);
      }),
      { seed: 4, numRuns },
    );
  } finally {
    await api.close();
  }
  assert.ok(statuses.has(200) && statuses.has(400) && statuses.has(409));
});

test("/render answers any bytes with a document or a 400", async () => {
  const api = createApi({ token: TOKEN });
  const pieces = fc.constantFrom(
    "\x1b[",
    "\x1b]",
    "999999999",
    ";",
    "b",
    "L",
    "m",
    "\n",
    '{"version":2',
  );
  const body = fc.array(fc.oneof(pieces, text, fc.uint8Array()), { maxLength: 30 });
  const format = fc.constantFrom("text", "json", "ansi", "html", "svg");
  await fc.assert(
    fc.property(body, format, fc.boolean(), async (parts, format, screen) => {
      const response = await api.fetch(
        new Request(`http://localhost/render?format=${format}&screen=${screen}`, {
          method: "POST",
          headers: { authorization: `Bearer ${TOKEN}` },
          body: new Blob(parts),
        }),
      );
      assert.ok([200, 400].includes(response.status));
      if (format === "json") await response.json();
    }),
    { seed: 4, numRuns: Math.ceil(numRuns / 5) },
  );
});
