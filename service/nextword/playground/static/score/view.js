// The Score view: a text's tokens, each coloured by its surprise, under one model or two.

import { byId, fill, html } from "../lib/dom.js";
import { chance, counted, decimal } from "../lib/format.js";
import { visible } from "../lib/tokens.js";
import { post } from "../shell/api.js";
import { modelNamed } from "../shell/models.js";
import { keepingLatest } from "../shell/results.js";
import { change, changedAmong, settings } from "../shell/settings.js";
import { explain } from "./explanation.js";
import { compare, figures } from "./figures.js";

const MAX_SHOWN = 2000;
const SAMPLE_TOKENS = 60;
const BITS_AT_LEVEL = [1, 2, 4, 8]; // a token is one shade darker for each of these that it passes

async function loadScore(model, fields, { signal }) {
  const score = await post("/score", { ...model.source, ...fields }, signal);
  return { model, score, explanation: await explain(model, score, signal) };
}
const [scoreFirst, scoreSecond] = [keepingLatest(loadScore), keepingLatest(loadScore)];

export async function showScore(model, signal) {
  if (settings.text === null) return takeSample(model, signal);
  const fields = { text: settings.text, ...changedAmong(["eos"]) };
  const sides = await Promise.all([
    scoreFirst(model, fields),
    settings.versus &&
      modelNamed(settings.versus).then((other) => signal.aborted || scoreSecond(other, fields)),
  ]).then((both) => both.filter(Boolean));
  signal.throwIfAborted();

  fill(byId("comparing"), sides.length > 1 && compare(...sides));
  fill(byId("scores"), sides.map(panel));
  return { path: "/score", body: { ...model.source, ...fields }, attribute: "logprob" };
}

/** Start from something that this model can say. From then on the text is the user's. */
async function takeSample({ source }, signal) {
  const body = { ...source, seed: settings.seed, max_tokens: SAMPLE_TOKENS };
  const { text, finish_reason } = await post("/generate", body, signal);
  // A text that the cap cut short did not end there, and perhaps could not.
  change({ text, eos: settings.eos && finish_reason === "stop" });
}

function panel({ model, score, explanation }) {
  const hidden = score.tokens.length - MAX_SHOWN;
  return html(
    "div",
    { class: "card" },
    html(
      "div",
      { class: "title" },
      html("h2", {}, `Surprise of ${model.label}`),
      html("p", {}, "Each token, with the probability that the model gave it."),
    ),
    html(
      "ol",
      { class: "scored" },
      score.tokens.slice(0, MAX_SHOWN).map((token, at) => scoredToken(token, score.logprobs[at])),
      hidden > 0 && html("li", { class: "note" }, `and ${counted(hidden, "more token")}`),
    ),
    html("div", { class: "explanation" }, explanation),
    figures(score),
  );
}

function scoredToken(token, logprob) {
  const bits = -logprob / Math.LN2;
  const level = BITS_AT_LEVEL.filter((threshold) => bits > threshold + 1e-9).length;
  const [shade, title] =
    logprob === null
      ? ["impossible", "Impossible"]
      : [`surprise-${level}`, `${decimal(bits, 2)} bits of surprise`];
  const probability = logprob === null ? "0" : chance(Math.exp(logprob));
  return html(
    "li",
    { class: shade, title },
    html("bdi", {}, visible(token)),
    html("small", {}, probability),
  );
}

byId("sample").onclick = () => change({ text: null, eos: true });

fill(
  byId("surprise-key"),
  BITS_AT_LEVEL.map((bits, level) =>
    html("span", { class: `key surprise-${level}` }, `1 in ${2 ** bits} or likelier`),
  ),
  html("span", { class: `key surprise-${BITS_AT_LEVEL.length}` }, "Rarer"),
  html("span", { class: "key impossible" }, "Impossible"),
);
