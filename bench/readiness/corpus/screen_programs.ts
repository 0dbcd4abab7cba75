// Editors, pagers, monitors and other full-screen programs.
import type { Scenario } from "../scenario.ts";

const files = {
  "lines.txt": Array.from({ length: 500 }, (_, index) => `line ${index + 1}.\n`)
    .join(""),
};
const REPOSITORY = "git init -q; git config user.name Ann; git config user.email ann@example.com;" +
  "git add lines.txt; git commit -qm 'First commit'; echo changed >>lines.txt";

const createVi = (program: string): Scenario => ({
  command: `${program} --clean -n lines.txt`,
  files,
  ready: "line 20.",
  steps: [
    { type: "ihello ", expect: "hello line 1." },
    {
      press: ["Escape"],
      expect: (session) => !session.terminal.snapshot().join().includes("INSERT"),
    },
    { submit: ':echo system("sleep 1.2") . 6 * 7', expect: /^42/m },
    { type: "G", expect: "line 500." },
  ],
});

const createEditor = (command: string, ready: string): Scenario => ({
  command,
  ready,
  steps: [{ type: "hello", expect: "hello" }, { submit: " there", expect: "hello there" }, {
    type: "again",
    expect: "again",
  }],
});

const createPager = (command: string): Scenario => ({
  command,
  files,
  ready: "line 20.",
  steps: [{ press: ["Space"], expect: "line 40." }, { submit: "/line 300", expect: /line 3[16]5/ }],
});

export default {
  vim: createVi("vim"),
  nvim: createVi("nvim"),
  helix: {
    command: "hx lines.txt",
    files,
    ready: "line 20.",
    steps: [{ type: "ihello ", expect: "hello line 1." }, { press: ["Escape"], expect: "NOR" }, {
      submit: ":sh sleep 1.2; expr 6 + 36",
      expect: /\b42\b/,
    }],
  },
  emacs: createEditor("emacs -Q -nw new.txt", "new.txt"),
  nano: createEditor("nano --ignorercfiles", "Exit"),
  micro: createEditor("micro new.txt", "new.txt"),
  "busybox-vi": {
    command: "busybox vi lines.txt",
    files,
    ready: "line 20.",
    steps: [{ type: "G", expect: "line 500." }, { type: "ihello ", expect: "hello line" }],
  },
  less: createPager("less lines.txt"),
  more: createPager("more lines.txt"),
  top: {
    command: "top",
    ready: "COMMAND",
    steps: [{ type: "h", expect: "to continue" }, { type: "q", expect: "COMMAND" }],
  },
  htop: {
    command: "htop",
    ready: "F10Quit",
    steps: [{ press: ["F1"], expect: "CPU usage bar" }, { press: ["Space"], expect: "F10Quit" }],
  },
  btop: {
    command: "btop --utf-force",
    ready: "Pid:",
    steps: [{ press: ["f", "w", "x", "j", "z"], expect: "wxjz" }, {
      press: ["Backspace", "Backspace", "y"],
      expect: "wxy",
    }],
  },
  fzf: {
    command: "fzf --exact --preview 'sleep 0.8; echo preview {}' <lines.txt",
    files,
    env: { SHELL: "sh" },
    ready: "preview line 1.",
    steps: [{ type: "432", expect: "preview line 432." }, { type: "x", expect: "0/500" }],
  },
  ncdu: {
    command: "ncdu .",
    files: { ...files, "directory/inner.txt": "" },
    ready: "lines.txt",
    steps: [{ type: "?", expect: "ncdu help" }, { type: "2", expect: "more --" }],
  },
  tig: {
    command: "tig",
    files,
    setup: REPOSITORY,
    ready: "First commit",
    steps: [{ type: "s", expect: "Changes not staged" }, { type: "h", expect: "Quick reference" }],
  },
  lazygit: {
    command: "lazygit",
    files: {
      ...files,
      ".config/lazygit/config.yml": "disableStartupPopups: true\nupdate:\n  method: never\n",
    },
    setup: REPOSITORY,
    ready: "First",
    steps: [{ type: "4", expect: "Author: Ann" }, { type: "?", expect: "Keybindings" }],
  },
  "git-add": {
    command: "git add --patch",
    files,
    setup: REPOSITORY,
    ready: /Stage this hunk.*\?$/,
    steps: [{ submit: "?", expect: /\?\n[^]*Stage this hunk.*\?$/ }],
  },
  whiptail: {
    command: "whiptail --inputbox Name? 8 40",
    ready: "<Ok>",
    steps: [{ type: "Ann", expect: "Ann" }, { type: " Lee", expect: "Ann Lee" }],
  },
  dialog: {
    command: "dialog --inputbox Name? 8 40 --and-widget --msgbox Thanks 8 40",
    ready: "Cancel",
    steps: [{ type: "Ann", expect: "Ann" }, { press: ["Enter"], expect: "Thanks" }],
  },
  pinentry: {
    command: "sh -c 'GPG_TTY=$(tty) gpg --symmetric lines.txt; echo ended; cat'",
    files,
    teardown: "gpgconf --kill all",
    ready: "Passphrase:",
    steps: [{ type: "correct-horse-7", expect: "***************" }, {
      press: ["Enter"],
      expect: /re-enter[^]*Passphrase: _/,
    }],
  },
  textual: {
    command: "python3 $PROJECT_DIRECTORY/test/readiness/programs/textual_form.py",
    ready: "▔",
    steps: [{ submit: "one", expect: "sent one." }, { submit: "two", expect: "sent two." }],
  },
  ink: {
    command: "node $PROJECT_DIRECTORY/test/session/programs/ink_form.mjs",
    steps: [{ submit: "one", expect: "sent one." }, { submit: "two", expect: "sent two." }],
  },
} satisfies Record<string, Scenario>;
