import { parentPort, workerData } from "node:worker_threads";
import { run } from "../../../mod.ts";
import { spawnIgnoringSignals } from "./signal_ignoring_session.ts";

const { launcher } = workerData;
parentPort.postMessage(
  launcher
    ? (await run(["echo", launcher], { launcher })).stdout
    : (await spawnIgnoringSignals()).pids,
);
