import type { CommandDefinition } from "./options.ts";
import {
  createListParser,
  parseAddress,
  parseHostName,
  parseOrigin,
  parsePort,
  parsePositiveCount,
} from "./parse.ts";

/** The commands for other programs and agents. */
export const SERVER_COMMANDS = {
  serve: {
    summary: "serve the HTTP API and the viewer; the token is $LIVEPTY_TOKEN, or a new one",
    examples: ["livepty serve", "LIVEPTY_TOKEN=$(cat token) livepty serve --port 8080"],
    define: (command) =>
      command.option("--port <number>", "the port; 0 picks a free one", parsePort, 7680)
        .option("--host <address>", "the address to listen on", parseAddress, "127.0.0.1")
        .option(
          "--allow-host <name>",
          "also accept this Host header (repeatable)",
          createListParser(parseHostName),
        )
        .option(
          "--allow-origin <origin>",
          "accept requests from this origin (repeatable)",
          createListParser(parseOrigin),
        )
        .option(
          "--max-sessions <count>",
          "the limit on running programs (default: 256)",
          parsePositiveCount,
        )
        .option("--json", "print the address and a new token as JSON"),
    load: async () => (await import("../servers/serve.ts")).serveApi,
  },
  mcp: {
    summary: "serve the Model Context Protocol on stdin and stdout",
    examples: ['{ "mcpServers": { "livepty": { "command": "livepty", "args": ["mcp"] } } }'],
    define: (command) =>
      command.option(
        "--port <number>",
        "serve the viewer on this port, and print its URL to stderr",
        parsePort,
      ).option("--shared", "use the named sessions, which outlive the client"),
    load: async () => (await import("../servers/mcp.ts")).runMcpServer,
  },
  skill: {
    summary: "print a SKILL.md that teaches an agent the named sessions",
    examples: ["livepty skill > SKILL.md"],
    define: () => {},
    load: async () => (await import("../skill.ts")).printSkill,
  },
} satisfies Record<string, CommandDefinition>;
