// Installs the package as users do, into projects outside the checkout, and uses it on each
// runtime. The tarball and the JSR package hold the working tree, and the git URL the last commit.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { build } from "esbuild";
import { startJsrMirror } from "./jsr_mirror.ts";

type Environment = Record<string, string | undefined>;

const MAX_UNPACKED_BYTES = 10_000_000;

const checkout = process.cwd();
const manifest = JSON.parse(fs.readFileSync("package.json", "utf8"));
const jsrManifest = JSON.parse(fs.readFileSync("deno.json", "utf8"));
const userProgram = fs.readFileSync("scripts/package_user.ts", "utf8");
const getToolPath = (name: string): string => join(checkout, "node_modules/.bin", name);
const RUNTIMES = {
  bun: [getToolPath("bun"), "run"],
  deno: [getToolPath("deno"), "run", "--allow-all", "--check"],
  node: [process.execPath],
};

using temporaryDirectory = fs.mkdtempDisposableSync(join(tmpdir(), "livepty-package-"));
const createDirectory = (name: string): string =>
  fs.mkdtempSync(join(temporaryDirectory.path, name));

checkManifests();
// Each must end before the directory is removed, even if another has failed.
const results = await Promise.allSettled([checkTarball().then(checkJsr), checkGitInstall()]);
for (const result of results) if (result.status === "rejected") throw result.reason;

function checkManifests(): void {
  const specifiers = Object.entries(manifest.dependencies)
    .map(([name, range]) => [name, `npm:${name}@${range}`]);
  assert.equal(jsrManifest.version, manifest.version);
  const imports = Object.entries(jsrManifest.imports).filter(([name]) =>
    !name.startsWith("@types/")
  );
  assert.deepEqual(imports.sort(), specifiers.sort());
  assert.deepEqual(Object.keys(jsrManifest.exports).sort(), Object.keys(manifest.exports).sort());
  assert.equal(manifest.publishConfig.access, "public");
  for (const entry of Object.keys(manifest.exports).filter((entry) => entry !== "./main")) {
    assert.ok(userProgram.includes(`"${join(manifest.name, entry)}"`), `Nothing uses ${entry}`);
  }
}

async function checkTarball(): Promise<void> {
  const directory = createDirectory("pack");
  await runCommand(["npm", "pack", "--pack-destination", directory]);
  const project = await installPackage(join(directory, fs.readdirSync(directory)[0]));
  const packageDirectory = join(project, "node_modules", manifest.name);
  checkSize(packageDirectory);
  checkReadmeLinks(packageDirectory);
  await checkRuntimes(project, "tarball");
  await checkDeclarations(project);
  await checkBundles(project);
  await checkNodePtyOverride(project);
}

/** Applies the override of docs/node-pty.md, and runs node-pty's contract through it. */
async function checkNodePtyOverride(cwd: string): Promise<void> {
  const target = `dependencies.node-pty=file:node_modules/${manifest.name}/node-pty`;
  await runCommand(["npm", "pkg", "set", target, "overrides.node-pty=$node-pty"], { cwd });
  await runCommand(["npm", "install", "--prefer-offline", "--no-audit"], { cwd });
  fs.copyFileSync(join(checkout, "test/node_pty/contract.cjs"), join(cwd, "contract.cjs"));
  for (const [runtime, command] of Object.entries(RUNTIMES)) {
    const results = await runCommand([...command, "contract.cjs", "node-pty"], { cwd });
    assert.match(results, /^(.*"error":null}\n)+$/);
    console.log(`ok: as node-pty, on ${runtime}`);
  }
}

async function checkGitInstall(): Promise<void> {
  const logDirectory = createDirectory("logs");
  const env = { ...process.env, npm_config_logs_dir: logDirectory };
  await checkRuntimes(await installPackage(`git+${pathToFileURL(checkout)}`, env), "git URL");
  const logs = fs.globSync(`${logDirectory}/*`).map((path) => fs.readFileSync(path, "utf8")).join();
  assert.ok(/packumentCache \S+\/esbuild /.test(logs), "npm's log does not list what it fetches");
  assert.ok(!/packumentCache \S+\/(deno|bun) /.test(logs), "The build installed the test tools");
}

