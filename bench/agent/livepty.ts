import process from "node:process";
import { connect } from "../../test/mcp/connect.ts";
import { type Call, type Driver, type OpenDriver, record, SHELL } from "./driver.ts";

const size = { rows: 24, cols: 80 };

/** livepty through MCP. It is given a pattern only for a watcher, and for Codex's start. */
export const livepty: OpenDriver = async (cwd, env) => {
  const cache = { XDG_CACHE_HOME: process.env.XDG_CACHE_HOME ?? `${process.env.HOME}/.cache` };
  const mcp = await connect({ cwd, env: { ...env, ...cache } });
  const calls: Call[] = [];
  const call = (name: string, input: object) => {
    const request = `${name} ${JSON.stringify(input)}`;
    return record(calls, { request, commands: 1 }, () => mcp.call(name, input));
  };
  const watch: Driver["watch"] = (id, command, { pattern }) =>
    call("start", { id, command, size, wait: pattern, regex: true });
  return {
    calls,
    start: (id, command, until) =>
      until.isEarly
        ? watch(id, command, until)
        : call("start", { id, command, size, timeout: 30_000 }),
    watch,
    nextReport: (id, { pattern }) => call("wait", { id, text: pattern, regex: true, fresh: true }),
    async startAll(commands) {
      for (const [id, command] of Object.entries(commands)) {
        await call("start", { id, command, size, timeout: 0 });
      }
    },
    async firstToAsk(ids) {
      const reply = await call("wait", { ids });
      return { id: /^id: (\w+)/.exec(reply)![1], reply };
    },
    shell: () => Promise.resolve(),
    exec: (command) => call("exec", { command }),
    adopt: async () => void await call("adopt", { id: SHELL }),
    restart: (id, command, { pattern }) =>
      call("start", { id, command, size, replace: true, wait: pattern, regex: true }),
    send: (id, actions) => call("send", { id, actions }),
    [Symbol.asyncDispose]: mcp[Symbol.asyncDispose],
  };
};
