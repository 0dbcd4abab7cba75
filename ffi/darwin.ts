/** Constants that only macOS has. */
export const DARWIN = {
  FIONREAD: 0x4004667f,
  POSIX_SPAWN_START_SUSPENDED: 0x80,
  NSIG: 32,
  SIG_DFL: 0,
  EVFILT_READ: -1,
  EVFILT_WRITE: -2,
  EVFILT_PROC: -5,
  EV_ADD: 1,
  EV_DELETE: 2,
  NOTE_EXIT: 0x80000000,
  PROC_ALL_PIDS: 1,
  PROC_PGRP_ONLY: 2,
  PROC_PPID_ONLY: 6,
  PROC_PIDLISTFDS: 1,
  PROC_PIDTASKINFO: 4,
  PROC_PIDT_SHORTBSDINFO: 13,
  PROC_PIDFDSOCKETINFO: 3,
  SOCKINFO_TCP: 2,
  INI_IPV4: 1,
  TSI_S_SYN_SENT: 2,
  TSI_S_ESTABLISHED: 4,
  SSTOP: 4,
  SZOMB: 5,
  /** The size of `struct kevent`, and offsets into it. */
  kevent: { size: 32, ident: 0, filter: 8, flags: 10, fflags: 12 },
  /** The same for `struct proc_bsdshortinfo`. */
  shortInfo: { size: 64, status: 12, name: 16, nameEnd: 32 },
  /** The same for `struct proc_taskinfo`. */
  taskInfo: { size: 96, switches: 80, running: 88 },
  /** The same for `struct socket_fdinfo`, for TCP. */
  socketInfo: { size: 792, kind: 256, port: 264, version: 288, address: 296, state: 344 },
  /** The size of `struct proc_fdinfo`, which starts with the descriptor. */
  fdInfoSize: 8,
} as const;
