// Slices of the ruler. A trace lists only the likeliest tokens, so there may be gaps between them.

import { counted } from "../lib/format.js";
import { total } from "../lib/tokens.js";

/** Lay a row end to end from 0, as `[token, start, end]`. */
export function endToEnd(row) {
  let end = 0;
  return row.map(([token, share]) => [token, end, (end += share)]);
}

/**
 * Cover 0 to 1 with slices. Gaps, and neighbours too thin to see, are merged into one slice that
 * has no `token`; the token to `keep` always has a slice of its own.
 */
export function withGaps(slices, thinnest, keep) {
  const laid = [];
  const fillTo = (end) => {
    const start = laid.at(-1)?.end ?? 0;
    if (end - start > 1e-6) laid.push({ start, end, isRest: true });
  };
  for (const [token, start, end] of slices) {
    if (end - start < thinnest && token !== keep) continue;
    fillTo(start);
    laid.push({ token, start, end });
  }
  fillTo(1);
  return laid;
}

/**
 * Mark the slices of the model's own ruler that the filters cut. The tokens that the row does not
 * name lie at its end, and become two slices: those that are kept, and those that are cut.
 */
export function markCut(laid, row, { slices, candidates, kept, cut = 0 }) {
  const survivors = new Set(slices.map(([token]) => token));
  const namedCut = row.filter(([token]) => !survivors.has(token));
  const keepsUnnamed = kept > row.length - namedCut.length;
  const marked = laid.map((slice) => ({
    ...slice,
    isCut: cut > 0 && (slice.isRest ? !keepsUnnamed : !survivors.has(slice.token)),
  }));
  const [rest, unnamedCut] = [marked.at(-1), candidates - kept - namedCut.length];
  if (!rest.isRest || !keepsUnnamed || unnamedCut <= 0) return marked;
  const border = Math.max(rest.start, 1 - (cut - total(namedCut)));
  const title = counted(unnamedCut, "rarer token");
  return [
    ...marked.slice(0, -1),
    { ...rest, end: border },
    { ...rest, start: border, title, isCut: true },
  ];
}
