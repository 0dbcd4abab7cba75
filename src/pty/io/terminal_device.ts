import { Buffer } from "node:buffer";
import { ioctl, libc } from "../../../ffi/libc.ts";
import { OPAQUE_SIZE, os, POSIX } from "../../../ffi/os.ts";
import { platform } from "../platform.ts";
import { checkResult } from "../system_error.ts";
import type { ForegroundProgram, WindowSize } from "../types.ts";
import { setCloseOnExec, setNonblocking } from "./descriptors.ts";
import { decodeTermios, type LineDiscipline } from "./line_discipline.ts";

const termios = Buffer.alloc(OPAQUE_SIZE);
let systemTermios: Buffer | undefined;

/** Encodes a `struct winsize`. */
export function toWinsize(size: WindowSize): Uint16Array {
  return Uint16Array.of(size.rows, size.cols, size.pixelWidth ?? 0, size.pixelHeight ?? 0);
}

/**
 * Returns the system's default `struct termios`.
 *
 * @param inputFlags Added to `c_iflag`. Default: `IUTF8`, so that Backspace erases a whole character.
 */
export function createTermios(inputFlags: number = os.termios.IUTF8): Uint8Array {
  if (!systemTermios) {
    const device = TerminalDevice.open({ rows: 1, cols: 1 }, null);
    libc.tcgetattr(device.slave, systemTermios = Buffer.alloc(OPAQUE_SIZE));
    device.close();
  }
  const copy = Buffer.from(systemTermios);
  copy.writeInt32LE(copy.readInt32LE(os.termios.iflag) | inputFlags, os.termios.iflag);
  return copy;
}

/**
 * Both ends of a pseudoterminal. The host keeps the slave open to detect unread input, and so that
 * the master stays readable for a child that closes its terminal and later opens `/dev/tty`.
 */
export class TerminalDevice {
  readonly master: number;
  /** -1 once the host has closed it. */
  slave: number;
  readonly path: string;
  #lastDecoded: { termios: Buffer; discipline: LineDiscipline } | undefined;

  constructor(master: number, slave: number, path: string) {
    this.master = master;
    this.slave = slave;
    this.path = path;
    setNonblocking(master);
    setCloseOnExec(master);
    setCloseOnExec(slave);
  }

  /** Opens a pseudoterminal. `null` for `settings` selects the system's defaults. */
  static open(size: WindowSize, settings: Uint8Array | null = createTermios()): TerminalDevice {
    const buffer = Buffer.allocUnsafe(136);
    const [slave, name] = [buffer.subarray(4), buffer.subarray(8)];
    checkResult(libc.openpty(buffer, slave, name, settings, toWinsize(size)), "open a terminal");
    const path = name.toString("latin1", 0, name.indexOf(0));
    return new TerminalDevice(buffer.readInt32LE(), slave.readInt32LE(), path);
  }

  /** Returns the current size, which a program can also set. */
  getSize(): Required<WindowSize> {
    const winsize = new Uint16Array(4);
    ioctl(this.master, os.TIOCGWINSZ, winsize);
    const [rows, cols, pixelWidth, pixelHeight] = winsize;
    return { rows, cols, pixelWidth, pixelHeight };
  }

  /** Sets the size. The kernel sends SIGWINCH to the foreground job. */
  resize(size: WindowSize): void {
    ioctl(this.master, os.TIOCSWINSZ, toWinsize(size));
  }

  /** Returns the foreground process group, or -1 if the system does not report it. */
  getForegroundGroup(): number {
    return libc.tcgetpgrp(this.master);
  }

  /** Returns the leader of the foreground group or, if it has exited, another member. */
  getForegroundProgram(): ForegroundProgram | undefined {
    const group = this.getForegroundGroup();
    if (group <= 0) return undefined;
    const isMember = (pid: number) => libc.getpgid(pid) === group && platform.isAlive(pid);
    const pid = platform.isAlive(group) ? group : platform.listProcesses().find(isMember);
    const name = pid && platform.getProcessName(pid);
    return name ? { pid, name } : undefined;
  }

  /** Whether a read by the child would return input. */
  hasUnreadInput(): boolean {
    return platform.hasInput(this.slave);
  }

  /** Discards the input that the child has not read. */
  discardInput(): void {
    libc.tcflush(this.slave, os.TCIFLUSH);
  }

  /** Returns the current line discipline. */
  getDiscipline(): Readonly<LineDiscipline> {
    libc.tcgetattr(this.master, termios);
    // Each input asks several times, and the settings rarely change.
    if (!this.#lastDecoded?.termios.equals(termios)) {
      this.#lastDecoded = { termios: Buffer.from(termios), discipline: decodeTermios(termios) };
    }
    return this.#lastDecoded.discipline;
  }

  /** Makes Ctrl+S and Ctrl+Q ordinary input. */
  disableFlowControl(): void {
    this.setFlag("iflag", "IXON", false);
  }

  /** Sets or clears one `termios` flag. */
  setFlag(field: "iflag" | "lflag", flag: "IXON" | "ECHO" | "ICANON", isSet: boolean): void {
    const { [field]: offset, [flag]: bit } = os.termios;
    libc.tcgetattr(this.master, termios);
    const flags = termios.readInt32LE(offset);
    termios.writeInt32LE(isSet ? flags | bit : flags & ~bit, offset);
    // On macOS, `tcsetattr` on the master discards unread output.
    libc.tcsetattr(this.slave, POSIX.TCSANOW, termios);
  }

  /** Whether another process has the terminal open. This closes the host's slave. */
  isHeldOpen(): boolean {
    if (!platform.isSlaveOpen) return false;
    this.#closeSlave();
    return platform.isSlaveOpen(this.master);
  }

  /** Closes both ends, which hangs up the terminal. */
  close(): void {
    // The master goes first: on macOS, closing the slave would block until its output is read.
    libc.close(this.master);
    this.#closeSlave();
  }

  #closeSlave(): void {
    if (this.slave >= 0) libc.close(this.slave);
    this.slave = -1;
  }
}
