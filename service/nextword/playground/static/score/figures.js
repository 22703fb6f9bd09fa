// A score in numbers, and what two scores of one text say about their models.

import { html } from "../lib/dom.js";
import { chance, decimal } from "../lib/format.js";

export function figures({ probability, logprob, perplexity, bits_per_token, bits_per_byte }) {
  const isImpossible = logprob === null;
  const average = (value) => (value === null ? (isImpossible ? "∞" : "none") : decimal(value, 2));
  const underflowed = probability === 0 && !isImpossible;
  const listed = [
    [
      "Probability",
      chance(probability),
      underflowed
        ? "Too small for a float, which is why we add logs."
        : "The product of the probabilities above.",
    ],
    ["Log-probability", isImpossible ? "−∞" : decimal(logprob), "The sum of their natural logs."],
    ["Perplexity", average(perplexity), "As hard as guessing among this many, each time."],
    ["Bits per token", average(bits_per_token), "The average surprise. A coin toss is one bit."],
    [
      "Bits per byte",
      average(bits_per_byte),
      "Fair to any tokens. An unknown word pays for its spelling.",
    ],
  ];
  return html(
    "dl",
    { class: "figures" },
    listed.map(([name, value, meaning]) =>
      html(
        "div",
        {},
        html("dt", {}, name),
        html("dd", {}, value),
        html("dd", { class: "note" }, meaning),
      ),
    ),
  );
}

export function compare(...sides) {
  const [better, worse] = sides
    .map(({ model, score }) => ({
      label: model.label,
      bits: score.bits_per_byte ?? Infinity,
      unknown: score.unknown_count,
    }))
    .sort((a, b) => a.bits - b.bits);
  const strong = (text) => html("b", {}, text);
  if (better.bits === Infinity) return "Neither model has a figure for this text.";
  const needs = [strong(decimal(better.bits, 2)), " bits per byte"];
  if (better.bits === worse.bits) return ["Both models need ", needs, "."];
  return [
    strong(better.label),
    " predicts this text better. It needs ",
    needs,
    worse.bits === Infinity
      ? `, and ${worse.label} finds the text impossible.`
      : [`, where ${worse.label} needs `, strong(decimal(worse.bits, 2)), "."],
    worse.bits < Infinity &&
      worse.unknown > better.unknown &&
      ` Spelling may decide this: ${worse.label} pays a flat 8 bits for each byte of an unknown word.`,
    " Perplexities compare only between models with the same vocabulary.",
  ];
}
