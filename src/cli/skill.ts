import { print } from "./io/print.ts";

const SKILL = `---
name: livepty
description: Drive interactive terminal programs (shells, REPLs, debuggers, editors, installers, ssh) and long-running servers or watchers. Use it when a command asks questions, needs a terminal, or must keep running between your calls.
---

# livepty

Sessions have names and run until you stop them. Each call waits until the program needs input or
exits, so never sleep or poll. A reply has the state, then all that is new since the last reply.

## Commands in a shell

\`\`\`sh
livepty start sh                   # your shell; the directory and variables persist
livepty exec sh 'make test'        # prints the output, exits with its code
livepty exec sh --max-chars 4000 make  # only the start and end of long output
livepty commands sh                # earlier commands; add an index for one's output
\`\`\`

Exit code 123 means that the command waits for input: answer with \`send\`. 124 means that it still
runs after \`--timeout\` (30s). Either way, \`livepty exec sh\` prints the rest. After \`ssh\`, \`su\` or
\`docker exec\` reaches a prompt, \`livepty adopt sh\` makes \`exec\` work there.

## Interactive programs

\`\`\`sh
livepty start py --env PYTHON_HISTORY=/dev/null -- python3
livepty send py --submit '6 * 7'   # a line and Enter
livepty send py --press Ctrl+C     # keys: Enter, Escape, Tab, 'Down Down Enter'
livepty screen py                  # the whole screen; --format png > screen.png for a picture
\`\`\`

\`send\` also takes \`--type TEXT\`, \`--paste TEXT\`, \`--click TEXT\` and \`--wait TEXT\`, performed in order.
\`highlighted:\` in a reply is a menu's current choice. Never put a password in an argument: pipe it to
\`livepty send NAME --secret\`, or let the user type it at \`livepty attach NAME\` or \`livepty view\`.

## Servers and watchers

\`\`\`sh
livepty start dev --replace --wait 'ready in' -- npm run dev   # restarts it if it exists
livepty wait dev --fresh --regex 'Found \\d+ errors?' 'error TS'   # the next match of either
livepty read dev                   # what is new, without waiting
\`\`\`

## Several sessions

\`\`\`sh
livepty ls                         # each one's state, prompt and unread output
livepty wait --any --fresh         # the next one that needs input or exits
livepty stop a b                   # always stop what you started
\`\`\`

A state that is marked as a guess may be early: wait for a text that you expect before you answer.
If a reply says that a person typed, read the screen before you send more.
\`livepty help COMMAND\` lists all options.
`;

/** `livepty skill`. */
export async function printSkill(): Promise<number> {
  await print(SKILL);
  return 0;
}
