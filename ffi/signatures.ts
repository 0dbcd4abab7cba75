/** A C type. `buffer` takes a typed array or null; `u64` also carries addresses. */
export type CType = "i32" | "u32" | "u64" | "buffer";

/** How to call one C function. */
export interface Signature {
  parameters: readonly CType[];
  /** A `ssize_t` is read as `i32`: no call here moves 2 GiB. */
  result: "i32" | "u64";
  /** The C name, if it is not the key. */
  symbol?: string;
}

const int = <const P extends CType[]>(...parameters: P) => ({ parameters, result: "i32" as const });
const address = <const P extends CType[]>(...parameters: P) => ({
  parameters,
  result: "u64" as const,
});

/** Every C function that livepty calls. Each is bound on first use, so a system may lack some. */
export const SIGNATURES = {
  // Terminals
  openpty: int("buffer", "buffer", "buffer", "buffer", "buffer"),
  forkpty: int("buffer", "buffer", "buffer", "buffer"),
  tcgetattr: int("i32", "buffer"),
  tcsetattr: int("i32", "i32", "buffer"),
  tcflush: int("i32", "i32"),
  cfmakeraw: int("buffer"),
  tcgetpgrp: int("i32"),
  getpgrp: int(),
  // Variadic: Apple's arm64 reads the third argument from the stack, where the ninth lands.
  ioctl: int("i32", "u64", "buffer", "i32", "i32", "i32", "i32", "i32", "buffer"),

  // Descriptors
  open: int("buffer", "i32"),
  close: int("i32"),
  dup: int("i32"),
  dup2: int("i32", "i32"),
  read: int("i32", "buffer", "u64"),
  write: int("i32", "buffer", "u64"),
  pread: int("i32", "buffer", "u64", "u64"),
  pipe: int("buffer"),
  poll: int("buffer", "u64", "i32"),
  fcntl: int("i32", "i32"),
  access: int("buffer", "i32"),
  readlink: int("buffer", "buffer", "u64"),

  // Processes
  posix_spawn: int("buffer", "buffer", "buffer", "buffer", "buffer", "buffer"),
  posix_spawnattr_init: int("buffer"),
  posix_spawnattr_destroy: int("buffer"),
  posix_spawnattr_setflags: int("buffer", "i32"),
  posix_spawnattr_setsigmask: int("buffer", "buffer"),
  posix_spawnattr_setsigdefault: int("buffer", "buffer"),
  posix_spawn_file_actions_init: int("buffer"),
  posix_spawn_file_actions_destroy: int("buffer"),
  posix_spawn_file_actions_addopen: int("buffer", "i32", "buffer", "i32", "u32"),
  posix_spawn_file_actions_adddup2: int("buffer", "i32", "i32"),
  posix_spawn_file_actions_addclose: int("buffer", "i32"),
  posix_spawn_file_actions_addchdir_np: int("buffer", "buffer"),
  posix_spawn_file_actions_addclosefrom_np: int("buffer", "i32"),
  getenv: address("buffer"),
  chdir: int("buffer"),
  sigprocmask: int("i32", "buffer", "buffer"),
  sigaction: int("i32", "buffer", "buffer"),
  execve: int("buffer", "buffer", "buffer"),
  _exit: int("i32"),
  kill: int("i32", "i32"),
  getsid: int("i32"),
  getpgid: int("i32"),
  setsid: int(),
  setpgid: int("i32", "i32"),
  geteuid: int(),
  setgroups: int("u64", "buffer"),
  setgid: int("u32"),
  setuid: int("u32"),
  umask: int("u32"),
  getpriority: int("i32", "u32"),
  setpriority: int("i32", "u32", "i32"),
  getrlimit: int("i32", "buffer"),
  setrlimit: int("i32", "buffer"),
  prlimit: int("i32", "i32", "buffer", "buffer"),
  waitid: int("i32", "u32", "buffer", "i32"),

  // Threads
  popen: address("buffer", "buffer"),
  pclose: int("u64"),
  fileno: int("u64"),
  pthread_key_create: int("buffer", "u64"),
  pthread_setspecific: int("u64", "u64"),

  // Calls without JavaScript
  dlopen: address("buffer", "i32"),
  dlsym: address("u64", "buffer"),
  getcontext: int("buffer"),
  makecontext: int("u64", "u64", "i32", "u64", "u64", "u64", "u64", "u64", "u64", "u64"),
  memcpy: address("buffer", "buffer", "u64"),
  memset: address("buffer", "i32", "u64"),

  // Errors and time
  __errno_location: address(),
  __error: address(),
  strerror: address("i32"),
  strlen: int("u64"),
  clock_gettime: int("i32", "buffer"),

  // Linux. Old C libraries have no wrapper for some calls, so those take the call's number first.
  epoll_create1: int("i32"),
  epoll_ctl: int("i32", "i32", "i32", "buffer"),
  epoll_wait: int("i32", "buffer", "i32", "i32"),
  socket: int("i32", "i32", "i32"),
  clone: int("u64", "u64", "i32", "u64", "buffer"),
  prctl: int("i32", "u64"),
  linux_ioctl: { ...int("i32", "u64", "buffer"), symbol: "ioctl" },
  clone_process: { ...int("u64", "u64", "u64", "buffer", "buffer", "buffer"), symbol: "syscall" },
  close_range: { ...int("u64", "u32", "u32", "u32"), symbol: "syscall" },
  ppoll: int("buffer", "u64", "buffer", "buffer"),
  madvise: int("u64", "u64", "i32"),
  pidfd_open: { ...int("u64", "i32", "u32"), symbol: "syscall" },
  statx: { ...int("u64", "i32", "buffer", "i32", "u32", "buffer"), symbol: "syscall" },
  getdents64: { ...int("u64", "i32", "buffer", "u64"), symbol: "syscall" },
  rt_sigaction: { ...int("u64", "i32", "buffer", "buffer", "u64"), symbol: "syscall" },

  // macOS
  kqueue: int(),
  kevent: int("i32", "buffer", "i32", "buffer", "i32", "buffer"),
  signal: address("i32", "u64"),
  proc_listpids: int("u32", "u32", "buffer", "i32"),
  proc_pidfdinfo: int("i32", "i32", "i32", "buffer", "i32"),
  proc_pidinfo: int("i32", "i32", "u64", "buffer", "i32"),
} satisfies Record<string, Signature>;
