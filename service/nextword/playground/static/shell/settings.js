// Everything that decides what is on screen. Names follow the API's fields where there is one.

export const DEFAULTS = Object.freeze({
  view: "write",
  model: "toy", // the name of a served model, or of one of the user's tables
  prompt: null, // null is no prompt, or an example for a model that needs one
  chat: false, // whether the prompt is sent as a chat message
  seed: 0n,
  decoding: "sample",
  temperature: 1,
  top_k: 0,
  top_p: 1,
  min_p: 0,
  max_tokens: null, // null is one of DEFAULT_CAPS
  at: 3, // stages gone by; the page opens with one whole step in view
  word: "", // the word whose neighbours the map of vectors shows
  layer: 0, // of a transformer, from 1; 0 lets the page choose
  head: 0, // of that layer, from 1; 0 is the mean of them all
  text: null, // to score; null asks the model for a text of its own
  eos: null, // null counts the stop, except for a subword model
  words: false,
  versus: "", // a second model to score the text with
});

export const DEFAULT_CAPS = { prompt: 20, chat: 512 }; // as in the API
export const MAX_CAP = 512;

export const settings = { ...DEFAULTS };
const listeners = [];

export const onChange = (listener) => listeners.push(listener);

export function change(changes) {
  Object.assign(settings, changes);
  for (const listener of listeners) listener(changes);
}

export const redraw = () => change({});

/** Those of the named settings that are not at their defaults. */
export function changedAmong(names, values = settings) {
  const changed = names.filter((name) => values[name] !== DEFAULTS[name]);
  return Object.fromEntries(changed.map((name) => [name, values[name]]));
}
