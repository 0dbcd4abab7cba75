// The only module that names programs. It lists what no sample can show, so keep it small.

const PROGRAM_NAMES = {
  /** Runs a command that cannot be inspected, and reads the terminal even if that command does not. */
  remote: /^(?:ssh|dbclient|mosh-client|docker|podman|nerdctl|kubectl|oc|lxc|incus|adb)$/,
  /** Keeps a scrollback of its own on the alternate screen, or may display a program that does. */
  multiplexer: /^(?:tmux|screen$|zellij|ssh$|mosh-client)/,
  /** Reads all of its input and never prompts. */
  filter: /^(?:cat|tac|tee|wc|sort|uniq|tail|tr|cut|base64|gzip|xz|zstd|jq|(?:ck|md5|sha\d+)sum)$/,
  /** Is blocked only while it reads. Used where the system hides what a process is blocked on. */
  onlyReads: /^(?:cat|head|wc|sort|tr)$/,
  /** Is blocked only while it sleeps. Used on the same systems. */
  onlySleeps: /^g?sleep$/,
  /** Spawns copies of itself for background work: Emacs's native compiler. */
  selfSpawning: /^emacs/,
  /** Treats fast typing as a paste, and an Enter soon after it as a line break. */
  detectsPastes: /^codex/,
  /** Accepts a line during startup, reports that it is idle, and only then runs the line. */
  queuesFirstLine: /^codex/,
  /** A thread of Bun whose short timers only free memory or end the thread. */
  housekeepingThread: /^(?:Bun Pool|mi-scavenger|HelperThread|JSCWarmUp)/,
};

/** Whether the program or thread called `name` has this quirk. */
export function hasQuirk(name: string, quirk: keyof typeof PROGRAM_NAMES): boolean {
  return PROGRAM_NAMES[quirk].test(name);
}
