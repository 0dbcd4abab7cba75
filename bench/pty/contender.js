// One PTY library in a separate process. It reads a job per line, and prints each result.
import process from "node:process";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const IDLE_SAMPLE_MS = 1500;

const library = await import(`./${process.argv[2]}.js`);
const allocations = [];

/** Returns the median duration in ms of `count` calls of `work`. */
async function measureMedian(count, work) {
  const samples = [];
  while (samples.length < count) {
    const start = performance.now();
    await work();
    samples.push(performance.now() - start);
  }
  return samples.sort((a, b) => a - b)[count >> 1];
}

const jobs = {
  spawn: (count, options) => measureMedian(count, () => library.run(["true"], () => {}, options)),

  allocate(megabytes) {
    while (allocations.length < megabytes) {
      allocations.push(new Uint8Array(2 ** 20).fill(1));
    }
    return allocations.length;
  },

  raw: (file) => measureMedian(1, () => library.run(["cat", file], () => {})),
  screen: (file) => measureMedian(1, () => library.runToScreen(["cat", file])),

  /** The latency from a write to its echo by the program. Kernel echo is off. */
  async echo(count, opener = "open") {
    let onData;
    const waitForData = () => new Promise((resolve) => onData = resolve);
    const ready = waitForData();
    const script = "stty raw -echo; printf ready; exec cat";
    const child = await library[opener](["sh", "-c", script], () => onData());
    await ready;
    const result = await measureMedian(count, () => {
      const echoed = waitForData();
      child.write("x");
      return echoed;
    });
    await child.close();
    return result;
  },

  /** The resource usage that `count` idle sessions add to a host that already has one. */
  async idle(count) {
    const sessions = [];
    async function measureRssBytes(sessionCount) {
      while (sessions.length < sessionCount) {
        sessions.push(await library.openSession(["sh", "-c", "echo ready; exec cat"], () => {}));
      }
      await sleep(200);
      globalThis.Bun ? Bun.gc(true) : gc();
      // The allocator returns freed pages to the system in the background.
      await sleep(1000);
      return process.memoryUsage.rss();
    }
    const baselineBytes = await measureRssBytes(1);
    const bytesPerSession = (await measureRssBytes(count + 1) - baselineBytes) /
      count;
    const before = process.cpuUsage();
    await sleep(IDLE_SAMPLE_MS);
    const { user, system } = process.cpuUsage(before);
    await Promise.all(sessions.map((session) => session.close()));
    return { bytesPerSession, cpuFraction: (user + system) / 1000 / IDLE_SAMPLE_MS };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const [job, ...args] = JSON.parse(line);
  console.log(JSON.stringify(await jobs[job](...args)));
}
