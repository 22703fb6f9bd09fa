// A transformer's picture: what /inspect finds in its layers as it predicts the current step.

import { all, byId, fill, html } from "../lib/dom.js";
import { percent } from "../lib/format.js";
import { afterClick } from "../lib/timing.js";
import { sum } from "../lib/tokens.js";
import { post } from "../shell/api.js";
import { keepingLatest } from "../shell/results.js";
import { change, settings } from "../shell/settings.js";
import { contextAt } from "../write/run.js";
import { showAttention } from "./attention.js";
import { GUESSES, showLens } from "./lens.js";

const OPENING_DEPTH = 0.8; // heads this far in tend to look at the words that matter to the answer

const inspect = keepingLatest(({ source }, { context }, { signal }) =>
  post("/inspect", { ...source, context, top: GUESSES }, signal),
);

export async function showTransformer(run, { step, isBehind }, { signal }) {
  const { layers } = run.model;
  const layer = Math.min(settings.layer, layers) || Math.round(OPENING_DEPTH * layers);
  Object.assign(byId("layer"), { max: layers, value: layer });
  byId("layer-number").textContent = `${layer} of ${layers}`;

  const context = contextAt(run, step);
  // Inspecting each step of a run that is racing to its end would only slow it down.
  if (isBehind) return showBlank(context, "The picture waits for the text.");
  const found = await inspect(run.model, { context }).catch((error) => error);
  await afterClick();
  if (signal.aborted) return;
  if (found instanceof Error) return showBlank(context, found.message);

  const heads = found.attention[layer - 1];
  const head = settings.head > heads.length ? 0 : settings.head;
  const mean = found.tokens.map((_, at) => sum(heads.map((each) => each[at])) / heads.length);
  byId("transformer").classList.remove("blank");
  showHeads([mean, ...heads], head);
  showLens(found.layers, layer);
  showAttention(found.tokens, head ? heads[head - 1] : mean);
}

function showBlank(tokens, why) {
  byId("transformer").classList.add("blank");
  showAttention(tokens, null);
  byId("attention-note").textContent = why;
}

/** A head is shaded by how much it looks past the first token, where an idle one rests. */
function showHeads(heads, chosen) {
  const group = byId("heads");
  // The buttons are kept, and so is the keyboard's focus on one.
  if (group.children.length !== heads.length) {
    const button = (head) => html("button", { onclick: () => change({ head }) }, head || "All");
    fill(group, [...heads.keys()].map(button));
  }
  all("button", group).forEach((button, head) => {
    const away = Math.max(0, 1 - heads[head][0]);
    button.setAttribute("aria-pressed", head === chosen);
    button.style.setProperty("--weight", away);
    button.title = `${head ? `Head ${head}` : "The mean of the heads"}: ${percent(away)} past the first token`;
  });
}

byId("layer").oninput = ({ target }) => change({ layer: target.valueAsNumber });
