// The daemon keeps a file `sessions/NAME`, with its pid, for each of its sessions. The files outlive
// a daemon that is killed, so that a later command can say what happened to a session.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { ServiceError } from "../../service/service_error.ts";
import { ignoreMissing } from "./directory.ts";

/** Keeps the markers of one daemon equal to its sessions. */
export class SessionMarkers {
  readonly #directory: string;
  #ids = new Set<string>();

  constructor(directory: string) {
    this.#directory = directory;
  }

  /** Adds and removes markers, given the daemon's current sessions. */
  update(ids: Set<string>): void {
    const previousIds = this.#ids;
    this.#ids = ids;
    try {
      for (const id of previousIds.difference(ids)) removeMarker(this.#directory, id);
      for (const id of ids.difference(previousIds)) {
        mkdirSync(`${this.#directory}/sessions`, { recursive: true, mode: 0o700 });
        writeFileSync(`${this.#directory}/sessions/${id}`, String(process.pid));
      }
    } catch (error) {
      // A full disk must not fail the operation that has just succeeded.
      console.error(error);
    }
  }
}

/** Returns the names of all marked sessions. One that the daemon lacks was lost. */
export function listMarkers(directory: string): string[] {
  return ignoreMissing(() => readdirSync(`${directory}/sessions`)) ?? [];
}

/** Removes the marker of a session, if it has one. */
export function removeMarker(directory: string, id: string): void {
  rmSync(`${directory}/sessions/${id}`, { force: true });
}

/** Returns the error for a session that no daemon has, if it was lost with an earlier daemon. */
export function explainLostSession(directory: string, id?: string): ServiceError | undefined {
  if (id === undefined || !listMarkers(directory).includes(id)) return;
  const pid = ignoreMissing(() => readFileSync(`${directory}/sessions/${id}`, "utf8"));
  return new ServiceError(
    "not_found",
    `The session "${id}" was lost: its daemon (pid ${pid}) was killed or crashed. ` +
      `Any error is in ${directory}/log. Start the session again.`,
  );
}
