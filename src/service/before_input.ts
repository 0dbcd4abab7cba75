// Applies the `beforeInput` hook to the requests of operations.
import { type BeforeInput, decodeInput, type InputRequest } from "../base/before_input.ts";
import { type Action, describeInput } from "./actions.ts";
import { decodeBytes } from "./fields.ts";
import type { InputOf, OperationName } from "./operations.ts";
import { ServiceError } from "./service_error.ts";

/**
 * Passes each request to `beforeInput`, in order.
 *
 * @throws {ServiceError} `forbidden`, if the hook returns `false` or throws.
 */
export async function approveInputs(
  beforeInput: BeforeInput,
  requests: InputRequest[],
): Promise<void> {
  for (const request of requests) {
    let reason = "";
    try {
      if (await beforeInput(request) !== false) continue;
    } catch (error) {
      reason = ` ${error instanceof Error ? error.message : error}`;
    }
    const message = `beforeInput rejected "${request.kind}", so nothing was sent.${reason}`;
    throw new ServiceError("forbidden", message);
  }
}

/** Lists every command and input that the operation `name` would send. `input` must be valid. */
export function listInputRequests(name: OperationName, input: object): InputRequest[] {
  const { id } = input as { id?: string };
  return listRequests(name, input).map((request) => id ? { ...request, id } : request);
}

function listRequests(name: OperationName, input: object): InputRequest[] {
  switch (name) {
    case "run": {
      const { input: typed, stdin } = input as InputOf<"run">;
      const writes = [typed, stdin].flatMap((data): InputRequest[] =>
        data ? [{ kind: "write", text: decodeInput(decodeBytes(data)) }] : []
      );
      return [describeLaunch(input), ...writes];
    }
    case "start":
    case "launch":
      return [describeLaunch(input), ...describeActions((input as InputOf<"launch">).actions)];
    case "input":
    case "send":
      return describeActions((input as InputOf<"input">).actions ?? [input]);
    case "exec":
      return [{ kind: "exec", text: (input as InputOf<"exec">).command }];
    case "signal":
      return [{ kind: "signal", text: (input as InputOf<"signal">).signal ?? "SIGTERM" }];
    default:
      return [];
  }
}

function describeLaunch({ command, shell = "", cwd, env }: InputOf<"start">): InputRequest {
  const settings = { ...cwd && { cwd }, ...env && { env } };
  if (!command) return { kind: "shell", text: shell, ...settings };
  return { kind: "spawn", text: command.join(" "), command, ...settings };
}

function describeActions(actions: Action[] = []): InputRequest[] {
  return actions.filter(({ wait }) => wait === undefined).map(describeInput);
}
