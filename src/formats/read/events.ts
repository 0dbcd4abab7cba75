import { getViewportSize, type PtySize } from "../../base/size.ts";
import { RenderError } from "../render_error.ts";

/** Output, or a resize. An empty string precedes each wait for more input. */
export type RecordedEvent = string | PtySize;

/** Parses one file format into events. The text may be split at any offset. */
export interface RecordingReader {
  read(text: string): RecordedEvent[];
  end(): RecordedEvent[];
}

/** Validates a recorded size. Returns `undefined` for 0, which a recorder without a TTY writes. */
export function parseRecordedSize(size: PtySize, line?: number): PtySize | undefined {
  if (!size.rows || !size.cols) return;
  try {
    return getViewportSize(size);
  } catch (error) {
    throw new RenderError((error as Error).message, line);
  }
}