/** Creates a project that depends on `specifier`, and returns its directory. */
async function installPackage(specifier: string, env?: Environment): Promise<string> {
  const cwd = createDirectory("project");
  fs.writeFileSync(join(cwd, "package.json"), `{ "private": true, "type": "module" }`);
  fs.writeFileSync(join(cwd, "main.ts"), userProgram);
  await runCommand(["npm", "install", "--prefer-offline", "--no-audit", specifier], { cwd, env });
  return cwd;
}

async function checkRuntimes(project: string, source: string): Promise<void> {
  for (const [runtime, command] of Object.entries(RUNTIMES)) {
    const env = createEnvironment(runtime, command[0]);
    assert.equal(await runCommand([...command, "main.ts"], { cwd: project, env }), "ok\n");
    await checkCommand([join(project, "node_modules/.bin/livepty")], env);
    console.log(`ok: from the ${source}, on ${runtime}`);
  }
}

/** Creates an environment with an empty home directory, and only one runtime on `PATH`. */
function createEnvironment(runtime: string, runtimePath: string): Environment {
  const home = createDirectory(runtime);
  fs.symlinkSync(runtimePath, join(home, runtime));
  return { PATH: `${home}:/usr/bin:/bin`, HOME: home, XDG_RUNTIME_DIR: home };
}

function checkSize(directory: string): void {
  const bytes = fs.globSync(`${directory}/**`).map((path) => fs.statSync(path))
    .reduce((sum, stats) => sum + (stats.isFile() ? stats.size : 0), 0);
  assert.ok(bytes <= MAX_UNPACKED_BYTES, `The package has ${bytes} bytes`);
  console.log(`ok: ${(bytes / 1e6).toFixed(1)} MB unpacked`);
}

