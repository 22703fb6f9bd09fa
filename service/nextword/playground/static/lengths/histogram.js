// Sampled lengths as bars, with the exact distribution over them.

import { byId, classes, svg } from "../lib/dom.js";
import { draw, label, line, roundStep, sizeOf, tooltip } from "../lib/drawing.js";
import { counted, decimal } from "../lib/format.js";
import { sum } from "../lib/tokens.js";

const [LEFT, TOP, BOTTOM, TAIL_ROOM] = [42, 26, 42, 56];
const [MIN_BARS, MAX_BARS] = [12, 80];

export function showHistogram({ sampled, length_distribution: exact, stop_probability }, cap) {
  const count = barsNeeded(exact, stop_probability, cap);
  const bins = Array.from({ length: count }, (_, words) => ({
    name: counted(words, "word"),
    runs: sampled.histogram[words] ?? 0,
    expected: (exact[words] ?? 0) * sampled.runs,
  }));
  const tail = {
    name: `${count} or more words`,
    runs: sampled.runs - sum(bins.map(({ runs }) => runs)),
    expected: Math.max(0, sampled.runs - sum(bins.map(({ expected }) => expected))),
    rest: true,
  };

  const { width, height } = sizeOf(byId("histogram"));
  const slot = (width - LEFT - TAIL_ROOM) / count;
  const floor = height - BOTTOM;
  const highest = Math.max(...[...bins, tail].flatMap(({ runs, expected }) => [runs, expected]));
  const x = (words) => LEFT + (words + 0.5) * slot;
  const y = (runs) => floor - (runs / highest) * (floor - TOP);
  const tailX = width - TAIL_ROOM / 2 + 6;
  const multiples = (step, end) =>
    Array.from({ length: Math.floor(end / step) + 1 }, (_, index) => index * step);

  const bar = ({ name, runs, expected, rest }, middle) => {
    const wide = Math.min(slot * 0.82, 36);
    return svg(
      "g",
      { class: classes("bar", { rest }) },
      tooltip(`${name}: ${counted(runs, "run")}, ${decimal(expected, 1)} expected`),
      svg("rect", {
        x: middle - wide / 2,
        y: y(runs),
        width: wide,
        height: floor - y(runs),
        rx: 2,
      }),
    );
  };
  const dot = ({ expected }, middle) =>
    svg("circle", { cx: middle, cy: y(expected), r: Math.min(3.5, slot / 3), class: "exact" });

  draw(
    byId("histogram"),
    `How many of ${sampled.runs} runs had each length, beside the exact figures.`,
    multiples(roundStep(highest, 5), highest).map((runs) => [
      line(LEFT, y(runs), width, y(runs), "grid"),
      label(LEFT - 6, y(runs), String(runs), "small muted end"),
    ]),
    multiples(Math.max(1, roundStep(count, width / 70)), count - 1).map((words) =>
      label(x(words), floor + 13, String(words), "small muted"),
    ),
    label(tailX, floor + 13, `${count}+`, "small muted"),
    label(LEFT - 6, 8, "runs", "small muted end"),
    label((LEFT + width) / 2, height - 9, "words, if no cap cuts the text short", "small muted"),
    bins.map((bin, words) => bar(bin, x(words))),
    bar(tail, tailX),
    cap < count && [
      line(x(cap - 0.5), TOP - 8, x(cap - 0.5), floor, "cap"),
      label(x(cap - 0.5), 8, "cap", "small muted"),
    ],
    svg("polyline", {
      points: bins.map(({ expected }, words) => `${x(words)},${y(expected)}`).join(" "),
      class: "exact",
    }),
    bins.map((bin, words) => dot(bin, x(words))),
    dot(tail, tailX),
  );
}

/** Enough to hold 99% of the texts that stop, and the cap if it is near. */
function barsNeeded(exact, stopProbability, cap) {
  let share = 0;
  const bulk = exact.findIndex((probability) => (share += probability) >= 0.99 * stopProbability);
  const wanted = Math.max(
    MIN_BARS,
    bulk < 0 ? exact.length : bulk + 1,
    cap < MAX_BARS / 2 ? cap + 2 : 0,
  );
  return Math.min(wanted, MAX_BARS);
}
