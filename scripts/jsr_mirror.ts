// A mock of JSR on loopback. It accepts one `deno publish`, and then serves that package.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import type { AddressInfo } from "node:net";
import { join, relative } from "node:path";
import { serve } from "@hono/node-server";

/** Serves from `directory`, into which the published files are unpacked. Set `JSR_URL` to its `url`. */
export async function startJsrMirror(
  directory: string,
): Promise<AsyncDisposable & { url: string }> {
  const fetch = async (request: Request): Promise<Response> => {
    const { pathname } = new URL(request.url);
    if (request.method === "POST") {
      execFileSync("tar", ["-xz", "-C", directory], { input: await request.bytes() });
      return Response.json({ id: "task", status: "success" });
    }
    if (pathname.startsWith("/api/")) {
      return Response.json({}, { status: pathname.includes("/versions/") ? 404 : 200 });
    }
    const { version, exports } = JSON.parse(readFileSync(join(directory, "deno.json"), "utf8"));
    const [, path] = pathname.split(`/${version}/`);
    if (path) return new Response(readFileSync(join(directory, path)));
    if (pathname.endsWith("/meta.json")) return Response.json({ versions: { [version]: {} } });
    return Response.json({ exports, manifest: Object.fromEntries(listChecksums(directory)) });
  };
  const server = serve({ fetch, hostname: "127.0.0.1", port: 0, overrideGlobalObjects: false });
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    [Symbol.asyncDispose]: () => server[Symbol.asyncDispose](),
  };
}

function* listChecksums(
  directory: string,
): Generator<[string, { size: number; checksum: string }]> {
  for (const entry of readdirSync(directory, { recursive: true, withFileTypes: true })) {
    if (!entry.isFile()) continue;
    const path = join(entry.parentPath, entry.name);
    const bytes = readFileSync(path);
    const checksum = `sha256-${createHash("sha256").update(bytes).digest("hex")}`;
    yield [`/${relative(directory, path)}`, { size: bytes.length, checksum }];
  }
}
