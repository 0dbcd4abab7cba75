import { createArgumentError } from "../base/checks.ts";
import { ServiceError } from "../service/service_error.ts";
import type { Access } from "../service/types.ts";
import { TOKEN_PREFIX } from "./attach/protocol.ts";
import { normalizeHostName, normalizeOrigin } from "./urls.ts";
import type { ApiOptions } from "./types.ts";

/** The names of the loopback interface, as in a `Host` header. */
export const LOOPBACK_HOSTS = ["localhost", "127.0.0.1", "[::1]"];

/** Authenticates requests. No error message contains a token. */
export class Guard {
  readonly #tokens: [write: string, read?: string];
  readonly origins: string[];
  readonly #hosts: Set<string>;
  /** A cache, because nearly every request has the same `Host` as the previous one. */
  #lastValidHost?: string;

  constructor({ token, readToken, allowedHosts = [], allowedOrigins = [] }: ApiOptions) {
    checkToken("token", token);
    if (readToken !== undefined) checkToken("readToken", readToken);
    if (readToken === token) throw createArgumentError("readToken must differ from token.");
    this.#tokens = [token, readToken];
    this.#hosts = new Set([...LOOPBACK_HOSTS, ...allowedHosts.map(parseAllowedHost)]);
    this.origins = allowedOrigins.map(parseAllowedOrigin);
  }

  /** Returns an error for a cross-site or DNS rebinding request, and otherwise `undefined`. */
  checkHostAndOrigin({ headers, url }: Request): ServiceError | undefined {
    const host = headers.get("host") ?? new URL(url).host;
    if (host !== this.#lastValidHost) {
      if (!this.#hosts.has(removePort(host)) && !this.#hosts.has("*")) {
        return new ServiceError("forbidden", `The Host "${host}" is not one of allowedHosts.`);
      }
      this.#lastValidHost = host;
    }
    const origin = headers.get("origin");
    if (origin === null || this.origins.includes(origin)) return;
    if (URL.parse(origin)?.host === host.toLowerCase()) return;
    return new ServiceError("forbidden", `The Origin "${origin}" is not one of allowedOrigins.`);
  }

  /** Returns the bearer token's access level. Throws if that is less than `required`. */
  authorize(request: Request, required: Access): Access {
    const access = this.#getAccess(getBearerToken(request));
    if (access === "write" || required === "read") return access;
    throw new ServiceError("forbidden", "This token is read-only.");
  }

  /** Returns a WebSocket's access level. Browsers send the token as a subprotocol. */
  authorizeUpgrade(request: Request): Access {
    const offer = getOfferedProtocols(request).find((name) => name.startsWith(TOKEN_PREFIX));
    const token = offer?.slice(TOKEN_PREFIX.length)
      .replace(/%([0-7][0-9a-f])/gi, (escape) => decodeURIComponent(escape));
    return this.#getAccess(token ?? getBearerToken(request));
  }

  #getAccess(token: string): Access {
    const [write, read] = this.#tokens;
    if (isEqualInConstantTime(token, write)) return "write";
    if (read !== undefined && isEqualInConstantTime(token, read)) return "read";
    const message = token
      ? "The token is wrong."
      : "Send the header `Authorization: Bearer <token>`.";
    throw new ServiceError("unauthorized", message);
  }
}

/** Returns the subprotocols that a WebSocket client offers. */
export function getOfferedProtocols(request: Request): string[] {
  return request.headers.get("sec-websocket-protocol")?.split(",").map((name) => name.trim()) ?? [];
}

function getBearerToken(request: Request): string {
  return /^bearer +(.*)$/i.exec(request.headers.get("authorization") ?? "")?.[1] ?? "";
}

/** The duration depends only on the length of `guess`. `timingSafeEqual` would leak the secret's. */
function isEqualInConstantTime(guess: string, secret: string): boolean {
  let difference = guess.length ^ secret.length;
  for (let index = 0; index < guess.length; index++) {
    difference |= guess.charCodeAt(index) ^ secret.charCodeAt(index % secret.length);
  }
  return difference === 0;
}

/** Throws unless a header can carry the token. */
export function checkToken(name: string, token: unknown): void {
  if (typeof token === "string" && /^[!-~]+$/.test(token)) return;
  throw createArgumentError(
    `${name} must be a non-empty string of printable ASCII without spaces.`,
  );
}

function removePort(host: string): string {
  return host.toLowerCase().replace(/:\d*$/, "");
}

function parseAllowedHost(text: string): string {
  const name = normalizeHostName(text);
  if (name) return name;
  throw createArgumentError(
    `allowedHosts must be names like "pty.example", or "*", not "${text}".`,
  );
}

function parseAllowedOrigin(text: string): string {
  const origin = normalizeOrigin(text);
  if (origin) return origin;
  throw createArgumentError(`allowedOrigins must be like "https://app.example", not "${text}".`);
}
