// The Score view: a text's tokens, each coloured by its surprise, under one model or two.

import { byId, fill, html } from "../lib/dom.js";
import { chance, counted, decimal } from "../lib/format.js";
import { isMarker, visible } from "../lib/tokens.js";
import { post } from "../shell/api.js";
import { showDefaults } from "../shell/controls.js";
import { errorText } from "../shell/messages.js";
import { isSubword, labelOf, modelNamed } from "../shell/models.js";
import { keepingLatest } from "../shell/results.js";
import { change, changedAmong, settings } from "../shell/settings.js";
import { explain } from "./explanation.js";
import { compare, figures } from "./figures.js";

const MAX_SHOWN = 2000;
const SAMPLE_TOKENS = 60;
const SAMPLE_OPENING = "Once upon a time"; // with no prompt, a transformer may start inside a word
const BITS_AT_LEVEL = [1, 2, 4, 8, 16]; // a token is one shade darker for each that it passes

let samplesTaken = 0n; // each has a seed of its own

async function loadScore(model, fields, { signal }) {
  const score = await post("/score", { ...model.source, ...fields }, signal);
  return { model, score, explanation: await explain(model, score, signal) };
}
const [scoreFirst, scoreSecond] = [keepingLatest(loadScore), keepingLatest(loadScore)];

export async function showScore(model, signal) {
  if (settings.text === null) return takeSample(model, signal);
  const defaults = { eos: !isSubword(model) };
  showDefaults("score", defaults);
  const eos = settings.eos ?? defaults.eos;
  const fields = { text: settings.text, eos, ...changedAmong(["words"]) };
  const { versus } = settings;
  const scoring = [scoreFirst(model, fields)];
  if (versus)
    scoring.push(modelNamed(versus).then((other) => signal.aborted || scoreSecond(other, fields)));
  const outcomes = await Promise.allSettled(scoring);
  signal.throwIfAborted();
  const sides = outcomes.map(({ value }) => value).filter(Boolean);
  if (!sides.length) throw outcomes[0].reason;

  fill(byId("comparing"), sides.length > 1 && compare(...sides));
  fill(
    byId("scores"),
    outcomes.map(({ value, reason }, at) =>
      value ? panel(value) : failure([model.name, versus][at], reason),
    ),
  );
  return { path: "/score", body: { ...sides[0].model.source, ...fields }, attribute: "logprob" };
}

/** Start from something that this model can say. From then on the text is the user's. */
async function takeSample(model, signal) {
  const prompt = isSubword(model) ? SAMPLE_OPENING : "";
  const seed = settings.seed + samplesTaken;
  const body = { ...model.source, prompt, seed, max_tokens: SAMPLE_TOKENS };
  const { text, finish_reason } = await post("/generate", body, signal);
  samplesTaken++;
  // A text that the cap cut short did not end there, and perhaps could not.
  change({ text: prompt + text, eos: finish_reason === "stop" && settings.eos });
}

function failure(name, { message }) {
  return html(
    "div",
    { class: "card" },
    html("h2", {}, `No score from ${labelOf(name)}`),
    html("div", { class: "notice error" }, errorText(message)),
  );
}

function panel({ model, score, explanation }) {
  const noun = score.words ? "word" : "token";
  const parts = partsOf(score);
  const hidden = parts.length - MAX_SHOWN;
  return html(
    "div",
    { class: "card" },
    html(
      "div",
      { class: "title" },
      html("h2", {}, `Surprise of ${model.label}`),
      html("p", {}, `Each ${noun}, with the probability that the model gave it.`),
    ),
    html(
      "ol",
      { class: "scored" },
      parts.slice(0, MAX_SHOWN).map(shaded),
      hidden > 0 && html("li", { class: "note" }, `and ${counted(hidden, `more ${noun}`)}`),
    ),
    html("div", { class: "explanation" }, explanation),
    figures(score),
  );
}

/** The tokens, or else the words and then the stop token, which belongs to no word. */
function partsOf({ tokens, logprobs, words }) {
  const byToken = tokens.map((word, at) => ({ word, logprob: logprobs[at] }));
  if (!words) return byToken;
  const last = tokens.at(-1) ?? "";
  const endsInStop = isMarker(last) && !words.at(-1)?.word.endsWith(last);
  return endsInStop ? [...words, byToken.at(-1)] : words;
}

function shaded({ word, logprob }) {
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
    html("bdi", {}, visible(word)),
    html("small", {}, probability),
  );
}

byId("sample").onclick = () => change({ text: null, eos: null });

fill(
  byId("surprise-key"),
  BITS_AT_LEVEL.map((bits, level) =>
    html("span", { class: `key surprise-${level}` }, `1 in ${decimal(2 ** bits, 0)} or likelier`),
  ),
  html("span", { class: `key surprise-${BITS_AT_LEVEL.length}` }, "Rarer"),
  html("span", { class: "key impossible" }, "Impossible"),
);
