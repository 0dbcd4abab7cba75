import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import process from "node:process";
import { localHost } from "../../../mod.ts";
import { createApiForService } from "../../http/create_api.ts";
import { listen } from "../../http/mod.ts";
import { Service } from "../../service/service.ts";
import { viewer } from "../../viewer/mod.ts";
import { print } from "../io/print.ts";
import { onTerminationSignal } from "../io/signals.ts";
import { ViewerPorts } from "../servers/viewer_ports.ts";
import { VERSION } from "../../base/version.ts";
import {
  createAccessError,
  CURRENT_LINK,
  type DaemonMetadata,
  readCurrentAddress,
} from "./directory.ts";
import { acquireLock, releaseLock } from "./lock.ts";
import { RequestHandler } from "./request_handler.ts";

/** The interval between checks that commands can still find this daemon. */
const REACHABILITY_CHECK_INTERVAL_MS = 1000;
/**
 * How long the daemon waits for a disconnected viewer to reconnect. The next daemon cannot reuse
 * the port: in between, another user could listen there and receive the token.
 */
const VIEWER_GRACE_PERIOD_MS = 60_000;

/**
 * `livepty daemon`. It prints a line once it is the active daemon. It exits when it has no session
 * and no viewer, and its parent has closed stdin. If its files are deleted, no command could stop
 * its sessions, so it ends them.
 */
export async function runDaemon(directory: string): Promise<number> {
  const instanceDirectory = mkdtempSync(`${directory}/`);
  const instanceName = basename(instanceDirectory);
  const socketPath = `${instanceDirectory}/socket`;
  const token = crypto.randomUUID();
  const shutdown = Promise.withResolvers<unknown>();
  /** What keeps the daemon running, besides sessions. */
  const references = new Set(["parent"]);
  let viewerTimer: ReturnType<typeof setTimeout> | undefined;
  const service = new Service({ host: localHost, onEmpty: exitIfIdle, onWatchers }, [token]);

  function exitIfIdle(): void {
    handler.updateMarkers();
    if (references.size === 0 && service.sessions.size === 0) shutdown.resolve(service.close());
  }
  function releaseReference(name: string): void {
    references.delete(name);
    exitIfIdle();
  }
  function onWatchers(count: number): void {
    clearTimeout(viewerTimer);
    if (count > 0) references.add("viewer");
    else viewerTimer = setTimeout(releaseReference, VIEWER_GRACE_PERIOD_MS, "viewer");
  }

  using _signals = onTerminationSignal(shutdown.resolve);
  await using cleanup = new AsyncDisposableStack();
  cleanup.defer(() => clearTimeout(viewerTimer));
  cleanup.defer(() => rmSync(instanceDirectory, { recursive: true, force: true }));
  writeFileSync(`${instanceDirectory}/token`, token, { mode: 0o600 });
  const metadata: DaemonMetadata = { version: VERSION, pid: process.pid };
  writeFileSync(`${instanceDirectory}/about`, JSON.stringify(metadata));
  const api = createApiForService(service, { token, viewer });
  const handler = new RequestHandler(directory, service, cleanup.use(new ViewerPorts(api, token)));
  cleanup.use(
    await listen(handler.extendApi(api), { path: socketPath }).catch((error) => {
      throw createAccessError(socketPath, error);
    }),
  );
  cleanup.defer(() => api.close());
  if (!await acquireLock(directory, CURRENT_LINK, instanceName)) return 0;
  cleanup.defer(() => releaseLock(directory, CURRENT_LINK, instanceName));

  const timer = setInterval(() => {
    if (isReachable(directory, socketPath)) handler.updateMarkers();
    else shutdown.resolve(undefined);
  }, REACHABILITY_CHECK_INTERVAL_MS);
  cleanup.defer(() => clearInterval(timer));

  process.stdin.resume().on("end", () => releaseReference("parent"));
  // The parent may have exited, while other commands already use this daemon.
  print("ready\n").catch(() => {});
  await shutdown.promise;
  return 0;
}

/** Reading the files also updates their access time, which protects them from /tmp cleaners. */
function isReachable(directory: string, socketPath: string): boolean {
  try {
    return readCurrentAddress(directory)?.socketPath === socketPath && existsSync(socketPath);
  } catch {
    // A transient error such as EMFILE must not end the sessions.
    return true;
  }
}
