import type { OperationName } from "../service/operations.ts";

/** An HTTP method and a path. */
export type Route = [method: "GET" | "POST" | "DELETE", path: string];

/**
 * The route of each operation. `id` goes in the path. The other fields are the JSON body of a
 * POST, or else the query. This module has no imports, so clients can load it.
 */
export const ROUTES: Record<OperationName, Route> = {
  run: ["POST", "/run"],
  start: ["POST", "/sessions"],
  launch: ["POST", "/sessions/:id/launch"],
  list: ["GET", "/sessions"],
  inspect: ["GET", "/sessions/:id"],
  stop: ["DELETE", "/sessions/:id"],
  status: ["GET", "/sessions/:id/status"],
  snapshot: ["GET", "/sessions/:id/snapshot"],
  diff: ["GET", "/sessions/:id/diff"],
  history: ["GET", "/sessions/:id/history"],
  input: ["POST", "/sessions/:id/input"],
  wait: ["POST", "/sessions/:id/wait"],
  waitAny: ["POST", "/wait"],
  read: ["POST", "/sessions/:id/read"],
  exec: ["POST", "/sessions/:id/exec"],
  result: ["POST", "/sessions/:id/result"],
  adopt: ["POST", "/sessions/:id/adopt"],
  commands: ["GET", "/sessions/:id/commands"],
  commandOutput: ["GET", "/sessions/:id/commandOutput"],
  resize: ["POST", "/sessions/:id/resize"],
  signal: ["POST", "/sessions/:id/signal"],
  send: ["POST", "/sessions/:id/send"],
  settle: ["POST", "/sessions/:id/settle"],
  waitFor: ["POST", "/sessions/:id/waitFor"],
  waitForChange: ["POST", "/sessions/:id/waitForChange"],
  openReader: ["POST", "/sessions/:id/readers"],
  find: ["POST", "/sessions/:id/find"],
  serialize: ["GET", "/sessions/:id/serialize"],
  exited: ["POST", "/sessions/:id/exited"],
  close: ["POST", "/sessions/:id/close"],
};

/** Lists every route. `start` also accepts its id in the path, so that a proxy can route by it. */
export function listRoutes(): [OperationName, Route][] {
  const routes = Object.entries(ROUTES) as [OperationName, Route][];
  return [...routes, ["start", ["POST", "/sessions/:id"]]];
}
