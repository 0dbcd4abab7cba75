// The only module that interprets the text of a prompt.
import type { CursorLine } from "./cursor_line.ts";

/** What the text at the cursor is. */
export type PromptKind =
  /** The cursor is on an empty line. */
  | "none"
  /** A progress message: `Building...`, `42%` or a spinner. */
  | "progress"
  /** Text that may be a prompt or a message: `Fetching`, or `Name:` on the line above. */
  | "ambiguous"
  /** A shell's prompt: `$`, `#`, `%`, `❯` or `~/src>`. */
  | "shell"
  /** Another command prompt: `>>>`, `(gdb)` or `sqlite>`. */
  | "repl"
  /** A prompt for the rest of a statement: `>`, `quote>` or `...`. */
  | "continuation"
  /** `Continue?`, `Overwrite [y/N]` or `Press Enter`. */
  | "question"
  /** The label of an input field: `Name:`. */
  | "field"
  /** The label of a field for a secret: `Password:` or `? API key`. */
  | "password"
  /** A pager's prompt: `:`, `--More--` or `(END)`. */
  | "pager";

/** The result of {@link classifyPrompt}. */
export interface Prompt {
  kind: PromptKind;
  /** The text before the cursor, trimmed. */
  text: string;
  /** What the program asks: the cursor's line or, if that has no word, the nearest label above. */
  label: string;
  /** Whether `kind` is certainly a prompt: not `none`, `progress` or `ambiguous`. */
  isPrompt: boolean;
  /** Whether the program cannot continue without an answer, unlike a REPL or a server. */
  isRequest: boolean;
  /** Whether the cursor is hidden or has text after it, as in a menu or a form. */
  isForm: boolean;
  /** Whether a pager shows the end of its input. */
  isLastPage: boolean;
  /** The number of lines of the menu, form or full screen that show a progress message. */
  progressLineCount: number;
}

/** The number of lines above the cursor that are searched for a menu's question. */
const MENU_LINE_COUNT = 15;
/** The number of lines above the cursor that can belong to its field: label, border and padding. */
const FIELD_LINE_COUNT = 4;
const MAX_LABEL_LENGTH = 400;

const YES_OR_NO = /\by(?:es)?\/no?\b/i;
const QUESTIONS = [
  /\?:?$/,
  YES_OR_NO,
  // `Press Enter...` or `Please type your name`, but not `Type checking` or `Press Ctrl+C`.
  /^(?:[^\w\s] +)?(?:please )?(?:enter|press|hit|paste|type(?!.check|.error))(?![\w@-]| ctrl.c\b)/i,
  /\bctrl[+-]d (?:to|when)\b/i,
];
const REQUEST_KINDS: PromptKind[] = ["question", "field", "password"];
/** `press h + enter to show help` or `Press q to quit`, as a server or a watcher prints. */
const SHORTCUT_HINT =
  /\b(?:press|hit)\b.*\b(?:help|quit|exit|stop|restart|rerun|show|trigger)\b[^?:]*$/i;
const SHELL = /[$#%]$|^[^\s?]*[/~@].*>$|[❯→]$/;
const CONTINUATION = /^(?:(?:\w*quote|heredoc)?>|\.\.\.|…|\|)$/;
const PAGER = /^:$|\(END\)|--More--|q to quit\)$|^lines \d+-\d+/;
const PROGRESS = /(?:.\.\.\.|.…|\d\s?%\]?)$|^[⠁-⣿]/;
/** A progress message anywhere in a line: `Loading...`, or a spinner before a word. */
const INLINE_PROGRESS = /\b\p{L}+ing\b[^.…│]{0,40}(?:\.\.\.|…)|(?:^|\s)[⠁-⣿◐◓◑◒] +\p{L}{3}/u;
/** `Installing:`, `Working (please wait)` or `Step [1/3]`, which only end like a prompt. */
const MESSAGE = /^\w+ing\b.*[:\])-]$|\d\/\d+[\])]:?$/;
const REPL = /[>\])»-]$/;
/** A label ends in a colon or an arrow, or starts with the marker of a wizard's open question. */
const FIELD = /[:：›»‣]$|^[?◆] /;
const BOX_BORDER = /^[│┃║|]/;
const SECRET = new RegExp(
  String.raw`\b(?:pass(?:word|phrase|code|wort)|pin|otp|kennwort|mot de passe|contraseña|senha|` +
    String
      .raw`wachtwoord|hasło|heslo|lösenord|salasana|parola)\b|пароль|密码|密碼|パスワード|암호|` +
    String.raw`\b(?:(?:api|access|secret)[ _-]?key|token|secret|` +
    String
      .raw`(?:one-time|verification|security|authentication|2fa|mfa) code)\b\W*(?:$|[(\[]|for )`,
  "i",
);

