/** The result of `settle` and `status`: whether the program waits for input. */
export interface Settled {
  /** `waiting` means that the program waits for input. */
  state: "waiting" | "busy" | "exited";
  /** What it asks for, if that is known. */
  asks?: "password" | "permission" | "question";
  /**
   * How the state is known. `status` is the program's own report. `kernel` means that the job is
   * blocked reading this terminal and that nothing else is due to wake it. `prompt` means that it
   * has drawn a prompt since the last line. `quiet` is a guess. `timeout` accompanies `busy`.
   */
  evidence: "exit" | "status" | "kernel" | "prompt" | "quiet" | "timeout";
  /** With `busy` or `quiet`: the relevant process, and what it waits for. */
  reason?: string;
}

/** Options of every wait. */
export interface WaitOptions {
  /** Time to wait in ms. Default: 30,000. */
  timeout?: number;
  /** Rejects the wait with the signal's reason when it aborts. */
  signal?: AbortSignal;
}

/** Options of `Session.settle`. */
export interface SettleOptions extends WaitOptions {
  /** Time in ms without a screen change before the heuristic reports `waiting`. Default: 200. */
  quiet?: number;
}
