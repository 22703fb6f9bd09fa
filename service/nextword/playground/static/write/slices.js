// Slices of the ruler. A trace lists only the likeliest tokens, so there may be gaps between them.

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
