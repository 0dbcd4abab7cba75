/**
 * Screens, transcripts and their formats. Nothing here starts a process or uses an API of one
 * runtime, so it also loads where there is no FFI.
 *
 * @module
 */
export { LiveptyError } from "../base/livepty_error.ts";
export { diffLines } from "../terminal/screen/diff_lines.ts";
export { LiveTerminal, type LiveTerminalOptions } from "../terminal/live_terminal.ts";
export { MAX_VIEWPORT, MIN_VIEWPORT } from "../base/size.ts";
export { lineText, spansText } from "../terminal/transcript/line_text.ts";
export {
  type FlushOptions,
  Transcript,
  type TranscriptOptions,
} from "../terminal/transcript/transcript.ts";
export { transcript } from "../terminal/transcript/whole_transcript.ts";
export type * from "../terminal/types.ts";
export { ansiRow } from "./write/ansi_row.ts";
export { AsciicastRecorder, type AsciicastRecorderOptions } from "./write/asciicast_recorder.ts";
export { formatScreen, type FormatScreenOptions, type ScreenJson } from "./format_screen.ts";
export { CONTENT_TYPES, type Format, FORMATS, TEXT_FORMATS, type TextFormat } from "./formats.ts";
export { type Highlight, highlighted, type HighlightedOptions } from "./highlighted.ts";
export { render, type RenderedPart, type RenderOptions } from "./render.ts";
export { RenderError } from "./render_error.ts";
