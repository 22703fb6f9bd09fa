// A small table, every word and every arrow.

import { rowsOf } from "../table/document.js";
import { contextAt } from "../write/run.js";
import { layers } from "./layers.js";
import { node } from "./nodes.js";
import { place } from "./placing.js";
import { routed } from "./routing.js";

export const MAX_WORDS = 30;
const WIDEST_NODE = 130;

let latest = null;

/** The nodes and edges, marked for this moment; null if they do not fit. */
export function wholeGraph(table, run, moment, size) {
  if (latest?.table !== table || latest.width !== size.width || latest.height !== size.height) {
    latest = { table, ...size, graph: layOut(rowsOf(table), size) };
  }
  if (!latest.graph) return null;

  const path = contextAt(run, moment.written);
  const current = contextAt(run, moment.step).at(-1);
  if (!latest.graph.nodes.some(({ token }) => token === current)) return null; // only a prompt gets here
  const wasWalked = ({ from, to }) =>
    path.some((token, at) => token === from.token && path[at + 1] === to.token);
  return {
    nodes: latest.graph.nodes.map((each) => ({
      ...each,
      visited: path.includes(each.token),
      current: each.token === current,
      picked: each.token === moment.entry.token,
    })),
    edges: latest.graph.edges.map((edge) => ({
      ...edge,
      walked: wasWalked(edge),
      option: edge.from.token === current,
    })),
  };
}

function layOut(rows, size) {
  if (rows.size > MAX_WORDS + 1) return null;
  const groups = layers(rows).map((layer, depth) =>
    layer.map((word) => ({ ...node(word, WIDEST_NODE), depth })),
  );
  if (!place(groups, size)) return null;

  const nodes = groups.flat();
  const edges = nodes.flatMap((from) =>
    (rows.get(from.token) ?? [])
      .filter(([, probability]) => probability > 0)
      .map(([token, probability]) => {
        const to = nodes.find((each) => each.token === token);
        return { from, to, probability };
      }),
  );
  return { nodes, edges: routed(edges, nodes, size) };
}
