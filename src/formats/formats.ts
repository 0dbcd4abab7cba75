/** The formats that are text. */
export const TEXT_FORMATS = ["text", "json", "ansi", "html", "svg"] as const;

/** The formats in which a screen or a transcript can be written. */
export const FORMATS: readonly [...typeof TEXT_FORMATS, "png"] = [...TEXT_FORMATS, "png"];

/** One of {@linkcode TEXT_FORMATS}. */
export type TextFormat = (typeof TEXT_FORMATS)[number];

/** One of {@linkcode FORMATS}. */
export type Format = (typeof FORMATS)[number];

/** The `Content-Type` of each format. */
export const CONTENT_TYPES: Readonly<Record<Format, string>> = {
  text: "text/plain; charset=utf-8",
  json: "application/json",
  ansi: "text/plain; charset=utf-8",
  html: "text/html; charset=utf-8",
  svg: "image/svg+xml; charset=utf-8",
  png: "image/png",
};
