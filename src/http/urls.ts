// Host names, origins and the viewer's address. This module has no imports, so clients can load it.

/** Normalizes a host name as in a `Host` header without a port. `undefined` if it is invalid. */
export function normalizeHostName(text: string): string | undefined {
  if (text === "*") return text;
  if (/[/*]/.test(text)) return;
  return (URL.parse(`http://${text}`) ?? URL.parse(`http://[${text}]`))?.hostname;
}

/** Normalizes an origin as in an `Origin` header. `undefined` if it is invalid or a wildcard. */
export function normalizeOrigin(text: string): string | undefined {
  const url = URL.parse(text);
  if (url?.host && !text.includes("*")) return `${url.protocol}//${url.host}`;
}

/** Returns the viewer's address. The token is in the fragment, which a browser does not send. */
export function getViewerUrl(serverUrl: string, token?: string, session?: string): string {
  const fragment = new URLSearchParams({ ...token && { token }, ...session && { session } });
  return `${serverUrl}/${fragment.size > 0 ? `#${fragment}` : ""}`;
}
