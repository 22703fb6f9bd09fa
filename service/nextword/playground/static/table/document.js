// A table in the browser is a Map of rows, each a list of pairs. An object would not do: it moves
// "1984" to the front, and has its own ideas about "__proto__". A table is replaced, never changed.

import { toJson } from "../lib/literal.js";
import { END, START } from "../lib/tokens.js";

export const TOKENIZER_KEY = "<tokenizer>"; // the one key that is not a row
export const MAX_TOKEN_LENGTH = 200; // characters

export function canHaveRow(word) {
  return word !== "" && [...word].length <= MAX_TOKEN_LENGTH && ![END, TOKENIZER_KEY].includes(word);
}

export function readTable(document) {
  const asPairs = (row) => (Array.isArray(row) ? row : Object.entries(row));
  const entries = Object.entries(document).map(([word, row]) => [
    word,
    word === TOKENIZER_KEY ? row : asPairs(row),
  ]);
  return new Map(entries.toSorted(([a], [b]) => (b === START) - (a === START)));
}

/** A table from a link, which anyone may have written; undefined unless the editor can show it. */
export function parseTable(text) {
  const isPair = (pair) =>
    Array.isArray(pair) &&
    pair.length === 2 &&
    typeof pair[0] === "string" &&
    (Number.isFinite(pair[1]) || typeof pair[1] === "string");
  try {
    const table = readTable(JSON.parse(text));
    const isSound = ([word, row]) =>
      word === TOKENIZER_KEY ? typeof row === "string" : row.every(isPair);
    return [...table].every(isSound) ? table : undefined;
  } catch {
    return undefined;
  }
}

export const rowsOf = (table) => new Map([...table].filter(([word]) => word !== TOKENIZER_KEY));

/** The table with one row replaced, or removed if `row` is null. */
export function withRow(table, word, row) {
  const copy = new Map(table);
  if (row) copy.set(word, row);
  else copy.delete(word);
  return copy;
}

/** A file that the server's --tables folder takes, one row a line. */
export function tableFile(table) {
  return `{\n${[...table].map(([word, row]) => `  ${toJson(word)}: ${toJson(row)}`).join(",\n")}\n}\n`;
}
