// Stage 2: the row as bars. A long row shows its likeliest tokens, and the rest as one bar.

import { byId, classes, svg } from "../lib/dom.js";
import { draw, fitted, label, line, sizeOf, textWidth, tooltip } from "../lib/drawing.js";
import { chance, counted, decimal } from "../lib/format.js";
import { likeliest, sum, total, visible } from "../lib/tokens.js";

const NARROWEST = 64;
const MAX_SLACK = 56;
const LABEL_ROOM = 22;
const LINE = 18;
const LOGIT_MARGIN = 8;

export function showBars(moment) {
  const size = sizeOf(byId("bars"));
  const { bars, shapes } = (moment.entry.logits ? softmax : columns)(moment, size);
  draw(byId("bars"), bars.map(describe).join(", "), shapes);
}

const describe = ({ name, probability }) => `${name}: ${chance(probability)}`;

/** At most `room` bars, the last of which may stand for all the other tokens. */
function barsOf({ row, entry, chosen }, room) {
  const shown = likeliest(row, entry.candidates > room ? room - 1 : room, chosen);
  const bars = shown.map(([token, probability]) => ({
    token,
    name: visible(token),
    probability,
    chosen: token === chosen,
  }));
  const others = entry.candidates - shown.length;
  const rest = {
    token: `+${decimal(others, 0)}`,
    name: counted(others, "other token"),
    probability: Math.max(0, 1 - total(shown)),
    rest: true,
  };
  return others > 0 ? [...bars, rest] : bars;
}

function group(bar, ...shapes) {
  const { chosen, rest } = bar;
  return svg("g", { class: classes("bar", { chosen, rest }) }, tooltip(describe(bar)), shapes);
}

/** Each column is as wide as its word, and there are as many as fit. */
function columns(moment, { width, height }) {
  const needs = ({ token }) =>
    Math.min(Math.max(NARROWEST, textWidth(visible(token)) + 12), width - NARROWEST - 20);
  let room = Math.max(2, Math.floor(width / NARROWEST));
  while (room > 2 && sum(barsOf(moment, room).map(needs)) > width) room--;
  const bars = barsOf(moment, room);

  const spare = width - sum(bars.map(needs));
  const slack = Math.min(MAX_SLACK, spare / bars.length);
  const wide = (NARROWEST + slack) * 0.66;
  const floor = height - LABEL_ROOM;
  const scale = (floor - LABEL_ROOM) / Math.max(...bars.map(({ probability }) => probability));
  let right = (spare - slack * bars.length) / 2;
  const shapes = bars.map((bar) => {
    const slot = needs(bar) + slack;
    const middle = (right += slot) - slot / 2;
    const tall = Math.max(1.5, bar.probability * scale);
    return group(
      bar,
      svg("rect", { x: middle - wide / 2, y: floor - tall, width: wide, height: tall, rx: 3 }),
      label(middle, floor - tall - 10, chance(bar.probability), "small value"),
      label(middle, floor + 12, fitted(bar.token, slot - 4), "name"),
    );
  });
  return { bars, shapes: [line(0, floor, width, floor, "grid"), shapes] };
}

/** A line for each token, from its logit to its probability: a small lead becomes a large one. */
function softmax(moment, { width, height }) {
  const bars = barsOf(moment, Math.max(2, Math.floor(height / LINE) - 1)).toSorted(
    (a, b) => Boolean(a.rest) - Boolean(b.rest) || b.probability - a.probability,
  );
  const logits = new Map(moment.entry.logits);
  const values = bars.filter(({ rest }) => !rest).map(({ token }) => logits.get(token));
  // Only the gaps between logits matter, so their bars may start anywhere below the lowest.
  const [low, high] = [Math.min(...values) - LOGIT_MARGIN, Math.max(...values)];

  const names = Math.min(
    width * 0.4,
    Math.max(...bars.map(({ token }) => textWidth(visible(token)))) + 8,
  );
  const half = (width - names) / 2;
  const [numberRoom, pitch] = [66, Math.min(26, height / (bars.length + 1))];
  const longest = half - numberRoom - 10;
  const logitX = (logit) => names + numberRoom + ((logit - low) / (high - low)) * longest;
  const strip = (from, to, y, className) =>
    svg("rect", {
      x: from,
      y: y - 6,
      width: Math.max(1.5, to - from),
      height: 12,
      rx: 3,
      class: className,
    });

  const shapes = bars.map((bar, index) => {
    const [y, logit] = [pitch * (index + 1.5), logits.get(bar.token)];
    const left = names + half + numberRoom;
    return group(
      bar,
      label(names - 4, y, fitted(bar.token, names), "small name end"),
      !bar.rest && [
        label(names + numberRoom - 6, y, decimal(logit, 2), "small logit end"),
        strip(logitX(low), logitX(logit), y, "logit"),
      ],
      label(left - 6, y, chance(bar.probability), "small value end"),
      strip(left, left + bar.probability * longest, y),
    );
  });
  const formula = width > 420 ? "probability = exp(logit) ÷ sum" : "probability";
  const headings = [
    label(names + 12, pitch / 2, "logit", "small muted start"),
    label(width, pitch / 2, formula, "small muted end"),
  ];
  return { bars, shapes: [headings, shapes] };
}
