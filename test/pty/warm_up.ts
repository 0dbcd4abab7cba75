import { spawn } from "../../mod.ts";

/** Makes livepty open all that it keeps for the life of the process. */
export async function warmUp(launcher) {
  const session = await spawn(["sh", "-c", "read line; sleep 0.05"], { launcher });
  await session.submit("");
  await session.exited;
}
