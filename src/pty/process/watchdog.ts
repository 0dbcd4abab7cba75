// A Worker gets no event when it is terminated or when the host exits. So a shell watches it, and
// kills its sessions once the pipe between the two has closed.
import { Buffer } from "node:buffer";
import { cString, getFunctionAddress, libc } from "../../../ffi/libc.ts";
import { setCloseOnExec } from "../io/descriptors.ts";

// Without /proc, as on macOS, it reaches only the child's own process group.
const SCRIPT = `trap '' HUP INT QUIT TERM TSTP; exec >/dev/null 2>&1; cd /
ids=' '
while read -r change id; do
  case $change in +) ids="$ids$id " ;; -) ids="\${ids%% $id *} \${ids#* $id }" ;; esac
done
for id in $ids; do kill -9 "-$id"; done
for round in 1 2 3; do
  [ "$ids" = ' ' ] || for file in /proc/[0-9]*/stat; do
    read -r line <"$file" && set -- \${line##*) } || continue
    case $ids in *" $4 "*) kill -9 "\${line%% *}" ;; esac
  done
done`;

let pipe: number | undefined;

/** Adds or removes a session that the watchdog kills when this Worker ends. */
export function updateWatchdog(change: "+" | "-", sessionId: number): void {
  pipe ??= startWatchdog();
  const line = Buffer.from(`${change} ${sessionId}\n`);
  if (pipe !== undefined) libc.write(pipe, line, line.length);
}

function startWatchdog(): number | undefined {
  const stream = libc.popen(cString(SCRIPT), cString("w"));
  if (stream === 0n) return undefined;
  const fd = libc.fileno(stream);
  setCloseOnExec(fd);
  // The C library calls a key's destructor when the thread ends. `pclose` also reaps the shell.
  const key = new BigUint64Array(1);
  if (libc.pthread_key_create(key, getFunctionAddress("pclose")) === 0) {
    libc.pthread_setspecific(key[0], stream);
  }
  return fd;
}
