// Renders terminal logs in an edge isolate. With no `host`, the API can start no program.
import { type Api, createApi } from "../../src/http/mod.ts"; // "@livepty/livepty/http"

let api: Api | undefined;

export default {
  fetch(request: Request, env: { LIVEPTY_TOKEN: string }): Response | Promise<Response> {
    // When you deploy it, add your host name as `allowedHosts`.
    api ??= createApi({ token: env.LIVEPTY_TOKEN });
    return api.fetch(request);
  },
};
