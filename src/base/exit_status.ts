/** How a child exited. Both fields are null if the host ignores SIGCHLD and the status was lost. */
export interface ExitStatus {
  /** The exit code, or null if a signal terminated it. */
  exitCode: number | null;
  /** The name of the signal that terminated it, such as `SIGTERM`. */
  signal: string | null;
  /**
   * Present if another process, such as a background job, still had the terminal open. Its later
   * writes are not part of the output.
   */
  heldOpen?: true;
}

/** Formats a status as, for example, "exited with code 0" or "killed by SIGTERM". */
export function formatExitStatus({ exitCode, signal }: ExitStatus): string {
  if (signal) return `killed by ${signal}`;
  return exitCode === null ? "exited" : `exited with code ${exitCode}`;
}
