/**
 * Terminals over HTTP. Nothing here needs FFI: programs are run by the `host` that you pass.
 *
 * @module
 */
export type { BeforeInput, InputRequest } from "../base/before_input.ts";
export type { ProcessHost, ServiceOptions } from "../service/types.ts";
export type {
  ClientMessage,
  ScreenDetails,
  ScreenLink,
  ScreenMessage,
  Scrolled,
  ServerMessage,
} from "./attach/protocol.ts";
export { createApi } from "./create_api.ts";
export { listen } from "./listen.ts";
export type * from "./types.ts";
