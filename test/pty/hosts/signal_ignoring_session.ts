import { spawn } from "../../../mod.ts";
import { createCollector } from "../processes.ts";

/** A session whose child and background job both ignore a hangup and SIGTERM. */
export async function spawnIgnoringSignals(options = {}) {
  const observer = createCollector();
  const script = "trap '' HUP TERM; set -m; sleep 600 & echo $!; wait";
  const session = await spawn(["sh", "-c", script], { observer, gracePeriod: 20, ...options });
  return { session, pids: [session.pid, Number(await observer.match(/\d+\s/))] };
}
