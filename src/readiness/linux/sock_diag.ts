// Queries the kernel about other processes' sockets: see sock_diag(7). It needs no privilege.
import { Buffer } from "node:buffer";
import { libc } from "../../../ffi/libc.ts";
import { os } from "../../../ffi/os.ts";
import type { Channel } from "../job.ts";

const AF = { UNIX: 1, INET: 2, INET6: 10, NETLINK: 16 };
const SOCK_DGRAM_NONBLOCK = 2 | 0o4000;
const NETLINK_SOCK_DIAG = 4;
const SOCK_DIAG_BY_FAMILY = 20;
const NLM_F = { REQUEST: 1, DUMP: 0x300 };
const HEADER_BYTES = 16;
const IPPROTO_TCP = 6;
const TCP = { ESTABLISHED: 1, SYN_SENT: 2, LISTEN: 10 };
const UDIAG_SHOW_PEER = 4;
/** The types of attributes. */
const UNIX_DIAG_PEER = 2;
const INET_DIAG_INFO = 2;
/** Sizes and offsets in `unix_diag_msg`, `inet_diag_msg` and `tcp_info`. */
const UNIX_MSG = { state: 2, size: 16 };
const INET_MSG = { state: 1, id: 4, idEnd: 52, inode: 68, size: 72 };
const TCP_INFO = { lastDataSent: 44, lastDataReceived: 52, dataIn: 152, dataOut: 156, size: 160 };

const scratch = Buffer.alloc(32 * 1024);

/** A TCP socket. */
export interface TcpSocket {
  family: number;
  /** Its `inet_diag_sockid`. */
  id: Buffer;
  /** Whether it listens, or was accepted by a socket that does. */
  isServer: boolean;
}

/** The inode of a Unix socket's peer: 0 if it has none yet, `undefined` for another family. */
export function getUnixPeer(inode: number): number | "listening" | undefined {
  const request = Int32Array.of(AF.UNIX, -1, inode, UDIAG_SHOW_PEER, -1, -1);
  const [reply] = sendRequest(Buffer.from(request.buffer), 0);
  if (!reply) return undefined;
  if (reply[UNIX_MSG.state] === TCP.LISTEN) return "listening";
  return findAttribute(reply, UNIX_MSG.size, UNIX_DIAG_PEER)?.readUInt32LE(0) ?? 0;
}

/** The open TCP sockets of this network namespace, by inode. This walks the kernel's whole table. */
export function listTcpSockets(): Map<number, TcpSocket> {
  const replies = [AF.INET, AF.INET6].flatMap((family) =>
    sendRequest(createTcpRequest(family), NLM_F.DUMP)
  );
  const getPort = (reply: Buffer) => reply.readUInt16BE(INET_MSG.id);
  const listeningPorts = new Set(
    replies.filter((reply) => reply[INET_MSG.state] === TCP.LISTEN).map(getPort),
  );
  return new Map(replies.map((reply) => [reply.readUInt32LE(INET_MSG.inode), {
    family: reply[0],
    id: reply.subarray(INET_MSG.id, INET_MSG.idEnd),
    isServer: listeningPorts.has(getPort(reply)),
  }]));
}

/** Reads when a connection last sent data, and whether any has arrived since. */
export function getTcpChannel(socket: TcpSocket): Channel {
  const channel = { kind: "network", address: formatPeerAddress(socket) } as const;
  const [reply] = sendRequest(createTcpRequest(socket.family, socket.id), 0);
  const info = reply && findAttribute(reply, INET_MSG.size, INET_DIAG_INFO);
  const isConnecting = reply?.[INET_MSG.state] === TCP.SYN_SENT;
  if (isConnecting || !info || info.length < TCP_INFO.size) {
    return { ...channel, sendAgeMs: 0, isUnanswered: isConnecting };
  }
  const readField = (offset: number) => info.readUInt32LE(offset);
  const sendAgeMs = readField(TCP_INFO.lastDataSent);
  const isSendLast = readField(TCP_INFO.dataIn) === 0 ||
    sendAgeMs < readField(TCP_INFO.lastDataReceived);
  return { ...channel, sendAgeMs, isUnanswered: readField(TCP_INFO.dataOut) > 0 && isSendLast };
}

/** `127.0.0.1:8080` or `[::1]:8080`. */
function formatPeerAddress({ family, id }: TcpSocket): string {
  const address = id.subarray(20, family === AF.INET ? 24 : 36);
  const host = family === AF.INET
    ? address.join(".")
    : new URL(`http://[${address.toString("hex").match(/.{4}/g)!.join(":")}]`).hostname;
  return `${host}:${id.readUInt16BE(2)}`;
}

/** An `inet_diag_req_v2`, for one socket's `tcp_info` or for a list of all. */
function createTcpRequest(family: number, id?: Buffer): Buffer {
  const request = Buffer.alloc(56);
  request.set([family, IPPROTO_TCP, id ? 1 << INET_DIAG_INFO - 1 : 0]);
  request.writeUInt32LE(1 << TCP.ESTABLISHED | 1 << TCP.SYN_SENT | 1 << TCP.LISTEN, 4);
  id?.copy(request, 8);
  return request;
}

/** Returns the replies, which the kernel generates synchronously. Empty if it rejects the request. */
function sendRequest(request: Buffer, flags: number): Buffer[] {
  const fd = libc.socket(AF.NETLINK, SOCK_DGRAM_NONBLOCK | os.O_CLOEXEC, NETLINK_SOCK_DIAG);
  if (fd < 0) return [];
  const type = SOCK_DIAG_BY_FAMILY | (NLM_F.REQUEST | flags) << 16;
  const header = Uint32Array.of(HEADER_BYTES + request.length, type, 0, 0);
  const message = Buffer.concat([Buffer.from(header.buffer), request]);
  libc.write(fd, message, message.length);
  const replies = [];
  for (let count; (count = libc.read(fd, scratch, scratch.length)) > 0;) {
    for (let offset = 0; offset < count; offset += alignLength(scratch.readUInt32LE(offset))) {
      if (scratch.readUInt16LE(offset + 4) !== SOCK_DIAG_BY_FAMILY) continue;
      replies.push(
        Buffer.from(scratch.subarray(offset + HEADER_BYTES, offset + scratch.readUInt32LE(offset))),
      );
    }
  }
  libc.close(fd);
  return replies;
}

function findAttribute(reply: Buffer, offset: number, type: number): Buffer | undefined {
  for (; offset < reply.length; offset += alignLength(reply.readUInt16LE(offset))) {
    const end = offset + reply.readUInt16LE(offset);
    if (reply.readUInt16LE(offset + 2) === type) return reply.subarray(offset + 4, end);
  }
}

function alignLength(length: number): number {
  return Math.max(4, length + 3 & ~3);
}
