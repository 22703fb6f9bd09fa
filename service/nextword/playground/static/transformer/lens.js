// The logit lens: what the model would predict if it stopped at each layer.

import { byId, classes, fill, html } from "../lib/dom.js";
import { wholePercent } from "../lib/format.js";
import { visible } from "../lib/tokens.js";
import { change } from "../shell/settings.js";

export const GUESSES = 3;
const ROWS = 7;

export function showLens(layers, chosen) {
  const [[favourite]] = layers.at(-1);
  const guess = ([token, probability]) => {
    const cell = html(
      "span",
      { class: classes("guess", { favourite: token === favourite }) },
      html("bdi", {}, visible(token)),
      html("small", {}, wholePercent(probability)),
    );
    cell.style.setProperty("--share", probability);
    return cell;
  };
  const row = (layer) =>
    html(
      "button",
      { tabindex: -1, "aria-pressed": String(layer === chosen), onclick: () => change({ layer }) },
      html("span", { class: "layer" }, `Layer ${layer}`),
      layers[layer - 1].map(guess),
    );
  fill(byId("lens"), layersToShow(layers.length, chosen).map(row));
}

/** Mostly late layers, where a prediction forms: 1, 10, 17, 23, 27, 29 and 30 of 30. */
function layersToShow(count, chosen) {
  const rows = Math.min(ROWS, count);
  const fromEnd = (row) => Math.max(row, Math.round((count - 1) * (row / (rows - 1 || 1)) ** 2));
  const layers = Array.from({ length: rows }, (_, row) => count - fromEnd(rows - 1 - row));
  if (layers.includes(chosen)) return layers;
  // The chosen layer takes the place of a neighbour, but never of the first or the last.
  const before = layers.findLastIndex((layer) => layer < chosen);
  return layers.with(Math.max(1, before), chosen);
}
