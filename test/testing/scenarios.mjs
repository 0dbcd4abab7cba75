// Twenty tests of four programs, as data, so that other test kits can run them too.
// A step types text, presses keys, sees text, sees that text is gone, or sees the exit code.
import { fileURLToPath } from "node:url";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const script = (name) => (fault) => [path("../../node_modules/.bin/bun"), path(name), fault];

/** The command of each program, given the name of a fault to inject, or "". */
export const APPS = {
  ink: script("apps/ink_tasks.mjs"),
  clack: script("apps/clack_wizard.mjs"),
  fzf: (fault) => [
    "sh",
    "-c",
    'picked=$(printf "%s\\n" apple banana cherry grape | fzf -m $0) && echo picked $picked.',
    { "": "--no-mouse", fuzzy: "--exact", single: "--no-multi" }[fault],
  ],
  vim: (fault) => [
    "vim",
    "--clean",
    "-n",
    "-c",
    { "": "set nomore", undo: "map u <Nop>", sort: "cabbrev sort sort!" }[fault],
  ],
};

const name = [["see", "Project name?"], ["type", "demo"], ["press", "Enter"], ["see", "Language?"]];
const list = [["see", "4/4"]];
const tasks = [["see", "0 done"]];
const lines = [["see", "VIM"], ["type", "ipear"], ["press", "Enter"], ["type", "fig"], [
  "press",
  "Escape",
]];

// deno-fmt-ignore
export const SCENARIOS = {
  "ink starts on the first task": [...tasks, ["see", "> [ ] web server"]],
  "ink moves down": [...tasks, ["press", "Down", "Down"], ["see", "> [ ] database"]],
  "ink wraps around": [...tasks, ["press", "Up"], ["see", "> [ ] worker"]],
  "ink filters": [...tasks, ["type", "/web"], ["see", "filter: web"], ["gone", "database"]],
  "ink ticks a task and quits": [...tasks, ["press", "Down", "Enter"], ["see", "[x] web client"], ["type", "q"], ["exit", 0]],

  "clack takes the defaults": [...name, ["press", "Enter"], ["see", "Publish it?"], ["press", "Enter"], ["see", "Made demo in TypeScript"], ["exit", 0]],
  "clack needs a name": [["see", "Project name?"], ["press", "Enter"], ["see", "A name is needed"], ["gone", "Language?"]],
  "clack takes another language": [...name, ["press", "Down", "Down", "Enter"], ["see", "Publish it?"], ["press", "Enter"], ["see", "Made demo in Go"]],
  "clack hides a token": [...name, ["press", "Enter"], ["see", "Publish it?"], ["type", "y"], ["see", "Token?"], ["type", "hunter2"], ["gone", "hunter2"]],
  "clack can be cancelled": [...name, ["press", "Ctrl+C"], ["see", "Nothing was made"], ["exit", 2]],

  "fzf picks the first": [...list, ["press", "Enter"], ["see", "picked apple."], ["exit", 0]],
  "fzf moves up": [...list, ["press", "Up", "Up", "Enter"], ["see", "picked cherry."]],
  "fzf matches loosely": [...list, ["type", "bnn"], ["see", "1/4"], ["gone", "apple"], ["press", "Enter"], ["see", "picked banana."]],
  "fzf picks several": [...list, ["press", "Up", "Tab", "Tab", "Enter"], ["see", "picked banana apple."]],
  "fzf can be cancelled": [...list, ["type", "zz"], ["see", "0/4"], ["press", "Ctrl+C"], ["exit", 130]],

  "vim inserts": [["see", "VIM"], ["type", "ihello"], ["see", "-- INSERT --"], ["see", "hello"]],
  "vim sorts": [...lines, ["type", ":sort"], ["press", "Enter"], ["type", "ggJ"], ["see", "fig pear"]],
  "vim deletes and undoes": [...lines, ["type", "dd"], ["gone", "fig"], ["type", "u"], ["see", "fig"]],
  "vim substitutes": [...lines, ["type", ":%s/ea/ou/"], ["press", "Enter"], ["see", "pour"], ["gone", "pear"]],
  "vim guards unsaved text": [...lines, ["type", ":q"], ["press", "Enter"], ["see", "E37"], ["type", ":q!"], ["press", "Enter"], ["exit", 0]],
};

/** The command that a scenario runs. */
export const getCommand = (title, fault = "") => APPS[title.split(" ")[0]](fault);
