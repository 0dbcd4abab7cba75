// An agent's loop on a shell: run a command, and answer it for as long as it waits for input.
import { type ExecResult, openShell } from "@livepty/livepty";

const commands = [
  "cd $(mktemp -d) && touch notes.txt",
  "rm -i notes.txt",
  "read -s -p 'Password: ' secret && echo \"${#secret} characters\"",
  "sleep 1; rmdir $PWD && echo cleaned up",
];

/** This is where an agent would ask its model, with the output so far. */
function answer({ asks, output }: ExecResult): string {
  if (asks === "password") return "open sesame";
  return output.endsWith("?") ? "y" : "";
}

await using shell = await openShell({ shell: "bash" });
for (const command of commands) {
  console.log(`$ ${command}`);
  for (let result = await shell.exec(command);; result = await shell.result()) {
    if (result.output) console.log(result.output);
    if (result.state === "waiting") await shell.submit(answer(result));
    else if (result.state !== "busy") {
      console.log(`[exit ${result.exitCode}]`);
      break;
    }
  }
}
