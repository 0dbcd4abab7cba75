import { Buffer } from "node:buffer";
import { DARWIN } from "../../../ffi/darwin.ts";
import { libc, toTimespec } from "../../../ffi/libc.ts";
import { type EventQueue, READABLE, WRITABLE } from "../platform_types.ts";
import { checkResult } from "../system_error.ts";

const MAX_EVENTS = 64;
const FILTERS = [[READABLE, DARWIN.EVFILT_READ], [WRITABLE, DARWIN.EVFILT_WRITE]];
const { kevent, EV_ADD, EV_DELETE, EVFILT_PROC, NOTE_EXIT } = DARWIN;

/** Opens a kqueue, which no child inherits. A child's key is its negated pid. */
export function openKqueue(
  queue: number = checkResult(libc.kqueue(), "create an event queue"),
  call: typeof libc.kevent = libc.kevent,
): EventQueue {
  const events = Buffer.alloc(kevent.size * MAX_EVENTS);

  function applyChange(ident: number, filter: number, flags: number, fflags = 0): number {
    events.fill(0, 0, kevent.size);
    events.writeUInt32LE(ident, kevent.ident);
    events.writeInt16LE(filter, kevent.filter);
    events.writeUInt16LE(flags, kevent.flags);
    events.writeUInt32LE(fflags, kevent.fflags);
    return call(queue, events, 1, null, 0, toTimespec(0));
  }

  return {
    fd: queue,
    watch(fd, before, after) {
      for (const [bit, filter] of FILTERS) {
        if (after & ~before & bit) {
          checkResult(applyChange(fd, filter, EV_ADD), "watch a descriptor");
        }
        // This fails if the kernel has dropped the filter of a revoked terminal itself.
        if (before & ~after & bit) applyChange(fd, filter, EV_DELETE);
      }
    },
    // A child that is already exiting cannot be watched.
    watchExit: (pid) => applyChange(pid, EVFILT_PROC, EV_ADD, NOTE_EXIT) < 0 ? undefined : -pid,
    // The event of an exit removes its own filter.
    unwatchExit() {},
    poll(timeoutMs) {
      const count = call(queue, null, 0, events, MAX_EVENTS, toTimespec(timeoutMs));
      const keys = new Set<number>();
      for (let offset = 0; offset < count * kevent.size; offset += kevent.size) {
        const ident = events.readUInt32LE(offset + kevent.ident);
        keys.add(events.readInt16LE(offset + kevent.filter) === EVFILT_PROC ? -ident : ident);
      }
      return [...keys];
    },
  };
}
