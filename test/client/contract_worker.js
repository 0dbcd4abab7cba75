// Runs one case of the contract from an edge isolate.
import * as client from "../../src/client/mod.ts";
import { CONTRACT } from "./contract.ts";

export default {
  async fetch(request, { LIVEPTY_TOKEN: token }) {
    if (request.method === "GET") return new Response();
    const { name, url } = await request.json();
    const outcome = CONTRACT[name]({ ...client, ...client.connect({ url, token }) });
    return new Response(await outcome.then(() => "ok", (error) => error.stack));
  },
};
