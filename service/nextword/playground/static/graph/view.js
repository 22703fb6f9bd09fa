// The picture beside the stages, which depends on the kind of model.

import { all, byId } from "../lib/dom.js";
import { sizeOf } from "../lib/drawing.js";
import { visible } from "../lib/tokens.js";
import { keepRefusal, post } from "../shell/api.js";
import { tableOf } from "../shell/models.js";
import { keepingLatest } from "../shell/results.js";
import { isTransformer } from "../write/run.js";
import { showInput } from "./input.js";
import { neighbourhood } from "./neighbourhood.js";
import { paint } from "./paint.js";
import { loadVectors, showVectors } from "./vectors.js";
import { MAX_WORDS, wholeGraph } from "./whole.js";

/** Fetch what no run changes, and give the function that draws the picture at any moment. */
export async function loadPicture(model) {
  if (isTransformer(model)) return framed("input", showInput);
  if (model.kind === "neural") return framed("vectors", showVectors, await loadVectors(model));
  return framed("graph", showGraph, await loadGraph(model));
}

function framed(kind, show, loaded) {
  return (run, moment) => {
    for (const part of all("[data-picture]")) part.hidden = part.dataset.picture !== kind;
    show(run, moment, loaded);
  };
}

const loadGraph = keepingLatest(async (model, _, { signal }) => {
  if (model.kind !== "table") return { table: null, cycle: [] };
  const table = model.vocabulary_size > MAX_WORDS ? null : await tableOf(model);
  const analysis = await post("/analyze", { ...model.source, runs: 0 }, signal).catch(keepRefusal);
  return { table, cycle: analysis.greedy?.cycle ?? [] };
});

/** A small table whole, and any other model around the current token. */
function showGraph(run, moment, { table, cycle }) {
  byId("cycle").hidden = !cycle.length;
  byId("cycle").textContent = `Greedy’s loop: ${cycle.map(visible).join(" → ")}`;
  const size = sizeOf(byId("graph"));
  const whole = table && wholeGraph(table, run, moment, size);
  paint(byId("graph"), whole ?? neighbourhood(run, moment, size), cycle, moment);

  byId("graph-note").textContent = whole
    ? "All of it. A thicker arrow is a likelier next word."
    : "Just the likeliest choices near this token.";
}
