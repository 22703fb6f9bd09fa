// A place in a run. Each step has four stages, and the setting `at` counts stages from the start.

import { likeliest } from "../lib/tokens.js";

export const [CONTEXT, DISTRIBUTION, DECODE, APPEND] = [0, 1, 2, 3];
const STAGES = 4;
const TRACE_WIDTH = 20; // a trace lists this many of the likeliest tokens, and the chosen one

export const positionOf = (step, stage) => step * STAGES + stage;

/** The moment that is wanted, or the latest one if the run has not come that far. */
export function momentAt(run, wanted) {
  const latest = positionOf(run.trace.length - 1, APPEND);
  const at = Math.min(wanted, latest);
  const step = Math.floor(at / STAGES);
  const stage = at % STAGES;
  const entry = run.trace[step];
  const isDrawn = stage >= DECODE;
  // Singling out the chosen token before the draw would give the draw away.
  const chosen = isDrawn ? entry.token : null;
  const possible = entry.distribution.filter(([, probability]) => probability > 0);
  return {
    at,
    step,
    stage,
    entry,
    isDrawn,
    chosen,
    row: isDrawn ? possible : likeliest(possible, TRACE_WIDTH),
    written: stage === APPEND ? step + 1 : step,
    isLast: at === latest && run.finish !== null,
    isWaiting: at === latest && !run.finish && !run.error,
    isBehind: at < wanted && !run.finish,
  };
}
