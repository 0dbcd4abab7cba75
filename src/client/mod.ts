/**
 * Drives terminals on another machine, through the HTTP API. It needs only `fetch`, so it also runs
 * in a browser and on an edge isolate.
 *
 * @module
 */
export { LiveptyError } from "../base/livepty_error.ts";
export { SpawnError } from "../pty/launch/spawn_error.ts";
export {
  type ErrorDetails,
  ServiceError,
  type ServiceErrorCode,
} from "../service/service_error.ts";
export { SessionError } from "../session/session_error.ts";
export { connect } from "./connect.ts";
export type * from "./types.ts";
