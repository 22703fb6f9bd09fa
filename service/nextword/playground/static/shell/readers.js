// How each setting is read from text, in a control or in a link.

import { MAX_CAP } from "./settings.js";

/** `read` gives undefined for a text that it cannot take, and `takes` says what it can. */
const reader = (takes, read) => ({ takes, read });

const anything = reader("any text", (text) => text);
const flag = reader("true or false", (text) => text !== "false");
const oneOf = (...choices) =>
  reader(`one of ${choices.join(", ")}`, (text) => choices.find((choice) => choice === text));

function number(low, high, kind = "a number", isAllowed = Number.isFinite) {
  return reader(`${kind} from ${low} ${high === Infinity ? "up" : `to ${high}`}`, (text) => {
    const value = Number(text);
    return isAllowed(value) && value >= low && value <= high ? value : undefined;
  });
}
const whole = (low, high) => number(low, high, "a whole number", Number.isSafeInteger);

export const READERS = {
  view: oneOf("write", "score", "table", "lengths"),
  model: reader("a model’s name", (text) => text || undefined),
  prompt: anything,
  chat: flag,
  seed: reader("a whole number of up to 20 digits", (text) =>
    /^-?\d{1,20}$/.test(text) ? BigInt(text) : undefined,
  ),
  decoding: oneOf("sample", "greedy"),
  temperature: number(0, 3),
  top_k: whole(0, Infinity),
  top_p: number(0.05, 1),
  min_p: number(0, 1),
  max_tokens: whole(1, MAX_CAP),
  at: whole(0, Infinity),
  word: anything,
  layer: whole(0, Infinity),
  head: whole(0, Infinity),
  text: anything,
  eos: flag,
  words: flag,
  versus: anything,
};
