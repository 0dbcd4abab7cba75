import type { PtySize } from "../../base/size.ts";
import type { Session } from "../../session/types.ts";

interface SizeOverride {
  /** The size from before the first borrower. */
  original: PtySize;
  /** The size that the last borrower set. */
  current: PtySize;
  /** Each borrower's size, the latest last. */
  borrowers: Map<object, PtySize>;
}

const overrides = new WeakMap<Session, SizeOverride>();

/** Resizes a session until `restoreSize` is called with the same borrower. */
export function borrowSize(session: Session, borrower: object, size: PtySize): void {
  const override = getActiveOverride(session) ??
    { original: session.terminal.size, current: size, borrowers: new Map() };
  overrides.set(session, override);
  override.borrowers.delete(borrower);
  override.borrowers.set(borrower, size);
  applySize(session, override);
}

/** Restores the size of the previous borrower, or the session's original size. */
export function restoreSize(session: Session, borrower: object): void {
  const override = getActiveOverride(session);
  if (!override?.borrowers.delete(borrower)) return;
  applySize(session, override);
  if (override.borrowers.size === 0) overrides.delete(session);
}

/** A size that someone else has set meanwhile ends the override, and stays. */
function getActiveOverride(session: Session): SizeOverride | undefined {
  const override = overrides.get(session);
  const { rows, cols } = session.terminal.size;
  return override?.current.rows === rows && override.current.cols === cols ? override : undefined;
}

function applySize(session: Session, override: SizeOverride): void {
  session.resize([...override.borrowers.values()].at(-1) ?? override.original);
  override.current = session.terminal.size;
}
