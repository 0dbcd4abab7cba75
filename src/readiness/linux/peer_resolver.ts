import process from "node:process";
import { listNumbers, readLink, readStat, readText } from "../../pty/linux/procfs.ts";
import type { Channel } from "../job.ts";
import { getTcpChannel, getUnixPeer, listTcpSockets, type TcpSocket } from "./sock_diag.ts";
import { MAX_DESCRIPTOR_COUNT } from "./thread_wait.ts";

/** The other end of a socket or pipe: a pid, a remote host, a server's clients, or unknown. */
type Peer = number | TcpSocket | "clients" | "unknown";
/** Open descriptors by link target, such as `socket:[7]`. */
type DescriptorIndex = Map<string, { pid: number; fd: number }[]>;

/** Resolves the peers of a job's sockets and pipes, and caches them between inspections. */
export class PeerResolver {
  readonly #onServer: (pid: number) => void;
  #pids: number[] = [];
  /** The resolved peers, by link target, while the job consists of the same processes. */
  readonly #peers = new Map<string, Peer | undefined>();
  /** Both are read at most once per inspection. */
  #descriptors: DescriptorIndex | undefined;
  #tcpSockets: Map<number, TcpSocket> | undefined;

  /** @param onServer Called with a peer that is a daemon of its client's own executable. */
  constructor(onServer: (pid: number) => void) {
    this.#onServer = onServer;
  }

  /** Starts an inspection of the job that consists of `pids`. */
  beginInspection(pids: number[]): void {
    const isSameJob = pids.join() === this.#pids.join();
    if (!isSameJob || this.#peers.size > MAX_DESCRIPTOR_COUNT) this.#peers.clear();
    this.#pids = pids;
    this.#descriptors = this.#tcpSockets = undefined;
  }

  /**
   * Resolves a `socket:[N]` or `pipe:[N]` on which process `pid` waits.
   *
   * @returns The pid of a process of the job (possibly `pid`), a channel out of the job, or
   * `"clients"` for a server's socket, which is not a wake source.
   */
  resolvePeer(file: string, pid: number): number | Channel | "clients" {
    const peer = this.#peers.get(file) ?? this.#findPeer(file, pid);
    this.#peers.set(file, peer);
    if (peer === undefined || peer === "unknown") return { kind: "unknown" };
    return typeof peer === "object" ? getTcpChannel(peer) : peer;
  }

  /** Returns `undefined` for a Unix socket that has no peer yet. */
  #findPeer(file: string, pid: number): Peer | undefined {
    if (file.startsWith("pipe:")) return this.#findWriter(file, pid) ?? "unknown";
    const inode = Number(file.slice("socket:[".length, -1));
    const peerInode = getUnixPeer(inode);
    if (peerInode === "listening") return "clients";
    if (peerInode === 0) return undefined;
    if (peerInode !== undefined) {
      const peerFile = `socket:[${peerInode}]`;
      return this.#findWriter(peerFile, pid) ?? this.#findServer(peerFile, pid) ?? "unknown";
    }
    const socket = (this.#tcpSockets ??= listTcpSockets()).get(inode);
    return socket?.isServer ? "clients" : socket ?? "unknown";
  }

  #findWriter(file: string, readerPid: number): number | undefined {
    const writerPids = ((this.#descriptors ??= indexDescriptors(this.#pids)).get(file) ?? [])
      .filter(({ pid, fd }) =>
        /^flags:\s+\d*[12]$/m.test(readText(`/proc/${pid}/fdinfo/${fd}`) ?? "")
      ).map(({ pid }) => pid);
    return writerPids.find((pid) => pid !== readerPid) ?? writerPids[0];
  }

  /** A multiplexer's client forwards input to a daemon that runs the same executable. */
  #findServer(file: string, clientPid: number): number | undefined {
    const executable = readLink(`/proc/${clientPid}/exe`);
    const daemonPids = listNumbers("/proc").filter((pid) =>
      pid !== process.pid && executable && readLink(`/proc/${pid}/exe`) === executable &&
      readStat(pid)?.terminal === 0
    );
    const pid = indexDescriptors(daemonPids).get(file)?.[0].pid;
    if (pid !== undefined) this.#onServer(pid);
    return pid;
  }
}

function indexDescriptors(pids: number[]): DescriptorIndex {
  const descriptors = pids.flatMap((pid) =>
    listNumbers(`/proc/${pid}/fd`).slice(0, MAX_DESCRIPTOR_COUNT).map((fd) => ({ pid, fd }))
  );
  return Map.groupBy(descriptors, ({ pid, fd }) => readLink(`/proc/${pid}/fd/${fd}`) ?? "");
}
