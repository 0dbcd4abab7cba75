/**
 * A page that lists an API's sessions and shows each one live.
 *
 * @module
 */
import type { StaticFiles } from "../http/types.ts";
import { assets } from "./assets.generated.ts";

/**
 * The viewer's files, xterm.js among them. Pass them to `createApi`, then open `/#token=<token>`.
 *
 * @example
 * ```ts
 * import { createApi } from "@livepty/livepty/http";
 * import { viewer } from "@livepty/livepty/viewer";
 *
 * const api = createApi({ token: crypto.randomUUID(), viewer });
 * ```
 */
export const viewer: StaticFiles = assets;
