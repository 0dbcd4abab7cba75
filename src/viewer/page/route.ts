// The URL fragment, which has the token and the route.

/** One session, the overview, or `undefined` if the URL selects neither. */
export type Route = { session: string } | "overview" | undefined;

/** The token of this tab, if it has one. */
export function getStoredToken(): string | undefined {
  return sessionStorage.getItem("token") ?? undefined;
}

/**
 * Reads the route from the URL. A token there is moved to `sessionStorage`, so that no screenshot
 * or shared link contains it.
 */
export function readRoute(): Route {
  const fields = parseFragment(location.hash);
  const token = fields.get("token");
  if (token !== null) {
    sessionStorage.setItem("token", token);
    fields.delete("token");
    history.replaceState(null, "", `#${fields}`);
  }
  const session = fields.get("session");
  return session !== null ? { session } : fields.has("overview") ? "overview" : undefined;
}

/** Stores `text` as the token. It may also be the whole URL that the server printed. */
export function storeToken(text: string): void {
  const fields = parseFragment(/#\S*/.exec(text)?.[0] ?? "");
  sessionStorage.setItem("token", fields.get("token") ?? text.trim());
  const session = fields.get("session");
  if (session !== null) replaceRoute(session);
}

/** Puts a session into the URL, so that a reload shows it again. */
export function replaceRoute(session: string): void {
  history.replaceState(null, "", getSessionUrl(session));
}

/** The URL of a session. */
export function getSessionUrl(session: string): string {
  return `#session=${encodeURIComponent(session)}`;
}

function parseFragment(fragment: string): URLSearchParams {
  // A token may contain a "+", which does not encode a space here.
  return new URLSearchParams(fragment.slice(1).replaceAll("+", "%2B"));
}
