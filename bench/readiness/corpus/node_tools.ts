// Watchers, development servers and prompt libraries.
import type { Scenario } from "../scenario.ts";

const setup = "ln -s $PREFIX_DIRECTORY/npm/node_modules .";
const SLEEP = "await new Promise((resolve) => setTimeout(resolve, 1500));";
/** Prints how often it has run, so that each run has a different result. */
const RUN_COUNT = `(fs.appendFileSync("runs", "x"), fs.statSync("runs").size)`;

const createWizard = (source: string, steps: Scenario["steps"], ready: string): Scenario => ({
  command: "node wizard.mjs",
  files: { "wizard.mjs": source },
  setup,
  ready,
  steps,
});

export default {
  vitest: {
    command: "vitest --watch",
    setup,
    files: {
      "slow.test.js": `import fs from "node:fs"; import { test } from "vitest";
        test("slow", async () => { ${SLEEP} console.log("run", ${RUN_COUNT}); });`,
    },
    ready: "Waiting for file changes",
    steps: [{ type: "r", expect: /run 2[^]*Waiting for file changes/ }, {
      type: "h",
      expect: "Watch Usage",
    }, { press: ["Enter"], expect: /run 3[^]*Waiting for file changes/ }],
  },
  "tsx-watch": {
    command: "tsx watch work.mjs",
    files: {
      "work.mjs": `import fs from "node:fs"; ${SLEEP} console.log("run", ${RUN_COUNT});`,
    },
    ready: "run 1",
    steps: [{ press: ["Enter"], expect: "run 2" }],
  },
  "tsx-server": {
    command: "tsx watch server.mjs",
    files: {
      "server.mjs": `import fs from "node:fs"; import http from "node:http";
        http.createServer().listen(0, "127.0.0.1", () => console.log("run", ${RUN_COUNT}));`,
    },
    ready: "run 1",
    steps: [{ press: ["Enter"], expect: "run 2" }],
  },
  vite: {
    command: "vite --host 127.0.0.1",
    ready: "to show help",
    steps: [{ submit: "h", expect: "to quit" }, { submit: "r", expect: "server restarted" }],
  },
  clack: {
    command: "node $PROJECT_DIRECTORY/test/readiness/programs/clack_wizard.mjs",
    ready: "After start?",
    steps: [{ submit: "one", expect: "After one?" }, { submit: "two 1200", expect: "After two?" }, {
      submit: "three",
      expect: "After three?",
    }],
  },
  inquirer: createWizard(
    `import { confirm, input, password, select } from "@inquirer/prompts";
    await input({ message: "Name" });
    await select({ message: "Color", choices: ["red", "blue"] });
    ${SLEEP}
    await password({ message: "API key", mask: true });
    await confirm({ message: "Proceed?" });`,
    [{ submit: "Ann", expect: "blue" }, { press: ["Down"], expect: "❯ blue" }, {
      press: ["Enter"],
      expect: "API key",
    }, { submit: "secret", expect: "Proceed?" }],
    "Name",
  ),
  enquirer: createWizard(
    `import enquirer from "enquirer";
    await enquirer.prompt([{ type: "multiselect", name: "a", message: "Colors", choices: ["red", "blue"] },
      { type: "password", name: "b", message: "Password" },
      { type: "input", name: "c", message: "Name" },
    ]);`,
    [{ press: ["Down", "Space"], expect: "blue" }, { press: ["Enter"], expect: "Password" }, {
      submit: "secret",
      expect: "Name",
    }],
    "blue",
  ),
  prompts: createWizard(
    `import prompts from "prompts";
    await prompts({ type: "text", name: "a", message: "Name" });
    ${SLEEP}
    await prompts({ type: "toggle", name: "b", message: "Proceed?" });`,
    [{ type: "Ann", expect: "Ann" }, { press: ["Enter"], expect: "Proceed?" }],
    "Name",
  ),
  "late-dialog": createWizard(
    String.raw`process.stdin.setRawMode(true).on("data", () => {
      process.stdout.write("\x1b]7501;state=blocked:kind=permission\x07");
      setTimeout(() => console.log("Allow this command?"), 400);
    });
    console.log("Press a key");`,
    [{ press: ["Enter"], expect: "Allow this command?" }],
    "Press a key",
  ),
} satisfies Record<string, Scenario>;
