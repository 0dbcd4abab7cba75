import { listen } from "../../http/mod.ts";
import type { Api, Listener } from "../../http/types.ts";
import { getViewerUrl } from "../../http/urls.ts";
import { ServiceError } from "../../service/service_error.ts";

const { warn } = console;

/**
 * `listen`, without Deno's warning to programs that read `request.signal`, which is how the API
 * detects a disconnect. Only a flag disables the warning, and a package from JSR cannot set one.
 */
export function listenQuietly(...args: Parameters<typeof listen>): ReturnType<typeof listen> {
  console.warn = (...values) => {
    if (!String(values[0]).startsWith("Deno.serve: request.signal")) warn(...values);
  };
  return listen(...args);
}

/** The loopback ports on which browsers reach an API. Each opens on its first use. */
export class ViewerPorts implements AsyncDisposable {
  readonly #api: Api;
  readonly #token: string;
  readonly #listeners = new Map<number, Promise<Listener>>();

  constructor(api: Api, token: string) {
    this.#api = api;
    this.#token = token;
  }

  /** Returns the viewer's URL, with the session `id` selected. Port 0 means any free port. */
  async getUrl({ port = 0, id }: { port?: number; id?: string }): Promise<string> {
    if (!this.#listeners.has(port)) this.#listeners.set(port, listenQuietly(this.#api, { port }));
    try {
      return getViewerUrl((await this.#listeners.get(port)!).url, this.#token, id);
    } catch (error) {
      this.#listeners.delete(port);
      const message = `Cannot listen on port ${port}: ${(error as Error).message}`;
      throw new ServiceError("unavailable", message);
    }
  }

  /** Closes every port. */
  async [Symbol.asyncDispose](): Promise<void> {
    const listeners = [...this.#listeners.values()];
    await Promise.allSettled(listeners.map(async (listener) => (await listener).close()));
  }
}
