// The picture beside the stages, which depends on the kind of model.

import { all, byId, fill } from "../lib/dom.js";
import { sizeOf } from "../lib/drawing.js";
import { counted } from "../lib/format.js";
import { toPython } from "../lib/literal.js";
import { visible } from "../lib/tokens.js";
import { keepApiError, post } from "../shell/api.js";
import { isSubword, tableOf } from "../shell/models.js";
import { keepingLatest } from "../shell/results.js";
import { showTransformer } from "../transformer/view.js";
import { seenAt } from "../write/run.js";
import { neighbourhood } from "./neighbourhood.js";
import { paint } from "./paint.js";
import { loadVectors, showVectors } from "./vectors.js";
import { MAX_WORDS, wholeGraph } from "./whole.js";

const MAX_ARGUMENTS_SHOWN = 6;

/** Fetch what no run changes, and give the function that draws the picture at any moment. */
export async function loadPicture(model) {
  if (model.kind === "transformer") return framed("transformer", showTransformer);
  if (model.kind === "neural") return framed("vectors", showVectors, await loadVectors(model));
  return framed("graph", showGraph, await loadGraph(model));
}

function framed(kind, show, loaded) {
  const figure = document.querySelector(`[data-picture=${kind}]`);
  return async (run, moment, signal) => {
    for (const each of all("[data-picture]")) {
      each.hidden = each !== figure;
      each.setAttribute("aria-busy", each === figure);
    }
    await show(run, moment, { ...loaded, signal });
    if (!signal.aborted) figure.setAttribute("aria-busy", false);
  };
}

const loadGraph = keepingLatest(async (model, _, { signal }) => {
  if (model.kind !== "table") return { table: null, cycle: [] };
  const table = model.vocabulary_size > MAX_WORDS ? null : await tableOf(model);
  const analysis = await post("/analyze", { ...model.source, runs: 0 }, signal).catch(keepApiError);
  return { table, cycle: analysis.greedy?.cycle ?? [] };
});

/** A small table whole, and any other model around the current token. */
function showGraph(run, moment, { table, cycle }) {
  byId("cycle").hidden = !cycle.length;
  byId("cycle").textContent = `Greedy’s loop: ${cycle.map(visible).join(" → ")}`;
  const isFunction = run.model.kind === "function";
  fill(byId("call"), isFunction && callAt(run, moment.step)).hidden = !isFunction;
  const size = sizeOf(byId("graph"));
  const whole = table && wholeGraph(table, run, moment, size);
  paint(byId("graph"), whole ?? neighbourhood(run, moment, size), cycle, moment);

  byId("graph-note").textContent = whole
    ? "All of it. A thicker arrow is a likelier next word."
    : isFunction
      ? "This step’s call, and the likeliest tokens that it gave."
      : "Just the likeliest choices near this token.";
}

/** The call that a user's function gets at a step, as Python. */
function callAt(run, step) {
  const seen = seenAt(run, step);
  if (isSubword(run.model)) return `logits(ids)  # of ${counted(seen.length, "token")}`;
  const words = seen.slice(-MAX_ARGUMENTS_SHOWN).map(toPython);
  return `predict([${seen.length > words.length ? "…, " : ""}${words.join(", ")}])`;
}
