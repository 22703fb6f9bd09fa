// Stage 3: the ruler from 0 to 1, and the draw landing on it. Under filters the model's own ruler
// lies above, and bands show where each of its slices went.

import { byId, classes, svg } from "../lib/dom.js";
import {
  draw,
  fitted,
  label,
  line,
  sizeOf,
  SMALL_TYPE,
  textWidth,
  tooltip,
} from "../lib/drawing.js";
import { chance, counted, decimal } from "../lib/format.js";
import { visible } from "../lib/tokens.js";
import { endToEnd, markCut, withGaps } from "./slices.js";

const MARGIN = 8;
const AXIS_ROOM = 30;
const THINNEST = 3;
const ORIGINAL_HEIGHT = 20;

export function showRuler({ isFiltered, isGreedy }, { entry, row, chosen }) {
  const container = byId("ruler");
  const { width, height } = sizeOf(container);
  const x = (share) => MARGIN + share * (width - 2 * MARGIN);
  const lay = (slices) => withGaps(slices, THINNEST / width, chosen);
  const u = chosen === null || isGreedy ? null : entry.u;

  const bottom = height - AXIS_ROOM;
  const top = isFiltered ? Math.max(ORIGINAL_HEIGHT + 12, bottom - 72) : Math.max(4, bottom - 96);
  const listed = new Map(row);
  const laid = lay(entry.slices.filter(([token]) => listed.has(token)));
  const landing = laid.find(({ token }) => token === chosen);
  const mark = u !== null && pointer(u, x, bottom, width, !nameFits(landing, x) && visible(chosen));
  draw(
    container,
    `A ruler from 0 to 1, cut into ${counted(entry.kept, "slice")}.`,
    isFiltered && original(markCut(lay(endToEnd(row)), row, entry), laid, x, top, chosen),
    svg(
      "g",
      { class: "final" },
      laid.map((slice) => block(slice, x, top, bottom, { chosen: slice === landing })),
    ),
    axis(x, bottom, width, mark),
    mark?.shape,
  );
}

const nameFits = ({ token, start, end }, x) =>
  textWidth(visible(token)) * SMALL_TYPE <= x(end) - x(start) - 2;

function block(slice, x, top, bottom, marks) {
  const { token, start, end, isRest } = slice;
  const width = Math.max(x(end) - x(start), 1);
  const [middle, centre] = [x((start + end) / 2), (top + bottom) / 2];
  const title = isRest ? (slice.title ?? "rarer tokens") : visible(token);
  const isTight = isRest || textWidth(title) > width - 10;
  // The chosen token is never cut short: where it does not fit, the pointer names it.
  const mayShorten = !isRest && !marks.chosen;
  const whole = nameFits({ ...slice, token: title }, x) && title;
  const name = mayShorten ? fitted(token, (width - 2) / SMALL_TYPE) : whole;
  const share = chance(end - start);
  const showsShare = name && bottom - top >= 36 && textWidth(share) * SMALL_TYPE < width - 4;
  return svg(
    "g",
    { class: classes("slice", { rest: isRest, ...marks }) },
    tooltip(`${title}: ${decimal(start)} to ${decimal(end)}`),
    svg("rect", { x: x(start), y: top, width, height: bottom - top, rx: 4 }),
    name &&
      label(
        middle,
        showsShare ? centre - 8 : centre,
        name,
        classes("", { name: !isRest, small: isTight }),
      ),
    showsShare && label(middle, centre + 9, share, "small value"),
  );
}

/** The model's likeliest tokens at their own widths, and after them the rest. */
function original(before, after, x, top, chosen) {
  const landings = new Map(after.map((slice) => [slice.token, slice]));
  const shapes = before.map((slice) => {
    const landing = !slice.isRest && landings.get(slice.token);
    return [
      landing && band(slice, landing, x, top, chosen),
      block(slice, x, 0, ORIGINAL_HEIGHT, { dropped: slice.isCut }),
    ];
  });
  return svg("g", { class: "original" }, shapes);
}

function band(from, to, x, top, chosen) {
  const [upper, middle] = [ORIGINAL_HEIGHT, (ORIGINAL_HEIGHT + top) / 2];
  const [a, b, c, d] = [from.start, to.start, to.end, from.end].map(x);
  const outline = `M${a} ${upper}C${a} ${middle} ${b} ${middle} ${b} ${top}H${c}C${c} ${middle} ${d} ${middle} ${d} ${upper}Z`;
  return svg("path", { d: outline, class: classes("band", { chosen: from.token === chosen }) });
}

function axis(x, y, width, mark) {
  const isClear = (share) => !mark || Math.abs(x(share) - mark.middle) > mark.half + 12;
  return Array.from({ length: 11 }, (_, tenth) => [
    line(x(tenth / 10), y + 2, x(tenth / 10), y + 7, "tick"),
    (width > 480 || tenth % 5 === 0) &&
      isClear(tenth / 10) &&
      label(x(tenth / 10), y + 16, String(tenth / 10), "small muted"),
  ]);
}

function pointer(u, x, y, width, name) {
  const text = `u = ${decimal(u)}${name ? ` → ${fitted(name, width - 110)}` : ""}`;
  const half = (textWidth(text) * SMALL_TYPE) / 2 + 10;
  const middle = Math.max(half, Math.min(x(u), width - half));
  const shape = svg(
    "g",
    { class: "pointer" },
    svg("path", { d: `M${x(u)} ${y - 8}l6 18h-12z` }),
    svg("rect", { x: middle - half, y: y + 8, width: 2 * half, height: 22, rx: 7 }),
    label(middle, y + 19, text, "small"),
  );
  return { shape, middle, half };
}