/**
 * Classifies the text at the cursor.
 *
 * @param line The result of `getCursorLine`. Only `text` is required.
 */
export function classifyPrompt(line: Pick<CursorLine, "text"> & Partial<CursorLine>): Prompt {
  const { textAfter = "", linesAbove = [], linesBelow = [], cursorVisible = true } = line;
  const text = line.text.trim().slice(-MAX_LABEL_LENGTH);
  const wholeLine = (line.text + textAfter).trim().slice(-MAX_LABEL_LENGTH);
  // The last line may be a multiplexer's status line.
  const isForm = !cursorVisible || textAfter !== "" || linesBelow.slice(0, -1).some(Boolean);
  const fieldLines = [...linesAbove.slice(-FIELD_LINE_COUNT), wholeLine];

  let kind = classifyText(text);
  if (isForm && kind !== "shell" && hasSecretLabel(fieldLines)) kind = "password";
  else if (kind === "none") {
    const kindAbove = classifyText(linesAbove.at(-1) ?? "");
    if (kindAbove === "question") kind = "question";
    // On a line of its own, `Name:` may also be a heading.
    else if (kindAbove === "field" || kindAbove === "password") kind = "ambiguous";
  }

  const menuLines = linesAbove.slice(-MENU_LINE_COUNT);
  const label = hasWord(wholeLine)
    ? wholeLine
    : menuLines.findLast((above) => /[?◆]/.test(above)) ?? (wholeLine || menuLines.at(-1) || "");
  const activeLines = [...line.inAltScreen ? linesAbove : linesAbove.slice(-2), wholeLine]
    .concat(linesBelow);
  const isPrompt = kind !== "none" && kind !== "progress" && kind !== "ambiguous";
  return {
    kind,
    text,
    label,
    isPrompt,
    isRequest: REQUEST_KINDS.includes(isForm && !isPrompt ? classifyText(label) : kind) &&
      !SHORTCUT_HINT.test(label),
    isForm,
    isLastPage: kind === "pager" && text.includes("(END)"),
    progressLineCount: activeLines.filter((active) => INLINE_PROGRESS.test(active)).length,
  };
}

function classifyText(fullText: string): PromptKind {
  const text = fullText.slice(-MAX_LABEL_LENGTH);
  if (text === "") return "none";
  if (PAGER.test(text)) return "pager";
  if (CONTINUATION.test(text)) return "continuation";
  if (SHELL.test(text) && !PROGRESS.test(text)) return "shell";
  if (isSecretLabel(text) && FIELD.test(text)) return "password";
  if (QUESTIONS.some((pattern) => pattern.test(text))) return "question";
  if (PROGRESS.test(text)) return "progress";
  if (MESSAGE.test(text)) return "ambiguous";
  return FIELD.test(text) ? "field" : REPL.test(text) ? "repl" : "ambiguous";
}

/** Whether the label of a form's field, which is the last of `lines` with a word, names a secret. */
function hasSecretLabel(lines: string[]): boolean {
  const label = lines.findLast(hasWord)?.slice(-MAX_LABEL_LENGTH) ?? "";
  // A dialog's text can wrap inside its box.
  if (BOX_BORDER.test(label) && !FIELD.test(label)) {
    return lines.some((text) => BOX_BORDER.test(text) && isSecretLabel(text));
  }
  return isSecretLabel(label) && FIELD.test(label);
}

function isSecretLabel(text: string): boolean {
  return SECRET.test(text) && !YES_OR_NO.test(text);
}

function hasWord(text: string): boolean {
  return /\p{L}/u.test(text);
}
