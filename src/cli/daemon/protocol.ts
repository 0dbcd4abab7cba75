// The private requests between a command and the daemon. Both sides are of the same version.
import type { InputOf, OperationName, OutputOf } from "../../service/operations.ts";
import type { ServiceError } from "../../service/service_error.ts";
import type { Caller } from "../caller.ts";

/** The service's operations, and `view`, which opens a port for the viewer. */
export type DaemonOperations =
  & { [Name in OperationName]: { input: InputOf<Name>; output: OutputOf<Name> } }
  & { view: { input: { port?: number; id?: string }; output: { url: string } } };

/** Performs an operation in the daemon. */
export type CallDaemon<Options = never> = <Name extends keyof DaemonOperations>(
  name: Name,
  input: DaemonOperations[Name]["input"],
  options?: Options,
) => Promise<DaemonOperations[Name]["output"]>;

/** Output for stdout or for stderr. */
export type OutputChunk = { stdout: string | Uint8Array } | { stderr: string };

/** The POST routes that only the daemon's Unix socket serves. */
export interface PrivateRoutes {
  /** Parses and runs a command line. */
  "/daemon/command": {
    request: { args: readonly string[] };
    response: { exitCode: number; chunks: OutputChunk[] };
  };
  /** Performs one operation. A program that it starts inherits the settings of `caller`. */
  "/daemon/call": {
    request: { name: keyof DaemonOperations; input: object; caller?: Caller };
    response: { output?: unknown; error?: ReturnType<ServiceError["toJSON"]>; notices: string[] };
  };
}

/** The commands that need nothing of the user's process but its stdout and stderr. */
const SESSION_COMMANDS = [
  ...["send", "exec", "adopt", "commands", "wait", "read", "screen", "history"],
  ...["resize", "view", "ls", "stop"],
];

/** These options need the user's stdin, or must work whatever state the daemon is in. */
const LOCAL_OPTIONS = ["--secret", "--help", "-h"];

/** Returns whether the daemon can run this command line. The user's process can run any. */
export function isSessionCommand(args: readonly string[]): boolean {
  return SESSION_COMMANDS.includes(args[0]) &&
    !args.some((argument) => LOCAL_OPTIONS.includes(argument));
}

/** Serializes a message as JSON, with each `Uint8Array` in base64. */
export function encodeMessage(message: unknown): string {
  return JSON.stringify(message, function (this: Record<string, unknown>, key, value) {
    // A `Buffer` has been through `toJSON` by now.
    const original = this[key];
    return original instanceof Uint8Array ? { "=base64": original.toBase64() } : value;
  });
}

/** The inverse of {@linkcode encodeMessage}. No field or environment variable has `=` in its name. */
export function decodeMessage<Message>(text: string): Message {
  return JSON.parse(
    text,
    (_key, value) =>
      value?.["=base64"] === undefined ? value : Uint8Array.fromBase64(value["=base64"]),
  );
}
