// The numbers of the calls in which a thread can wait: [x64, arm64].
const WAITING_CALLS = {
  read: [0, 63],
  readv: [19, 65],
  splice: [275, 76],
  sendfile: [40, 71],
  write: [1, 64],
  writev: [20, 66],
  poll: [7],
  ppoll: [271, 73],
  select: [23],
  pselect6: [270, 72],
  epoll_wait: [232],
  epoll_pwait: [281, 22],
  epoll_pwait2: [441, 441],
  nanosleep: [35, 101],
  clock_nanosleep: [230, 115],
  futex: [202, 98],
  connect: [42, 203],
  recvfrom: [45, 207],
  recvmsg: [47, 212],
  restart_syscall: [219, 128],
  io_uring_enter: [426, 426],
};

/** The name of a system call in which a thread can wait. */
export type WaitingCall = keyof typeof WAITING_CALLS;

/** The waiting calls by number, for the kernel whose `read` has this number. Nothing for others. */
export function waitingCalls(read: number): ReadonlyMap<number, WaitingCall> | undefined {
  const column = WAITING_CALLS.read.indexOf(read);
  if (column < 0) return undefined;
  return new Map(
    Object.entries(WAITING_CALLS).map(([name, ids]) => [ids[column], name as WaitingCall]),
  );
}
