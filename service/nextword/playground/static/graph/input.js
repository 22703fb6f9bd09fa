// A transformer is too large to draw, so its picture is what it reads: every token so far.

import { byId, fill, html } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { chip } from "../lib/tokens.js";
import { APPEND } from "../write/moment.js";
import { contextAt } from "../write/run.js";

const MAX_SHOWN = 1000;

export function showInput(run, { stage, written }) {
  const tokens = contextAt(run, written);
  const first = Math.max(0, tokens.length - MAX_SHOWN);
  const chips = tokens.slice(first).map((token, index) => [
    chip(token, {
      written: first + index >= run.opening.length,
      chosen: stage === APPEND && first + index === tokens.length - 1,
    }),
    token.endsWith("\n") && html("br", {}),
  ]);
  const input = fill(
    byId("input"),
    first > 0 && html("p", { class: "note" }, `After ${counted(first, "earlier token")}:`),
    chips,
  );
  input.scrollTop = input.scrollHeight;
  byId("input-note").textContent = run.isChat
    ? "The chat template wraps your message in special tokens."
    : "Your prompt, cut into tokens. ␣ is a space.";
}
