// A large model near the current token: a column for each recent step, holding the token that was
// chosen and the likeliest ones that were not.

import { likeliest } from "../lib/tokens.js";
import { contextAt } from "../write/run.js";
import { sweep } from "./curves.js";
import { node, NODE_HEIGHT } from "./nodes.js";

const MAX_CHOICES = 9;
const MAX_PASSED = 5;
const FAINTEST = 0.001; // of the likeliest; smoothing gives every word a sliver, not worth an arrow
const NUMBER_ROOM = 66;

export function neighbourhood(run, { step, written, row, chosen }, { width, height }) {
  const isWide = width > 480;
  const first = Math.max(0, step - (isWide ? 1 : 0));
  const entries = run.trace.slice(first, step + 1);
  const widest = isWide ? width / 4 : width / 2.6;
  const room = Math.max(1, Math.min(MAX_CHOICES, Math.floor(height / (NODE_HEIGHT + 12))));

  let from = { ...node(contextAt(run, first).at(-1), widest), y: height / 2, visited: true };
  from.x = from.width / 2 + 4;
  const graph = { nodes: [from], edges: [] };

  entries.forEach((entry) => {
    const isNow = entry.step === step;
    const isWritten = entry.step < written;
    const kept = isNow ? chosen : entry.token;
    const top = likeliest(isNow ? row : entry.distribution, isNow ? room : MAX_PASSED, kept);
    const faintest = FAINTEST * Math.max(...top.map(([, probability]) => probability));
    const choices = top.filter(([token, probability]) => probability >= faintest || token === kept);
    const nodeOf = (token) => node(token, isNow && token === kept ? width / 2.4 : widest);
    const longest = Math.max(...choices.map(([token]) => nodeOf(token).width));
    const left = isNow ? width - longest - NUMBER_ROOM : from.width + width / 7;
    const pitch = Math.min(76, height / choices.length);
    from.current = isNow;

    const edges = choices.map(([token, probability], index) => {
      const isChosen = token === kept;
      const to = {
        ...nodeOf(token),
        visited: isChosen && isWritten,
        picked: isChosen && isNow,
      };
      to.x = left + to.width / 2;
      to.y = height / 2 + (index - (choices.length - 1) / 2) * pitch;
      to.passed = !isNow && !isChosen;
      const labelAt = { x: left + to.width + 8, y: to.y };
      return {
        from,
        to,
        probability,
        points: sweep(from, to),
        walked: to.visited,
        option: isNow,
        labelAt,
      };
    });
    graph.nodes.push(...edges.map(({ to }) => to));
    graph.edges.push(...edges);
    from = edges.find(({ to }) => to.token === kept)?.to;
  });
  return graph;
}
