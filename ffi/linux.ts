import { host } from "./host.ts";

const x64 = host.arch === "x64";

/** Constants that only Linux has. */
export const LINUX = {
  EPOLL_CTL_ADD: 1,
  EPOLL_CTL_DEL: 2,
  EPOLL_CTL_MOD: 3,
  EPOLLIN: 1,
  EPOLLOUT: 4,
  MADV_DONTFORK: 10,
  MADV_DOFORK: 11,
  CLOCK_REALTIME: 0,
  CLOCK_MONOTONIC: 1,
  CLOCK_BOOTTIME: 7,
  NSIG: 65,
  O_NONBLOCK: 0o4000,
  AT_FDCWD: -100,
  F_GETPIPE_SZ: 1032,
  TIOCSCTTY: 0x540e,
  TIOCSPGRP: 0x5410,
  CLONE_VM: 0x100,
  CLONE_VFORK: 0x4000,
  CLONE_PARENT: 0x8000,
  CLONE_PARENT_SETTID: 0x100000,
  CLONE_CHILD_SETTID: 0x1000000,
  PR_SET_PDEATHSIG: 1,
  PF_FORKNOEXEC: 0x40,
  SYS_close_range: 436,
  SYS_clone: x64 ? 56 : 220,
  SYS_statx: x64 ? 332 : 291,
  SYS_pidfd_open: 434,
  SYS_getdents64: x64 ? 217 : 61,
  SYS_rt_sigaction: x64 ? 13 : 134,
  /** `struct epoll_event` in 32-bit words. It is packed on x64 alone. */
  epollEvent: x64 ? { words: 3, data: 1 } : { words: 4, data: 2 },
  /** The size of glibc's `ucontext_t`, and offsets into it. */
  ucontext: { size: x64 ? 976 : 4560, link: 8, stack: 16, stackSize: 32, mask: x64 ? 296 : 40 },
  /** The offset of `stx_dev_major` and `stx_dev_minor` in `struct statx`. */
  statx: { device: 136 },
  /** Offsets into `struct linux_dirent64`. */
  dirent: { length: 16, name: 19 },
} as const;
