import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { getProjectPath } from "./support/runtime.ts";

const CORE_LAYERS = ["base", "terminal", "formats", "pty", "readiness", "run", "session"];
/** What each directory may import. Type-only imports are exempt, except in `STRICT_LAYERS`. */
const ALLOWED_IMPORTS = {
  ffi: [],
  base: [],
  terminal: [],
  node_pty: ["ffi", "pty"],
  formats: ["terminal"],
  pty: ["ffi"],
  readiness: ["ffi", "pty", "terminal"],
  run: ["pty", "terminal", "readiness", "session"],
  session: ["pty", "terminal", "readiness"],
  testing: ["ffi", "session", "terminal", "formats"],
  service: ["terminal", "formats"],
  tools: ["service", "client", "http", "viewer", "root"],
  http: ["service", "mcp", "terminal", "formats"],
  viewer: ["http", "service", "formats", "terminal"],
  mcp: ["service", "terminal", "formats"],
  client: ["service", "http", "session", "pty", "terminal"],
  cli: [...CORE_LAYERS, "client", "service", "http", "viewer", "mcp", "root"],
};
const STRICT_LAYERS = ["ffi", ...CORE_LAYERS];

const getLayer = (path) => /^(?:src\/)?(\w+)\//.exec(path)?.[1] ?? "root";

/** A file's imports, as paths from the project's root or as package names. */
function getImports(path) {
  const statements = /^(?:import|export) (type )?[^;=]*?from "([^"]+)"|\bimport\("([^"]+)"\)/gm;
  return [...readFileSync(getProjectPath(path), "utf8").matchAll(statements)].map(
    (match) => {
      const name = match[2] ?? match[3];
      const local = name.startsWith(".");
      return {
        target: local ? join(dirname(path), name) : name,
        local,
        typeOnly: !!match[1],
      };
    },
  );
}

/** Every file and package that loading a file loads. */
function getTransitiveImports(path, seen = new Set()) {
  for (const { target, local, typeOnly } of getImports(path)) {
    if (typeOnly || seen.has(target)) continue;
    seen.add(target);
    if (local) getTransitiveImports(target, seen);
  }
  return [...seen];
}

test("each layer imports only the layers below it", () => {
  const files = ["ffi", "src"].flatMap((directory) =>
    readdirSync(getProjectPath(directory), { recursive: true }).map((file) => join(directory, file))
  ).filter((path) => path.endsWith(".ts"));
  const violations = files.flatMap((path) => {
    const layer = getLayer(path);
    return getImports(path)
      .filter(({ local, typeOnly }) => local && (!typeOnly || STRICT_LAYERS.includes(layer)))
      .filter(({ target }) =>
        !["base", layer, ...ALLOWED_IMPORTS[layer]].includes(getLayer(target))
      )
      .map(({ target }) => `${path} imports ${target}`);
  });
  assert.ok(files.length > 50);
  assert.deepEqual(violations, []);
});

test("only src/terminal/xterm/ imports xterm, behind emulator.ts, row.ts and as_written.ts", () => {
  const xtermDirectory = "src/terminal/xterm/";
  const internals = readFileSync(getProjectPath(`${xtermDirectory}internals.ts`), "utf8");
  const privateNames = new RegExp(`\\b(${["_core", ...internals.match(/\b_\w+/g)].join("|")})\\b`);
  const violations = readdirSync(getProjectPath("src"), { recursive: true })
    .map((file) => join("src", file))
    .filter((path) => /(?<!generated)\.ts$/.test(path) && !path.startsWith(xtermDirectory))
    .filter((path) =>
      privateNames.test(readFileSync(getProjectPath(path), "utf8")) ||
      getImports(path).some(({ target }) =>
        target.startsWith("@xterm/headless") ||
        target.startsWith(xtermDirectory) &&
          !["emulator.ts", "row.ts", "as_written.ts"].includes(target.slice(xtermDirectory.length))
      )
    );
  assert.deepEqual(violations, []);
});

test("the root loads no server or schema library", () => {
  assert.ok(getTransitiveImports("mod.ts").some((name) => name.startsWith("@xterm/headless")));
  assert.deepEqual(
    getTransitiveImports("mod.ts").filter((name) => /hono|zod|commander/.test(name)),
    [],
  );
});

test("the terminal and the API load no FFI, and the terminal nothing of a runtime", () => {
  assert.deepEqual(
    getTransitiveImports("src/http/mod.ts").filter((name) => /^ffi\//.test(name)),
    [],
  );
  assert.deepEqual(
    getTransitiveImports("src/formats/mod.ts").filter((name) => /^(ffi\/|node:)/.test(name)),
    [],
  );
});

test("imports form no cycle, not even of types", () => {
  const [done, cycles] = [new Set(), []];
  function visit(path, ancestors) {
    if (ancestors.includes(path)) {
      return cycles.push([...ancestors.slice(ancestors.indexOf(path)), path].join(" > "));
    }
    if (done.has(path) || path.endsWith(".generated.ts")) return;
    for (const { target, local } of getImports(path)) {
      if (local) visit(target, [...ancestors, path]);
    }
    done.add(path);
  }
  const { exports } = JSON.parse(readFileSync(getProjectPath("deno.json"), "utf8"));
  for (const entry of Object.values(exports)) visit(join(entry), []);
  assert.ok(done.size > 100);
  assert.deepEqual(cycles, []);
});

test("./pty loads none of the modules that are slow to start on Deno", () => {
  const slow = ["node:process", "node:path", "node:fs"];
  assert.deepEqual(
    getTransitiveImports("src/pty/mod.ts").filter((name) => slow.includes(name)),
    [],
  );
});
