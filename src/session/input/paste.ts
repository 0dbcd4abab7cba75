/** The control characters that a paste cannot carry. */
export const UNPASTABLE = /(?![\t\r\n])\p{Cc}/gu;

/** Encodes a bracketed paste. Controls become their symbols, so none ends it or sends a signal. */
export function encodePaste(text: string): string {
  const escaped = text.replace(UNPASTABLE, (control) => {
    const code = control.charCodeAt(0);
    return code < 0x20 ? String.fromCharCode(0x2400 + code) : "\ufffd";
  });
  return `\x1b[200~${escaped}\x1b[201~`;
}
