// A worker whose Durable Object exposes a screen, which `POST /feed` writes to.
import { createApi } from "../../../src/http/mod.ts";
import { LiveTerminal } from "../../../src/terminal/live_terminal.ts";

export class Screen {
  #terminal = new LiveTerminal();
  #api;

  constructor(_state, env) {
    this.#api = createApi({ token: env.LIVEPTY_TOKEN });
    this.#api.expose("a", this.#terminal);
  }

  async fetch(request) {
    if (!request.url.endsWith("/feed")) return this.#api.fetch(request);
    this.#terminal.feed(await request.text());
    return new Response();
  }
}

export default { fetch: (request, env) => env.SCREEN.getByName("a").fetch(request) };
