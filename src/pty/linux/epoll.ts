import { libc, toTimespec } from "../../../ffi/libc.ts";
import { LINUX } from "../../../ffi/linux.ts";
import { os, POSIX } from "../../../ffi/os.ts";
import { type EventQueue, type Interest, READABLE, WRITABLE } from "../platform_types.ts";
import { checkResult } from "../system_error.ts";

const MAX_EVENTS = 64;

/** Opens an epoll queue. A child's key is its pidfd. */
export function openEpoll(): EventQueue {
  const queue = checkResult(libc.epoll_create1(os.O_CLOEXEC), "create an event queue");
  const { words, data } = LINUX.epollEvent;
  const events = new Int32Array(words * MAX_EVENTS);
  const pollfd = Int32Array.of(queue, POSIX.POLLIN);

  function watch(fd: number, before: Interest, after: Interest): void {
    events[0] = (after & READABLE ? LINUX.EPOLLIN : 0) | (after & WRITABLE ? LINUX.EPOLLOUT : 0);
    events[data] = fd;
    const change = after === 0 ? LINUX.EPOLL_CTL_DEL : LINUX.EPOLL_CTL_MOD;
    const operation = before === 0 ? LINUX.EPOLL_CTL_ADD : change;
    checkResult(libc.epoll_ctl(queue, operation, fd, events), "watch a descriptor");
  }

  return {
    fd: queue,
    watch,
    watchExit(pid) {
      const pidfd = libc.pidfd_open(LINUX.SYS_pidfd_open, pid, 0);
      if (pidfd < 0) return undefined;
      watch(pidfd, 0, READABLE);
      return pidfd;
    },
    unwatchExit(pidfd) {
      // Closing is not enough while a child between fork and exec holds a copy.
      watch(pidfd, READABLE, 0);
      libc.close(pidfd);
    },
    poll(timeoutMs) {
      // The timeout of `epoll_wait` is whole milliseconds.
      if (timeoutMs > 0 && libc.ppoll(pollfd, 1, toTimespec(timeoutMs), null) === 0) return [];
      const keys = [];
      const count = libc.epoll_wait(queue, events, MAX_EVENTS, 0);
      for (let index = 0; index < count; index++) {
        keys.push(events[index * words + data]);
      }
      return keys;
    },
  };
}
