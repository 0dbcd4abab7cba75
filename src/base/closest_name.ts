import leven from "leven";

/** A shorter name is a substring of too many others to suggest one. */
const MIN_SUBSTRING_LENGTH = 4;
/** A longer text is no misspelling of a name, and would be slow to compare. */
const MAX_TEXT_LENGTH = 64;

/**
 * Returns the name that `text` most likely misspells, ignoring case, or `undefined` if none is
 * close. A name is close within one edit per three characters, or if one contains the other.
 */
export function findClosestName(text: string, names: readonly string[]): string | undefined {
  if (text.length > MAX_TEXT_LENGTH) return;
  const typed = text.toLowerCase();
  const getDistance = (name: string): number => leven(typed, name.toLowerCase());
  const isClose = (name: string): boolean => {
    const [shorter, longer] = [typed, name.toLowerCase()].sort((a, b) => a.length - b.length);
    const maxDistance = Math.min(Math.ceil(typed.length / 3), shorter.length - 1);
    return getDistance(name) <= maxDistance ||
      (shorter.length >= MIN_SUBSTRING_LENGTH && longer.includes(shorter));
  };
  return names.filter(isClose).sort((a, b) => getDistance(a) - getDistance(b))[0];
}
