// Tokens and rows. A row is always a list of [token, probability] pairs, in ruler order.

import { classes, html } from "./dom.js";

export const START = "<s>";
export const END = "</s>";
export const UNKNOWN = "<unk>";

/** The sentence markers, and special tokens such as <|im_start|>. */
export const isMarker = (token) => token === START || token === END || /^<\|.+\|>$/.test(token);

/** A token may be a space or start with one, and a space cannot be seen. */
export const visible = (token) => token.replaceAll("\n", "↵").replace(/^\s|\s$/g, "␣");

/** The text of each subword token. The bytes of a character go to the token that completes it. */
export function textsOf(tokens) {
  const decoder = new TextDecoder();
  return tokens.map((token) => {
    const isBytes = /^(<0x[\dA-F]{2}>)+$/.test(token);
    if (!isBytes) return decoder.decode() + token;
    return decoder.decode(Uint8Array.from(token.match(/0x../g), Number), { stream: true });
  });
}

export function chip(token, marks = {}) {
  return html(
    "bdi",
    { class: classes("chip", { marker: isMarker(token), ...marks }) },
    visible(token),
  );
}

export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
export const total = (row) => sum(row.map(([, probability]) => probability));

/** At most `count` of a row's likeliest entries, still in ruler order, with `keep` among them. */
export function likeliest(row, count, keep) {
  const rank = ([token, probability]) => (token === keep ? Infinity : probability);
  const kept = new Set(row.toSorted((a, b) => rank(b) - rank(a)).slice(0, count));
  return row.filter((entry) => kept.has(entry));
}
