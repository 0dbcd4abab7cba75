/**
 * Calls a route of the session `id`.
 *
 * @throws {Error} With the server's message, if the call fails.
 */
export type SessionApi = <Reply>(method: "GET" | "POST", route: string) => Promise<Reply>;

/** Creates the {@linkcode SessionApi} of a session. */
export function createSessionApi(id: string, token: string): SessionApi {
  return async (method, route) => {
    const headers = { authorization: `Bearer ${token}` };
    const reply = await (await fetch(`sessions/${id}/${route}`, { method, headers })).json();
    if (reply.error) throw new Error(reply.error.message);
    return reply;
  };
}
