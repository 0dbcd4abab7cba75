import { type BeforeInput, decodeInput, type InputRequest } from "../../base/before_input.ts";
import type { LiveTerminal } from "../../terminal/live_terminal.ts";
import { SessionError } from "../session_error.ts";

type Method = (...args: never[]) => Promise<unknown>;

/** The `kind` of each method that sends input. */
const KINDS: Record<string, InputRequest["kind"]> = {
  exec: "exec",
  submit: "submit",
  type: "type",
  paste: "paste",
  write: "write",
  press: "press",
  submitSecret: "secret",
  click: "mouse",
  hover: "mouse",
  drag: "mouse",
  scroll: "mouse",
  setFocus: "mouse",
};

/**
 * Returns a function that replaces the input methods of one session's API objects, so that they
 * call `beforeInput` first. Calls keep their order, also if the hook is asynchronous.
 */
export function createInputGuard(
  beforeInput: BeforeInput | undefined,
  terminal: LiveTerminal,
): <Api extends object>(api: Api) => Api {
  const guarded = new WeakSet<Method>();
  let lastApproval: Promise<unknown> | undefined;

  const guard = (kind: InputRequest["kind"], send: Method): Method => async (...args) => {
    const isText = kind !== "secret" && kind !== "mouse";
    const text = kind === "press" ? args.join(" ") : isText ? decodeInput(args[0]) : "";
    const request = { kind, text };
    let verdict = lastApproval?.then(() => beforeInput!(request)) ?? beforeInput!(request);
    // A synchronous hook adds no delay, so that a wait still follows an input that is not awaited.
    if (typeof (verdict as PromiseLike<unknown> | undefined)?.then === "function") {
      lastApproval = Promise.allSettled([verdict]);
      verdict = await verdict;
    }
    if (verdict !== false) return await send(...args);
    const summary = `beforeInput rejected "${kind}", so nothing was sent.`;
    throw new SessionError("refused", summary, terminal.snapshot());
  };

  return (api) => {
    const methods = api as Record<string, Method | undefined>;
    for (const [name, kind] of Object.entries(beforeInput ? KINDS : {})) {
      const method = methods[name];
      if (method && !guarded.has(method)) guarded.add(methods[name] = guard(kind, method));
    }
    return api;
  };
}
