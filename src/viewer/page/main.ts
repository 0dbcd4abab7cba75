/// <reference lib="dom" />
/// <reference lib="dom.iterable" />
// The page: displays the route of the URL, for the current list of sessions.
import type { SessionInfo } from "../../service/replies.ts";
import { getStoredToken, readRoute, replaceRoute, type Route, storeToken } from "./route.ts";
import { getElement, setText } from "./dom.ts";
import { Notifier } from "./notifier.ts";
import { Overview } from "./overview.ts";
import { SessionView } from "./session/session_view.ts";
import { watchSessions } from "./session_feed.ts";
import { getSessionKey, SessionLinks } from "./session_links.ts";
import { getStatusLabel, sortByUrgency } from "./status_label.ts";

const links = new SessionLinks(getElement("sessions"));
const notifier = new Notifier();
let route: Route;
let login: { token: string | undefined; controller: AbortController } | undefined;
let sessions: SessionInfo[] = [];
/** Why `sessions` is not current, or `undefined` if it is. */
let connectionError: string | undefined;
let overview: Overview | undefined;
let current: { session: SessionInfo; view: SessionView } | undefined;

addEventListener("hashchange", applyRoute);
getElement("login").addEventListener("submit", (event) => {
  event.preventDefault();
  const input = getElement<HTMLInputElement>("token");
  storeToken(input.value);
  input.value = "";
  route = readRoute();
  logIn();
});
applyRoute();

function applyRoute(): void {
  route = readRoute();
  if (!login || login.token !== getStoredToken()) logIn();
  else render();
}

function logIn(): void {
  login?.controller.abort();
  const { token, controller } = login = {
    token: getStoredToken(),
    controller: new AbortController(),
  };
  closeViews();
  if (!token) return askForToken("Enter the server's token, or the URL that it printed.");
  getElement("login").hidden = true;
  setSessions([], "Connecting…");
  watchSessions(token, {
    onSessions: (listed) => setSessions(sortByUrgency(listed)),
    onError(message, isSilent): void {
      if (isSilent) current?.view.reconnect();
      setSessions(sessions, message);
    },
    onUnauthorized: askForToken,
  }, controller.signal);
}

function askForToken(reason: string): void {
  closeViews();
  setSessions([], reason);
  getElement("login").hidden = false;
  getElement("token").focus();
}

function setSessions(listed: SessionInfo[], cause?: string): void {
  [sessions, connectionError] = [listed, cause];
  if (!cause) notifier.update(sessions);
  render();
}

function render(): void {
  if (!route && sessions.length > 0) {
    route = { session: sessions[0].id };
    replaceRoute(route.session);
  }
  const selectedId = typeof route === "object" ? route.session : undefined;
  const session = sessions.find(({ id }) => id === selectedId);
  links.show(sessions, selectedId);
  getElement("all").ariaCurrent = route === "overview" ? "true" : null;
  if (route === "overview") showOverview();
  else showSession(selectedId, session);

  const missingText = current
    ? `The session "${selectedId}" was stopped.`
    : `There is no session "${selectedId}".`;
  const emptyText = sessions.length > 0 ? "" : "There are no sessions.";
  setText(
    getElement("note"),
    connectionError ?? (selectedId && !session ? missingText : emptyText),
  );
  document.body.classList.toggle("stale", connectionError !== undefined);
  const waitingCount =
    sessions.filter((session) => getStatusLabel(session).kind === "needs").length;
  const prefix = connectionError !== undefined
    ? "(offline) "
    : waitingCount > 0
    ? `(${waitingCount}) `
    : "";
  document.title = `${prefix}${selectedId ? `${selectedId} · ` : ""}livepty`;
}

function showOverview(): void {
  if (!overview) closeViews();
  if (sessions.length > 0) overview ??= new Overview(login!.token!);
  overview?.show(sessions);
}

function showSession(selectedId: string | undefined, session: SessionInfo | undefined): void {
  const isReplaced = session && current &&
    getSessionKey(session) !== getSessionKey(current.session);
  if (overview || isReplaced || current?.session.id !== selectedId) closeViews();
  if (session) current ??= { session, view: new SessionView(session, login!.token!) };
  if (session) current!.view.update(session);
  else if (!connectionError) current?.view.markStopped();
}

function closeViews(): void {
  if (current) setText(getElement("warning"), "");
  overview?.close();
  current?.view.close();
  overview = current = undefined;
}