function checkReadmeLinks(directory: string): void {
  const readme = fs.readFileSync(join(directory, "README.md"), "utf8");
  const paths = Array.from(readme.matchAll(/\]\((?!\w+:|#)([^)#]+)/g), ([, path]) => path);
  assert.ok(paths.length > 0);
  assert.deepEqual(paths.filter((path) => !fs.existsSync(join(directory, path))), []);
}

/** Checks with no `lib`, no `skipLibCheck`, and no runtime's types. */
async function checkDeclarations(cwd: string): Promise<void> {
  const flags = ["--noEmit", "--strict", "--target", "es2022"];
  await runCommand([getToolPath("tsc"), ...flags, "main.ts"], { cwd });
  console.log("ok: the declarations, with tsc --target es2022");
}

/** Runs bundles made by esbuild, away from any node_modules. */
async function checkBundles(project: string): Promise<void> {
  const cwd = createDirectory("bundles");
  const bundle = async (file: string, contents: string, options: object): Promise<string> => {
    const stdin = { contents, resolveDir: project, loader: "ts" } as const;
    const outfile = join(cwd, file);
    await build({ stdin, outfile, bundle: true, logLevel: "error", ...options });
    return outfile;
  };
  const esm = { platform: "node", format: "esm" };
  // `ws` is CommonJS, and an ES module has no `require` for its imports of built-ins.
  const js = `const require = process.getBuiltinModule("module").createRequire(import.meta.url);`;
  const esmWithServer = { ...esm, banner: { js } };
  const rootProgram = `import { spawn } from "${manifest.name}";
    await using session = await spawn(["echo", "ok"]);
    console.log((await session.waitFor("ok")).text);`;
  // CommonJS has no top-level await.
  const wrappedProgram = `${userProgram.replace(/^function/m, "(async () => {\n$&")}})();`;
  const browserProgram = `import { transcript } from "${manifest.name}/terminal";
    import { connect } from "${manifest.name}/client";
    console.log(...transcript(typeof connect === "function" ? "no\\rok" : ""));`;
  for (
    const path of [
      await bundle("root.mjs", rootProgram, esm),
      await bundle("program.mjs", userProgram, esmWithServer),
      await bundle("program.cjs", wrappedProgram, { platform: "node", minify: true }),
      await bundle("browser.js", browserProgram, { platform: "browser" }),
    ]
  ) assert.equal(await runCommand([process.execPath, path], { cwd }), "ok\n");
  const command = await bundle("livepty.mjs", `import "${manifest.name}/main";`, esmWithServer);
  await checkCommand([process.execPath, command], createEnvironment("node", process.execPath));
  console.log("ok: esbuild's bundles, as ESM, as CommonJS and for browsers");
}

/** From JSR, no setting of our deno.json applies, and no file of the package is on disk. */
async function checkJsr(): Promise<void> {
  const cwd = createDirectory("jsr");
  const deno = getToolPath("deno");
  await using mirror = await startJsrMirror(createDirectory("published"));
  const env = {
    ...process.env,
    JSR_URL: mirror.url,
    DENO_DIR: createDirectory("deno_dir"),
    XDG_RUNTIME_DIR: createDirectory("run"),
  };
  const flags = ["--allow-dirty", "--no-check", "--no-provenance", "--token", "none"];
  await runCommand(["sh", "scripts/publish_jsr.sh", ...flags], { env });
  fs.writeFileSync(join(cwd, "main.ts"), userProgram.replaceAll(`from "@`, `from "jsr:@`));
  assert.equal(await runCommand([deno, "run", "-A", "main.ts"], { cwd, env }), "ok\n");

  const installFlags = ["-g", "-A", "--root", cwd, "-n", "livepty", `jsr:${manifest.name}/main`];
  await runCommand([deno, "install", ...installFlags], { cwd, env });
  const livepty = join(cwd, "bin/livepty");
  await checkCommand([livepty], env);
  const server = spawn(livepty, ["serve", "--port", "0", "--json"], { cwd, env });
  const stderr = text(server.stderr);
  try {
    const { url, token } = JSON.parse(String(await once(server.stdout, "data")));
    const headers = { authorization: `Bearer ${token}` };
    const reply = await fetch(`${url}/run`, {
      method: "POST",
      headers,
      body: `{"command":["true"]}`,
    });
    assert.equal((await reply.json()).success, true);
  } finally {
    server.kill();
  }
  assert.equal(await stderr, "");
  console.log("ok: from JSR, on deno");
}

/** Runs the command, and the daemon that it starts, in a directory whose settings must not apply. */
async function checkCommand(command: string[], env: Environment): Promise<void> {
  const cwd = createDirectory("cwd");
  const markerPath = JSON.stringify(join(cwd, "preloaded"));
  const files = {
    ".env": "FROM_DOTENV=loaded\n",
    "bunfig.toml": `preload = ["./preload.js"]\n`,
    "preload.js": `require("node:fs").writeFileSync(${markerPath}, "");`,
    "deno.json": "not JSON",
  };
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(join(cwd, name), text);
  const livepty = (...args: string[]): Promise<string> =>
    runCommand([...command, ...args], { cwd, env });
  const program = ["sh", "-c", `echo "[$FROM_DOTENV]"; read line`];

  assert.ok((await livepty("--version")).includes(manifest.version));
  assert.equal(await livepty("snap", "--", ...program), "[]\n");
  await livepty("start", "demo", "--wait", "]", "--", ...program);
  try {
    assert.match(await livepty("screen", "demo"), /^\[\]$/m);
  } finally {
    await livepty("stop", "demo");
  }
  assert.deepEqual(fs.readdirSync(cwd).sort(), Object.keys(files).sort());
}

/** Returns the command's stdout, or throws with all of its output. */
async function runCommand(
  [program, ...args]: string[],
  options: { cwd?: string; env?: Environment } = {},
): Promise<string> {
  const { stdout } = await promisify(execFile)(program, args, options).catch((error) => {
    throw new Error(`${error.message}${error.stdout}`);
  });
  return stdout;
}
