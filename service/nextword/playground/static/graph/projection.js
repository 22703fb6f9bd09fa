// Vectors flattened to a plane by principal component analysis: the two directions along which
// they differ most.

import { sum } from "../lib/tokens.js";

const ITERATIONS = 60;

const dot = (a, b) => a.reduce((total, value, at) => total + value * b[at], 0);
const minus = (a, b, times = 1) => a.map((value, at) => value - times * b[at]);
const weighted = (vectors, weights) =>
  vectors[0].map((_, at) => sum(vectors.map((vector, index) => vector[at] * weights[index])));

function unit(vector) {
  const length = Math.hypot(...vector) || 1;
  return vector.map((value) => value / length);
}

/** An [x, y] for each vector. Only directions count, as they do in a cosine. */
export function project(vectors) {
  const directions = vectors.map(unit);
  const mean = weighted(directions, Array(vectors.length).fill(1 / vectors.length));
  const centred = directions.map((vector) => minus(vector, mean));
  const across = widestDirection(centred);
  const down = widestDirection(centred.map((vector) => minus(vector, across, dot(vector, across))));
  return centred.map((vector) => [dot(vector, across), dot(vector, down)]);
}

/** Power iteration: each round pulls a direction towards the vectors that lie most along it. */
function widestDirection(vectors) {
  let direction = vectors[0].map((_, at) => Math.cos(at + 1));
  for (let round = 0; round < ITERATIONS; round++) {
    const lengths = vectors.map((vector) => dot(vector, direction));
    direction = unit(weighted(vectors, lengths));
  }
  return direction;
}
