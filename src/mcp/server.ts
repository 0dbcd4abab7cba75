import {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type InputRequests,
  inputRequired,
  type InputRequiredResult,
  inputResponse,
  McpServer,
  type ServerContext,
  type ToolAnnotations,
} from "@modelcontextprotocol/server";
import {
  declaresTasksExtension,
  InMemoryTaskStore,
  type TaskHandle,
  TasksExtension,
} from "@modelcontextprotocol/server/ext/tasks";
import { setTimeout as delay } from "node:timers/promises";
import { resolvesWithin } from "../base/timers.ts";
import { LIMITS } from "../service/limits.ts";
import type { CallOperation } from "../service/operations.ts";
import { type ToolCallOptions, ToolRunner } from "../service/tools/runner.ts";
import { type ToolDefinition, TOOLS } from "../service/tools/table.ts";
import { PAGE_LIFETIME_MS, PasswordPages } from "./password_pages.ts";

/** The properties of one client's connection. */
export interface McpConnection extends Pick<ToolCallOptions, "getViewerUrl"> {
  version: string;
  /** Whether the user's browser can reach this machine's loopback interface. */
  isLocal: boolean;
}

const INSTRUCTIONS = "Runs programs on real terminals and knows when they wait for input, so " +
  "never sleep or poll. Use `exec` for a command line. Use `start` for a REPL, editor, debugger, " +
  "wizard or server, and drive it with `send`. After its state, a reply has all that is new " +
  "since the last one: the program's lines, or screen rows as `ROW| text` (`2-9|` for equal " +
  "ones). After `changed:` come only the rows that differ, once moved as `scrolled up by N` " +
  "says. If you have not seen a session's screen, call `screen`. Rows and columns count from 1.";

const ANNOTATIONS: Record<ToolDefinition["effect"], ToolAnnotations> = {
  none: { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false },
  settings: {
    readOnlyHint: false,
    destructiveHint: false,
    idempotentHint: true,
    openWorldHint: false,
  },
  stop: { readOnlyHint: false, destructiveHint: true, idempotentHint: true, openWorldHint: false },
  any: { readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true },
};

/** Many clients cancel a call that sends no progress. */
const PROGRESS_INTERVAL_MS = 1000;
/** A call that takes longer than this becomes a task, if the client supports tasks. */
const TASK_THRESHOLD_MS = 1000;
const TASK_POLL_INTERVAL_MS = 500;
/** How long a task and its result are retained after its creation. */
const TASK_TTL_MS = 4 * LIMITS.waitMs;

/**
 * A tool call that can outlast its MCP request: as a task, or while the client handles an
 * elicitation and then repeats the request.
 */
class PendingToolCall {
  readonly controller = new AbortController();
  isTask = false;
  progress = 0;
  #event = Promise.withResolvers<{ result: CallToolResult } | { requests: InputRequests }>();
  #acceptance = Promise.withResolvers<boolean>();
  /** A task must not reuse the key of an input request. */
  #requestKey = "";

  /** Resolves when the call has finished or needs the user. */
  get nextEvent(): Promise<{ result: CallToolResult } | { requests: InputRequests }> {
    return this.#event.promise;
  }

  finish(result: CallToolResult): void {
    this.#event.resolve({ result });
  }

  /** Emits a URL elicitation, and resolves with whether the user accepted it. */
  async elicit(request: { message: string; url: string }): Promise<boolean> {
    this.#requestKey = crypto.randomUUID();
    this.#acceptance = Promise.withResolvers();
    this.#event.resolve({ requests: { [this.#requestKey]: inputRequired.elicitUrl(request) } });
    await resolvesWithin(this.#acceptance.promise, Infinity, this.controller.signal);
    this.controller.signal.throwIfAborted();
    return this.#acceptance.promise;
  }

  /** Continues the call with the client's response to the elicitation. */
  resume(responses: Record<string, unknown> | undefined): void {
    const response = inputResponse(responses, this.#requestKey);
    this.#event = Promise.withResolvers();
    this.#acceptance.resolve(response.kind === "elicit" && response.action === "accept");
  }
}

/** Creates MCP servers for the tools. Over HTTP each request has its own, so the state is here. */
export class McpServerFactory {
  readonly #runner: ToolRunner;
  readonly #passwords: PasswordPages;
  readonly #taskStore = new InMemoryTaskStore();
  readonly #tasks = new TasksExtension(this.#taskStore, {
    defaultTtlMs: TASK_TTL_MS,
    defaultPollIntervalMs: TASK_POLL_INTERVAL_MS,
  });
  /** The calls that await an elicitation response, by their random `requestState`. */
  readonly #suspendedCalls = new Map<string, PendingToolCall>();

  constructor(call: CallOperation) {
    this.#runner = new ToolRunner(call);
    this.#passwords = new PasswordPages(call);
  }

