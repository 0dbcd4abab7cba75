import assert from "node:assert/strict";
import * as fc from "fast-check";
import { chunks, everything, observed, unlooked } from "./streams.ts";

/** The numbers of chunks between two reads. */
export const lookEvery = fc.constantFrom(1, 3, 20, Infinity);

/** Feeds a terminal that skips and one that does not, and compares both after some chunks. */
export function assertExact(size, data, lengths, lookEvery) {
  const pair = [observed(size), observed(size, { skipUnseen: false })];
  let scrolls = [0, 0];
  const look = () => {
    assert.deepEqual(...pair.map(everything));
    assert.equal(...pair.map(({ terminal }) => terminal.revision));
    const before = scrolls;
    scrolls = pair.map(({ terminal }) => terminal.scrolls);
    assert.equal(scrolls[0] > before[0], scrolls[1] > before[1]);
  };
  let fed = 0;
  for (const chunk of chunks(data, lengths)) {
    for (const { terminal } of pair) terminal.feed(chunk);
    assert.equal(...pair.map((side) => JSON.stringify(unlooked(side))));
    if (++fed % lookEvery === 0) look();
  }
  look();
  // Shows the pen, the character set and a pending wrap.
  for (const { terminal } of pair) terminal.feed("q");
  look();
}
