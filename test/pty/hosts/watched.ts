// Runs under `--watch`, and prints what earlier runs have left in the process.
import { listChildren, listDescriptors } from "../processes.ts";
import { spawnIgnoringSignals } from "./signal_ignoring_session.ts";

const left = {
  children: listChildren(),
  descriptors: listDescriptors().filter((name) => /pt[ms]|pidfd|loadavg/.test(name)),
};
const { session } = await spawnIgnoringSignals();
await session.type("x");
console.log(JSON.stringify(left));
