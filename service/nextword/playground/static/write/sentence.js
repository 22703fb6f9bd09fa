// The text so far, in large type. Clicking a word goes back to the step that wrote it.

import { byId, classes, fill, html } from "../lib/dom.js";
import { chip, isMarker, textsOf } from "../lib/tokens.js";
import { isSubword } from "../shell/models.js";
import { DEFAULTS, settings } from "../shell/settings.js";
import { APPEND, positionOf } from "./moment.js";
import { goTo } from "./player.js";
import { limitOf } from "./run.js";

const MAX_IN_LARGE_TYPE = 12;

export function showSentence(run, { stage, written, isLast, isWaiting, isBehind }) {
  // Subword tokens are pieces of words, which bring their own spaces.
  const show = (token, text, marks) =>
    isSubword(run.model) && !isMarker(token)
      ? html("span", { class: classes("chip piece", marks) }, text.replaceAll("\n", "↵"))
      : chip(token, marks);
  const given = run.isChat ? [] : run.opening;
  const words = run.trace.slice(0, written).map(({ token }, step) => {
    const word = show(token, run.texts[step], { chosen: stage === APPEND && step === written - 1 });
    return html("button", { tabindex: -1, onclick: () => goTo(positionOf(step, APPEND)) }, word);
  });
  const parts = [
    ...textsOf(given).map((text, at) => show(given[at], text, { given: true })),
    ...words,
  ];
  const isOpening = settings.at === DEFAULTS.at && !isLast && given.length <= 1;
  const note = (text) => html("span", { class: "note" }, text);
  const sentence = fill(
    byId("sentence"),
    isSubword(run.model) ? keptTogether(parts) : parts,
    (stage !== APPEND || isBehind) && html("span", { class: "blank", "aria-hidden": "true" }, "?"),
    isLast && run.finish === "length" && note(`cut off at ${limitOf(run)}`),
    isOpening && note("A language model writes one token at a time. Press Play."),
  );
  sentence.setAttribute("aria-busy", isWaiting);
  sentence.classList.toggle("whole", run.isChat && (isLast || isBehind));
  sentence.classList.toggle("long", given.length + written > MAX_IN_LARGE_TYPE);
  sentence.scrollTop = sentence.scrollHeight;
}

/** Group the pieces of each word, so that no line ends inside one. */
function keptTogether(pieces) {
  const words = [];
  for (const piece of pieces) {
    if (!words.length || piece.textContent.startsWith(" ")) words.push([]);
    words.at(-1).push(piece);
  }
  return words.map((word) => html("span", { class: "pieces" }, word));
}
