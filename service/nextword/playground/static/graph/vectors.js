// A neural model's words on a map. Words that it uses alike have vectors that point the same way.

import { byId, classes, fill, html, svg } from "../lib/dom.js";
import { draw, label, line, sizeOf, SMALL_TYPE, textWidth } from "../lib/drawing.js";
import { decimal } from "../lib/format.js";
import { chip, visible } from "../lib/tokens.js";
import { get, keepApiError, post } from "../shell/api.js";
import { pathOf } from "../shell/models.js";
import { keepingLatest } from "../shell/results.js";
import { change, settings } from "../shell/settings.js";
import { project } from "./projection.js";

const NEIGHBOURS = 5;
const MAX_LABELLED = 70;
const [MARGIN, LABEL_HEIGHT, FARTHEST_LABEL] = [36, 20, 110];

const loadPoints = keepingLatest(async ({ name }, _, { signal }) => {
  const { vectors } = await get(`${pathOf(name)}/vectors`, signal);
  const places = project(vectors.map(([, vector]) => vector));
  return {
    points: vectors.map(([word], at) => ({ word, place: places[at] })),
    size: vectors[0][1].length,
  };
});

const loadNeighbours = keepingLatest(async ({ source }, { word }, { signal }) =>
  word ? post("/similar", { ...source, word, top: NEIGHBOURS }, signal).catch(keepApiError) : {},
);

export async function loadVectors(model) {
  const { word } = settings;
  const [map, { similar = [], message }] = await Promise.all([
    loadPoints(model),
    loadNeighbours(model, { word }),
  ]);
  return { ...map, word, similar, message };
}

function pick(word) {
  change({ word: word === settings.word ? "" : word });
}

export function showVectors(run, { entry, chosen }, { points, size, word, similar, message }) {
  byId("vectors-note").textContent = `${size} numbers a word, flattened to two.`;
  const listed = similar.map(([other, cosine]) =>
    html("span", { class: "choice" }, chip(other), ` ${decimal(cosine, 2)}`),
  );
  fill(
    byId("neighbours"),
    message ??
      (word
        ? ["By cosine, ", chip(word), " is nearest to ", listed]
        : "Click a word to see its neighbours."),
  );

  const container = byId("vectors");
  const focused = document.activeElement.dataset.word;
  const near = new Set(similar.map(([other]) => other));
  const placed = layOut(points, sizeOf(container), new Set([word, ...near]));
  const picked = placed.find((point) => point.word === word);
  draw(
    container,
    `A map of the vectors of ${placed.length} words.`,
    picked &&
      placed
        .filter((point) => near.has(point.word))
        .map(({ x, y }) => line(picked.x, picked.y, x, y, "nearness")),
    placed.map((point) =>
      marker(point, {
        current: entry.context.includes(point.word),
        chosen: point.word === chosen,
        picked: point === picked,
        near: near.has(point.word),
      }),
    ),
  );
  container.firstChild.setAttribute("role", "group"); // unlike an image, it has buttons in it
  if (focused) container.querySelector(`[data-word="${CSS.escape(focused)}"]`)?.focus();
}

function marker({ word, x, y, box }, marks) {
  const dot = svg("circle", { cx: x, cy: y, r: 3 });
  if (!box)
    return svg(
      "g",
      { class: classes("word", marks), onclick: () => pick(word) },
      svg("title", {}, visible(word)),
      dot,
    );
  const attributes = {
    class: classes("word", marks),
    role: "button",
    tabindex: 0,
    "data-word": word,
    "aria-pressed": String(marks.picked),
    onclick: () => pick(word),
    onkeydown: (event) => {
      if (event.key === "Enter") pick(word);
    },
  };
  const [left, top] = [box.x - box.width / 2, box.y - LABEL_HEIGHT / 2];
  return svg(
    "g",
    attributes,
    line(x, y, box.x, box.y, "leader"),
    dot,
    svg("rect", { x: left, y: top, width: box.width, height: LABEL_HEIGHT, rx: 6 }),
    label(box.x, box.y, visible(word), "small name"),
  );
}

/** Scale the points to fit, and label the commonest and the `wanted` where there is room. */
function layOut(points, { width, height }, wanted) {
  const scale = (axis, length) => {
    const values = points.map(({ place }) => place[axis]);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    return (place) => MARGIN + ((place[axis] - low) / (high - low || 1)) * (length - 2 * MARGIN);
  };
  const [toX, toY] = [scale(0, width), scale(1, height)];
  const placed = points.map(({ word, place }) => ({ word, x: toX(place), y: toY(place) }));

  const labelled = placed.filter(({ word }, rank) => rank < MAX_LABELLED || wanted.has(word));
  const taken = labelled.map(({ x, y }) => ({ x, y, width: 6, height: 6 }));
  const isFree = (box) =>
    Math.abs(box.x - width / 2) < (width - box.width) / 2 &&
    Math.abs(box.y - height / 2) < (height - box.height) / 2 &&
    taken.every(
      (other) =>
        Math.abs(box.x - other.x) > (box.width + other.width) / 2 ||
        Math.abs(box.y - other.y) > (box.height + other.height) / 2,
    );
  for (const point of labelled) {
    point.box = placesAround(point).find(isFree);
    if (point.box) taken.push(point.box);
  }
  return placed;
}

/** Where a point's label might go, on a spiral from near to far. */
function placesAround({ word, x, y }) {
  const width = textWidth(visible(word)) * SMALL_TYPE + 10;
  return Array.from({ length: 2 * FARTHEST_LABEL }, (_, turn) => {
    const [angle, distance] = [turn * 2.4, 14 + turn / 2];
    return {
      x: x + distance * Math.sin(angle),
      y: y - distance * Math.cos(angle),
      width,
      height: LABEL_HEIGHT,
    };
  });
}
