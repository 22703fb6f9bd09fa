// The Lengths view: what many runs do, beside what the table says that they must.

import { byId, fill, html } from "../lib/dom.js";
import { counted, decimal, percent } from "../lib/format.js";
import { chip, END } from "../lib/tokens.js";
import { keepApiError, post } from "../shell/api.js";
import { keepingLatest } from "../shell/results.js";
import { DEFAULT_CAPS, settings } from "../shell/settings.js";
import { runBothWays, showComparison } from "./comparison.js";
import { showHistogram } from "./histogram.js";

const RUNS = 1000;
const MAX_TRAPS_NAMED = 8;
const KINDS = {
  ngram: "an n-gram model",
  neural: "a neural model",
  transformer: "a transformer",
  function: "a function",
};

const load = keepingLatest(async (model, fields, { signal }) => {
  const body = { ...model.source, ...fields };
  const kind = KINDS[model.kind];
  const analysis = kind
    ? new Error(`Exact lengths are worked out from a table, and this is ${kind}.`)
    : await post("/analyze", { ...body, runs: RUNS }, signal).catch(keepApiError);
  const mayNotStop = analysis.stops && analysis.stops !== "always";
  const { warnings = [] } = mayNotStop ? await post("/validate", model.source, signal) : {};
  const traps = warnings.filter(({ code }) => code === "never_stops").map(({ row }) => row);
  return { body, analysis, traps, runs: await runBothWays(body, signal) };
});

export async function showLengths(model, signal) {
  const cap = settings.max_tokens ?? DEFAULT_CAPS.prompt;
  const { body, analysis, traps, runs } = await load(model, { max_tokens: cap });
  signal.throwIfAborted();

  const isMissing = analysis instanceof Error;
  byId("analysis").hidden = isMissing;
  const note = isMissing ? analysis.message : whyEndless(analysis, traps);
  fill(byId("analysis-note"), note).hidden = !note;
  showComparison(runs, cap);
  if (isMissing) return { path: "/generate", body: { ...body, seed: 0 }, attribute: "text" };
  showFigures(analysis, cap);
  showHistogram(analysis, cap);
  return { path: "/analyze", body: { ...body, runs: RUNS }, attribute: "expected_length" };
}

function whyEndless({ stops, expected_length_if_stops: ifStops }, traps) {
  if (stops === "always") return null;
  const more = traps.length - MAX_TRAPS_NAMED;
  return [
    stops === "never" ? "No run can stop" : "Some runs never stop",
    ": no path leads to ",
    chip(END),
    " from ",
    traps.length ? traps.slice(0, MAX_TRAPS_NAMED).map((word) => chip(word)) : "some words",
    more > 0 && ` or ${more} more`,
    ". Any chance of an endless text makes the mean infinite.",
    ifStops !== null && ` Those that do stop have a mean of ${decimal(ifStops, 2)} words.`,
  ];
}

/** Over all runs: one that has not stopped counts as longer than any that has. */
function median(counts, runs) {
  let seen = 0;
  const length = counts.findIndex((count) => (seen += count) >= runs / 2);
  return length < 0 ? "—" : String(length);
}

function showFigures(analysis, cap) {
  const { sampled, stops, expected_length, cap_probability, length_distribution } = analysis;
  // A float may round a near certainty to 1, but `stops` comes from the table's arrows.
  const stopping = Math.min(analysis.stop_probability, stops === "always" ? 1 : 0.9999);
  const endless = stops === "always" ? "over 1e308" : "∞";
  const words = (value, places) => (value === null ? "—" : decimal(value, places));
  const rows = [
    [
      "Mean length",
      words(sampled.mean, 2),
      expected_length === null ? endless : decimal(expected_length, 2),
    ],
    ["Median", median(sampled.histogram, sampled.runs), median(length_distribution, 1)],
    ["Longest", words(sampled.max, 0), "—"],
    [`Reach the cap of ${cap}`, percent(sampled.capped / sampled.runs), percent(cap_probability)],
    ["Stop in the end", percent(1 - sampled.unfinished / sampled.runs), percent(stopping)],
  ];
  byId("unfinished").textContent = sampled.unfinished
    ? `${counted(sampled.unfinished, "run")} had not stopped when the server gave up. The sampled mean and the longest leave them out.`
    : "";
  fill(
    byId("length-figures"),
    rows.map(([name, ...cells]) =>
      html(
        "tr",
        {},
        html("th", { scope: "row" }, name),
        cells.map((cell) => html("td", {}, cell)),
      ),
    ),
  );
}
