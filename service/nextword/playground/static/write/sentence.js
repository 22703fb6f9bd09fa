// The text so far, in large type. Clicking a word goes back to the step that wrote it.

import { byId, classes, fill, html } from "../lib/dom.js";
import { chip, isMarker } from "../lib/tokens.js";
import { DEFAULTS, settings } from "../shell/settings.js";
import { APPEND, positionOf } from "./moment.js";
import { goTo } from "./player.js";
import { isTransformer } from "./run.js";

const MAX_IN_LARGE_TYPE = 12;

export function showSentence(run, { at, stage, written, isLast, isWaiting }) {
  // A transformer's tokens are pieces of words, which bring their own spaces.
  const show = (token, text, marks) =>
    isTransformer(run.model) && !isMarker(token)
      ? html("span", { class: classes("chip piece", marks) }, text.replaceAll("\n", "↵"))
      : chip(token, marks);
  const given = run.isChat ? [] : run.opening;
  const words = run.trace.slice(0, written).map(({ token }, step) => {
    const word = show(token, run.texts[step], { chosen: stage === APPEND && step === written - 1 });
    return html("button", { tabindex: -1, onclick: () => goTo(positionOf(step, APPEND)) }, word);
  });
  const isBehind = isWaiting && settings.at > at;
  const isOpening = settings.at === DEFAULTS.at && !isLast && given.length <= 1;
  const note = (text) => html("span", { class: "note" }, text);
  const sentence = fill(
    byId("sentence"),
    given.map((token) => show(token, token, { given: true })),
    words,
    (stage !== APPEND || isBehind) && html("span", { class: "blank", "aria-hidden": "true" }, "?"),
    isLast && run.finish === "length" && note("cut off at the cap"),
    isOpening && note("A language model writes one token at a time. Press Play."),
  );
  sentence.setAttribute("aria-busy", isWaiting);
  sentence.classList.toggle("long", given.length + written > MAX_IN_LARGE_TYPE);
  sentence.scrollTop = sentence.scrollHeight;
}
