import { host } from "./host.ts";

/** Whether livepty supports this system. `loadLibc` rejects any other. */
export const isSupported: boolean = ["linux", "darwin"].includes(host.system) &&
  ["x64", "arm64"].includes(host.arch);

/** Returns the constants and struct layouts of `system` whose values differ between systems. */
export function getSystemConstants(system: string) {
  const pick = <T>(linux: T, darwin: T): T => system === "darwin" ? darwin : linux;
  return {
    /**
     * The libraries to search, in order. Before glibc 2.34, some are not in libc.
     * musl's loader resolves all of these names.
     */
    libraries: pick(
      ["libc.so.6", "libutil.so.1", "libdl.so.2", "libpthread.so.0"],
      ["/usr/lib/libSystem.B.dylib"],
    ),
    /** The function that returns the address of `errno`. */
    errnoLocation: pick<"__errno_location" | "__error">("__errno_location", "__error"),
    O_NOCTTY: pick(0o400, 0x20000),
    O_CLOEXEC: pick(0o2000000, 0x1000000),
    FIOCLEX: pick(0x5451, 0x20006601),
    FIONBIO: pick(0x5421, 0x8004667e),
    TIOCGWINSZ: pick(0x5413, 0x40087468),
    TIOCSWINSZ: pick(0x5414, 0x80087467),
    TCIFLUSH: pick(0, 1),
    SIG_SETMASK: pick(2, 3),
    WNOWAIT: pick(0x1000000, 0x20),
    POSIX_SPAWN_SETSID: pick(0x80, 0x400),
    /** Linux has no such flag. */
    POSIX_SPAWN_CLOEXEC_DEFAULT: pick(0, 0x4000),
    /** The longest line, without its terminator, that canonical mode delivers. */
    maxCanonicalLine: pick(4095, 1023),
    /** What the kernel echoes for the EOF character under `ECHOCTL`. */
    eofEcho: pick("", "^D\b\b"),
    /** The value of a control character that is disabled. */
    _POSIX_VDISABLE: pick(0, 0xff),
    RLIM_INFINITY: pick(2n ** 64n - 1n, 2n ** 63n - 1n),
    /** The `RLIMIT_` names in lower case. Each one's index is its number. */
    resources: ["cpu", "fsize", "data", "stack", "core"].concat(pick(
      "rss nproc nofile memlock as locks sigpending msgqueue nice rtprio rttime".split(" "),
      "as memlock nproc nofile".split(" "),
    )),
    /** Offsets into `siginfo_t`. */
    siginfo: { code: 8, pid: pick(16, 12), status: pick(24, 20) },
    /** Offsets into `struct termios`, then its flags, then indexes into `c_cc`. */
    termios: {
      iflag: 0,
      lflag: pick(12, 24),
      cc: pick(17, 32),
      ICRNL: pick(0o400, 0x100),
      IUTF8: pick(0o40000, 0x4000),
      BRKINT: 2,
      IXANY: 0x800,
      IMAXBEL: 0x2000,
      IXON: pick(0o2000, 0x200),
      IEXTEN: pick(0o100000, 0x400),
      ISIG: pick(1, 0x80),
      ICANON: pick(2, 0x100),
      ECHO: 8,
      ECHOCTL: pick(0o1000, 0x40),
      NOFLSH: pick(0o200, 0x80000000),
      VINTR: pick(0, 8),
      VQUIT: pick(1, 9),
      VERASE: pick(2, 3),
      VKILL: pick(3, 5),
      VEOF: pick(4, 0),
      VTIME: pick(5, 17),
      VMIN: pick(6, 16),
      VSTART: pick(8, 12),
      VSTOP: pick(9, 13),
      VSUSP: 10,
      VEOL: pick(11, 1),
      VREPRINT: pick(12, 6),
      VWERASE: pick(14, 4),
      VLNEXT: pick(15, 14),
      VEOL2: pick(16, 2),
    },
  };
}

/** This system's values. */
export const os = getSystemConstants(host.system);

/** Constants with one value on every supported system. */
export const POSIX = {
  O_RDONLY: 0,
  O_RDWR: 2,
  F_OK: 0,
  X_OK: 1,
  F_GETFD: 1,
  POLLIN: 1,
  POLLHUP: 0x10,
  TCSANOW: 0,
  PRIO_PROCESS: 0,
  P_PID: 1,
  WNOHANG: 1,
  WEXITED: 4,
  CLD_EXITED: 1,
  CLD_DUMPED: 3,
  POSIX_SPAWN_SETSIGDEF: 4,
  POSIX_SPAWN_SETSIGMASK: 8,
} as const;

/** A size in bytes that fits any of the opaque C structs that livepty passes. */
export const OPAQUE_SIZE = 512;
