// Where the last token looks: an arc to each token that it attends to most, and all of them shaded.

import { byId, classes, fill, html, svg } from "../lib/dom.js";
import { draw, fitted, label, sizeOf, textWidth, tooltip } from "../lib/drawing.js";
import { counted, wholePercent } from "../lib/format.js";
import { chip, sum, visible } from "../lib/tokens.js";

const MAX_LISTED = 2000;
const [NARROWEST, WIDEST, GAP_ROOM, PADDING] = [38, 120, 16, 12];
const [BOX_HEIGHT, NUMBER_ROOM, THICKEST, TALLEST] = [28, 20, 9, 130];

/** Without `weights`, it shows only the tokens. */
export function showAttention(tokens, weights) {
  // The first token often takes most of the weight, and would leave every other one pale.
  const strongest = weights?.slice(1).reduce((a, b) => Math.max(a, b), 0.05);
  const entries = tokens.map((token, at) => ({
    token,
    at,
    weight: weights?.[at],
    strength: weights ? Math.min(1, weights[at] / strongest) : 0,
    isSink: at === 0 && tokens.length > 2 && weights?.[0] > strongest,
    isLast: at === tokens.length - 1,
  }));
  const placed = weights ? layOut(entries, sizeOf(byId("arcs")).width) : [];
  byId("input").hidden = placed.length === entries.length;
  if (!weights) return showText(entries);

  fill(
    byId("attention-note"),
    ["Where ", chip(tokens.at(-1)), " looks."],
    entries[0].isSink && " Idle heads rest on the first token, so its arc is not to scale.",
  );
  showText(entries);
  showArcs(placed);
}

const describe = ({ token, weight }) => `${visible(token)}: ${wholePercent(weight)}`;

function showText(entries) {
  const listed = entries.slice(-MAX_LISTED);
  const skipped = entries.length - listed.length;
  const input = fill(
    byId("input"),
    skipped > 0 && html("p", { class: "note" }, `After ${counted(skipped, "earlier token")}:`),
    listed.map((entry) => {
      const shaded = chip(entry.token, { sink: entry.isSink, last: entry.isLast });
      shaded.style.setProperty("--weight", entry.strength);
      if (entry.weight !== undefined) shaded.title = describe(entry);
      return shaded;
    }),
  );
  input.scrollTop = input.scrollHeight;
}

/** The last token and as many of the most attended as fit in a line, in the order of the text. */
function layOut(entries, width) {
  const ranked = entries.toSorted((a, b) => b.isLast - a.isLast || b.weight - a.weight);
  const inLine = (count) =>
    ranked
      .slice(0, count)
      .toSorted((a, b) => a.at - b.at)
      .map((entry, index, kept) => {
        const text = fitted(entry.token, WIDEST);
        const gap = entry.at > (kept[index - 1]?.at ?? -1) + 1 ? GAP_ROOM : 0;
        return { ...entry, text, gap, slot: Math.max(NARROWEST, textWidth(text) + PADDING) };
      });
  const length = (line) => sum(line.map(({ gap, slot }) => gap + slot));
  let count = Math.min(entries.length, Math.floor(width / NARROWEST));
  while (count > 1 && length(inLine(count)) > width) count--;

  const line = inLine(count);
  let right = (width - length(line)) / 2;
  return line.map((each) => ({ ...each, x: (right += each.gap + each.slot) - each.slot / 2 }));
}

function showArcs(placed) {
  const { height } = sizeOf(byId("arcs"));
  const room = Math.min(TALLEST, height - BOX_HEIGHT - NUMBER_ROOM - THICKEST / 2);
  const top = (height + room - BOX_HEIGHT - NUMBER_ROOM) / 2;
  const from = placed.at(-1).x;
  const arc = ({ x, strength, isSink }) => {
    const rise = room * ((from - x) / (from - placed[0].x)) ** 0.7;
    return svg("path", {
      d: `M${from} ${top}A${(from - x) / 2} ${rise} 0 0 0 ${x} ${top}`,
      class: classes("arc", { sink: isSink }),
      "stroke-width": 0.75 + THICKEST * (isSink ? 0.4 : strength),
      opacity: 0.2 + 0.7 * strength,
    });
  };
  const box = (entry) => {
    const { x, slot, gap, text, weight, strength, isSink, isLast } = entry;
    const [left, middle] = [x - slot / 2, top + BOX_HEIGHT / 2];
    const group = svg(
      "g",
      { class: classes("attended", { sink: isSink, last: isLast }) },
      tooltip(describe(entry)),
      svg("rect", { x: left + 1.5, y: top, width: slot - 3, height: BOX_HEIGHT, rx: 7 }),
      label(x, middle, text, "name"),
      label(x, top + BOX_HEIGHT + NUMBER_ROOM / 2 + 1, wholePercent(weight), "small muted"),
    );
    group.style.setProperty("--weight", strength);
    return [gap > 0 && label(left - gap / 2, middle, "…", "small muted"), group];
  };
  draw(
    byId("arcs"),
    `The last token attends to ${placed.map(describe).join(", ")}.`,
    placed.slice(0, -1).map(arc),
    placed.map(box),
  );
}
