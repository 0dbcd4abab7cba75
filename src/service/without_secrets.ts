import process from "node:process";
import type { ProcessOptions } from "../pty/types.ts";
import type { ProcessHost } from "./types.ts";

/** A shorter secret, such as "test", could be part of `PATH` by chance. */
const MIN_SUBSTRING_SECRET_CHARS = 12;

/** Wraps `host`, so that children inherit no token variable and none that contains a secret. */
export function withoutSecrets(host: ProcessHost, secrets: string[]): ProcessHost {
  const containsSecret = (value: string): boolean =>
    secrets.some((secret) =>
      secret.length < MIN_SUBSTRING_SECRET_CHARS
        ? value.split(/[\s=]/).includes(secret)
        : value.includes(secret)
    );

  function removeSecrets<Options extends ProcessOptions>(options: Options): Options {
    const env = { ...options.env };
    for (const [name, value] of Object.entries({ ...process.env, ...env })) {
      if (/^LIVEPTY_(READ_)?TOKEN$/.test(name) || containsSecret(value ?? "")) {
        env[name] = undefined;
      }
    }
    return { ...options, env };
  }

  return {
    run: (command, options) => host.run(command, removeSecrets(options)),
    spawn: (command, options, id) => host.spawn(command, removeSecrets(options), id),
    openShell: (options, id) => host.openShell(removeSecrets(options), id),
  };
}
