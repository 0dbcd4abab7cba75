// Serves the API and a bare hono route. It prints both URLs, and exits when stdin closes.
import process from "node:process";
import { Hono } from "hono";
import { localHost } from "../../mod.ts";
import { createApi, listen } from "../../src/http/mod.ts";

const api = createApi({ token: process.argv[2], host: localHost });

let body = {};
const app = new Hono()
  .put("/", async (c) => c.json(body = await c.req.json()))
  .get("/sessions/:id/snapshot", (c) => c.json(body));

const ours = await listen(api);
const bare = await listen({ ...api, fetch: app.fetch });
console.log(JSON.stringify({ ours: ours.url, bare: bare.url }));
process.stdin.resume().on("end", () => api.close().then(() => process.exit()));
