import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import process from "node:process";
import { test } from "node:test";
import { run } from "../../mod.ts";
import { getScriptCommand } from "../support/runtime.ts";
import { createTempDirectory } from "../support/temp_directory.ts";
import { onLinux } from "./assertions.ts";

// In a mount namespace, on a copy of /etc, so that the machine's own users stay as they are.
const AS_NEW_USER = `set -e
  cp -a /etc "$HOME/etc"; mount --bind "$HOME/etc" /etc; mount -t tmpfs none /run
  mount -t tmpfs none /var/lib/sudo; mount -t tmpfs none /var/log
  for user in first second; do useradd -M -d "$HOME" $user; echo $user:sesame | chpasswd; done
  printf 'Defaults use_pty, !lecture, !fqdn\\nfirst ALL=(second) ALL\\n' >/etc/sudoers
  exec setpriv --reuid first --regid first --clear-groups "$@"`;

const options = process.getuid() === 0 ? onLinux("su", "sudo", "setpriv") : { skip: "needs root" };

test("su and sudo are busy until they end or ask again", options, async () => {
  using home = createTempDirectory();
  chmodSync(home.path, 0o777);
  const script = getScriptCommand("test/readiness/programs/other_user.ts");
  const env = { HOME: home.path, PATH: `${process.env.PATH}:/usr/sbin` };
  const command = ["unshare", "--mount", "sh", "-c", AS_NEW_USER, "sh", ...script];
  const { exitCode, output } = await run(command, { env });
  assert.equal(exitCode, 0, output);
});
