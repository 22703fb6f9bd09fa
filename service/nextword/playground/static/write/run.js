// One generation, which grows as the server streams it. Stepping through it replays the server's
// trace: nothing is sampled or filtered in the browser.

import { END, START } from "../lib/tokens.js";
import { noAnswer, post, stream } from "../shell/api.js";
import { FILTERS } from "../shell/controls.js";
import { isSubword } from "../shell/models.js";
import { keepingLatest } from "../shell/results.js";
import { changedAmong, settings } from "../shell/settings.js";

export function currentRun(model, { input, max_tokens }) {
  const { seed, decoding } = settings;
  return startRun(model, {
    input,
    options: { max_tokens, seed },
    filters: changedAmong(decoding === "greedy" ? ["decoding"] : FILTERS),
  });
}

const startRun = keepingLatest(async (model, { input, options, filters }, request) => {
  const { context } = await post("/stages/tokenize", { ...model.source, ...input }, request.signal);
  const run = {
    model,
    body: { ...model.source, ...input, ...options, ...filters, trace: true },
    isChat: "messages" in input,
    isFiltered: Object.keys(filters).length > 0,
    isGreedy: filters.decoding === "greedy" || filters.temperature === 0,
    opening: context,
    trace: [],
    texts: [],
    finish: null, // "stop" or "length", once the last token has come
    error: null,
    forget: () => request.abort(),
  };
  const events = stream("/generate", run.body, request.signal);
  await receive(run, events);
  if (!run.trace.length) throw run.error ?? new Error("The model wrote nothing.");
  return run;
});

/** Take in one event, and start on the next: `run.next` settles when that one has come. */
async function receive(run, events) {
  try {
    const { value: event, done } = await events.next();
    if (done) noAnswer();
    if (event.finish_reason) run.finish = event.finish_reason;
    else if (event.trace.distribution.length) {
      run.trace.push(event.trace);
      run.texts.push(event.text);
      run.next = receive(run, events);
    } else
      throw new Error("The server’s scenario scripted this reply, so it has no draws to show.");
  } catch (error) {
    run.error = error;
  }
}

/** What cut a run short. A model's context, or a server's own limit, may come before the cap. */
export const limitOf = ({ trace, body }) =>
  trace.length < body.max_tokens ? "the model’s limit" : "the cap";

/** The tokens that stand before a step. */
export function contextAt(run, step) {
  return [...run.opening, ...run.trace.slice(0, step).map(({ token }) => token)];
}

/** The last sentence of those tokens, from its marker. */
export function sentenceAt(run, step) {
  const context = contextAt(run, step);
  return context.slice(Math.max(context.lastIndexOf(START), context.lastIndexOf(END), 0));
}

/** The tokens that the model looks at. Where they are many, a trace lists only the last few. */
export function seenAt(run, step) {
  if (isSubword(run.model)) return contextAt(run, step);
  return run.model.kind === "function" ? sentenceAt(run, step) : run.trace[step].context;
}
