// Greedy against sampling: the same seeds both ways, and a small chart for each measure.

import { byId, fill, html, svg } from "../lib/dom.js";
import { draw, label, line, sizeOf } from "../lib/drawing.js";
import { decimal } from "../lib/format.js";
import { sum } from "../lib/tokens.js";
import { post } from "../shell/api.js";

const SEEDS = Array.from({ length: 20 }, (_, seed) => seed);
const DECODINGS = { sample: "Sampling", greedy: "Greedy" };

const MEASURES = [
  {
    name: "Stops by itself",
    of: (run) => (run.finish_reason === "stop" ? 100 : 0),
    range: () => [0, 100],
    unit: "%",
    places: 0,
  },
  {
    name: "Length in words",
    of: (run) => run.tokens.length - (run.finish_reason === "stop" ? 1 : 0),
    range: (_, cap) => [0, cap],
    unit: "",
    places: 1,
  },
  {
    name: "Tokens that are not repeats",
    of: ({ tokens }) => (100 * new Set(tokens).size) / tokens.length,
    range: () => [0, 100],
    unit: "%",
    places: 0,
  },
  {
    name: "Log-probability per token",
    of: (run) => run.logprob / run.tokens.length,
    range: (values) => [Math.floor(Math.min(-1, ...values)), 0],
    unit: "",
    places: 2,
  },
];

/** For each decoding, a reply for each seed. Asking in turn keeps a server's queue from filling. */
export async function runBothWays(body, signal) {
  const sampled = [];
  for (const seed of SEEDS) sampled.push(await post("/generate", { ...body, seed }, signal));
  // Greedy draws nothing, so every seed gives this one reply.
  const greedy = await post("/generate", { ...body, decoding: "greedy" }, signal);
  return [sampled, SEEDS.map(() => greedy)];
}

export function showComparison(runs, cap) {
  const charts = MEASURES.map(() => html("div", { class: "drawing" }));
  fill(
    byId("comparison"),
    MEASURES.map(({ name }, index) => html("figure", {}, html("h3", {}, name), charts[index])),
  );
  MEASURES.forEach((measure, index) =>
    drawMeasure(
      charts[index],
      measure,
      runs.map((each) => each.map(measure.of)),
      cap,
    ),
  );
}

function meanAndError(values) {
  const mean = sum(values) / values.length;
  const variance = sum(values.map((value) => (value - mean) ** 2)) / (values.length - 1);
  return { mean, error: Math.sqrt(variance / values.length) };
}

function drawMeasure(container, { name, range, unit, places }, samples, cap) {
  const { width, height } = sizeOf(container);
  const [low, high] = range(samples.flat(), cap);
  const x = (value) => 8 + ((value - low) / (high - low)) * (width - 16);
  const lane = (height - 18) / samples.length;

  const lanes = Object.entries(DECODINGS).map(([decoding, title], index) => {
    const { mean, error } = meanAndError(samples[index]);
    const summary = `${decimal(mean, places)}${unit} ± ${decimal(error, places)}`;
    const y = lane * index + 36;
    const shape = svg(
      "g",
      { class: `lane ${decoding}` },
      label(8, y - 22, title, "small start name"),
      label(width - 8, y - 22, summary, "small end value"),
      line(x(low), y, x(high), y, "grid"),
      samples[index].map((value, seed) =>
        svg("circle", { cx: x(value), cy: y + ((seed % 5) - 2) * 3, r: 2.5, class: "run" }),
      ),
      svg("path", {
        d: `M${x(mean - error)} ${y - 8}v16m0 -8H${x(mean + error)}m0 -8v16`,
        class: "error-bar",
      }),
      svg("circle", { cx: x(mean), cy: y, r: 4.5, class: "mean" }),
    );
    return { shape, description: `${title} ${summary}` };
  });
  draw(
    container,
    `${name}: ${lanes.map(({ description }) => description).join("; ")}`,
    lanes.map(({ shape }) => shape),
    label(8, height - 8, decimal(low, 0) + unit, "small muted start"),
    label(width - 8, height - 8, decimal(high, 0) + unit, "small muted end"),
  );
}