  createServer(connection: McpConnection): McpServer {
    const server = new McpServer({ name: "livepty", version: connection.version }, {
      instructions: INSTRUCTIONS,
      extensions: [this.#tasks],
    });
    for (const [name, tool] of Object.entries(TOOLS)) {
      const { title, description, input: inputSchema, effect } = tool;
      const config = { title, description, inputSchema, annotations: ANNOTATIONS[effect] };
      server.registerTool(name, config, (input, context) => {
        const envelope: Record<string, unknown> = context.mcpReq.envelope ?? {};
        const capabilities = envelope[CLIENT_CAPABILITIES_META_KEY] ??
          server.server.getClientCapabilities();
        const canElicit = connection.isLocal &&
          !!(capabilities as ClientCapabilities)?.elicitation?.url;
        const call = this.#resumeCall(context) ??
          this.#startCall(tool, input, context, connection, canElicit);
        return this.#respond(call, context);
      });
    }
    return server;
  }

  /** Closes the password pages. Running commands are not interrupted. */
  close(): void {
    this.#passwords.close();
  }

  #startCall(
    tool: ToolDefinition,
    input: Record<string, unknown>,
    context: ServerContext,
    { getViewerUrl }: McpConnection,
    canElicit: boolean,
  ): PendingToolCall {
    const call = new PendingToolCall();
    const { signal } = call.controller;
    const requestPassword: ToolCallOptions["requestPassword"] = (id, timeout) =>
      this.#passwords.request(id, (request) => call.elicit(request), { timeout, signal });
    this.#runner.run(tool, input, {
      signal,
      getViewerUrl,
      // A plain request is also cancelled by the client's own timeout, which must not kill a build.
      interruptsOnAbort: () => call.isTask,
      settleTimeout: declaresTasksExtension(context) ? LIMITS.waitMs : undefined,
      requestPassword: canElicit ? requestPassword : undefined,
    }).then(({ content, isError }) => {
      const block = typeof content === "string"
        ? { type: "text" as const, text: this.#passwords.redact(content) }
        : content;
      call.finish({ content: [block], ...isError && { isError } });
    });
    return call;
  }

  /** Returns the call that this request continues, or `undefined` if it is a new one. */
  #resumeCall({ mcpReq }: ServerContext): PendingToolCall | undefined {
    const key = mcpReq.requestState<string>();
    if (key === undefined) return undefined;
    const call = this.#suspendedCalls.get(key);
    // Starting anew would run the command twice.
    if (!call) throw new Error('This call has expired. Call "wait" for the session\'s state.');
    this.#suspendedCalls.delete(key);
    call.resume(mcpReq.inputResponses);
    return call;
  }

  /** Answers one request with the call's result, with a task, or with an elicitation. */
  async #respond(
    call: PendingToolCall,
    context: ServerContext,
  ): Promise<CallToolResult | InputRequiredResult> {
    using _subscription = forwardCancelAndProgress(call, context);
    if (declaresTasksExtension(context)) {
      const isQuick = await resolvesWithin(call.nextEvent, TASK_THRESHOLD_MS);
      if (!isQuick || "requests" in await call.nextEvent) {
        const task = await this.#tasks.create(context);
        runAsTask(call, this.#taskStore.handle(task.taskId));
        return task;
      }
    }
    const event = await call.nextEvent;
    if ("result" in event) return event.result;
    const requestState = crypto.randomUUID();
    this.#suspendedCalls.set(requestState, call);
    delay(PAGE_LIFETIME_MS, undefined, { ref: false })
      .then(() => this.#suspendedCalls.delete(requestState) && call.controller.abort());
    return inputRequired({ inputRequests: event.requests, requestState });
  }
}

async function runAsTask(call: PendingToolCall, task: TaskHandle): Promise<void> {
  call.isTask = true;
  task.signal.addEventListener("abort", () => call.controller.abort());
  for (;;) {
    const event = await call.nextEvent;
    if ("result" in event) return task.complete(event.result);
    // This rejects if the task is cancelled, which has aborted the call.
    call.resume(await task.requireInput(event.requests).catch(() => undefined));
  }
}

/** Until the result is disposed, cancels `call` with the request and sends progress for it. */
function forwardCancelAndProgress(call: PendingToolCall, { mcpReq }: ServerContext): Disposable {
  const cancel = (): void => call.controller.abort();
  mcpReq.signal.addEventListener("abort", cancel);
  const progressToken = mcpReq._meta?.progressToken;
  const timer = progressToken === undefined ? undefined : setInterval(() => {
    const progress = ++call.progress;
    const params = { progressToken, progress, message: `Waiting for ${progress} s` };
    // The transport reports a disconnected client.
    mcpReq.notify({ method: "notifications/progress", params }).catch(() => {});
  }, PROGRESS_INTERVAL_MS);
  return {
    [Symbol.dispose]() {
      mcpReq.signal.removeEventListener("abort", cancel);
      clearInterval(timer);
    },
  };
}
