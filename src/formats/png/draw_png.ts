import type { Worker } from "node:worker_threads";

type Png = Uint8Array<ArrayBuffer>;

/** Replies to each SVG with a PNG, or with `null` on failure. */
const WORKER_SOURCE =
  `const { parentPort, workerData } = process.getBuiltinModule("node:worker_threads");
parentPort.on("message", async (svg) => parentPort.postMessage(
  await import(workerData).then((module) => module.rasterizeSvg(svg)).catch(() => null)));`;

let worker: Worker | undefined;
let lastDrawing: Promise<unknown> = Promise.resolve();

/**
 * Rasterizes an SVG in a Worker, since it takes from 50 ms to seconds. If the Worker fails, as in a
 * bundle with no separate file for the renderer, it falls back to the current thread.
 */
export async function drawPng(svg: string): Promise<Png> {
  const drawing = lastDrawing.then(() => drawInWorker(svg)).catch(() => null);
  lastDrawing = drawing.then(() => {});
  return await drawing ?? (await import("./rasterize_svg.ts")).rasterizeSvg(svg);
}

/** The Worker keeps the host alive only while it draws. */
async function drawInWorker(svg: string): Promise<Png | null> {
  const thread = worker ??= startWorker();
  const { promise, resolve } = Promise.withResolvers<Png | null>();
  const onExit = () => resolve(null);
  thread.once("message", resolve).once("exit", onExit).ref();
  thread.postMessage(svg);
  try {
    return await promise;
  } finally {
    thread.off("exit", onExit).unref();
  }
}

function startWorker(): Worker {
  // Not an import, which would keep this module from loading where there are no threads.
  // deno-lint-ignore no-process-global
  const { Worker } = process.getBuiltinModule("node:worker_threads");
  const extension = import.meta.url.endsWith(".ts") ? "ts" : "js";
  const file = new URL(`rasterize_svg.${extension}`, import.meta.url);
  if (!canWorkerRead(file)) throw new Error(`A Worker may not load ${file}`);
  // Node crashes on copying an environment in which a name is not UTF-8.
  return new Worker(WORKER_SOURCE, { eval: true, workerData: file.href, env: {} })
    // An exit follows each error.
    .on("error", () => {})
    .on("exit", () => worker = undefined);
}

/** Deno would block to ask the user whether a Worker may read the file. */
function canWorkerRead(path: URL): boolean {
  if (!("Deno" in globalThis) || path.protocol !== "file:") return true;
  return Deno.permissions.querySync({ name: "read", path }).state === "granted";
}
