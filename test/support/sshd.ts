import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import process from "node:process";
import { createTempDirectory } from "./temp_directory.ts";

export const SSHD = "/usr/sbin/sshd";

/**
 * Starts an sshd on loopback, which accepts this user with a key and a temporary home.
 * `command` is ssh with its options and the host: add `-t` or a remote command after it.
 */
export async function startSshd() {
  const directory = createTempDirectory();
  const path = (name) => join(directory.path, name);
  for (const key of ["host", "user"]) {
    execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", path(key)]);
  }
  // As root it requires this directory, which its service would otherwise make at each start.
  if (process.getuid() === 0) mkdirSync("/run/sshd", { recursive: true });
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  const config = [
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey ${path("host")}`,
    `AuthorizedKeysFile ${path("user.pub")}`,
    `SetEnv HOME=${directory.path} HISTFILE=/dev/null LANG=C.UTF-8`,
    "PasswordAuthentication no",
    "PidFile none",
    "PrintLastLog no",
    "PrintMotd no",
    "StrictModes no",
    "MaxStartups 100",
  ];
  writeFileSync(path("config"), config.join("\n"));
  const server = spawn(SSHD, ["-D", "-e", "-f", path("config")], {
    stdio: ["ignore", "ignore", "pipe"],
  });
  const exited = once(server, "exit");
  const [firstOutput] = await once(server.stderr, "data");
  server.stderr.resume();
  const options = ["StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null", "LogLevel=ERROR"]
    .concat("IdentitiesOnly=yes", "IdentityAgent=none").flatMap((option) => ["-o", option]);
  const sshd = {
    home: directory.path,
    command: ["ssh", "-F", "none", "-i", path("user"), "-p", `${port}`, ...options, "127.0.0.1"],
    async [Symbol.asyncDispose]() {
      server.kill();
      await exited;
      server.stderr.destroy();
      directory[Symbol.dispose]();
    },
  };
  if (/listening/.test(firstOutput)) return sshd;
  await sshd[Symbol.asyncDispose]();
  throw new Error(`sshd did not start: ${firstOutput}`);
}
