// Why a text is impossible, and what the model would have taken instead.

import { html } from "../lib/dom.js";
import { chance } from "../lib/format.js";
import { chip, likeliest } from "../lib/tokens.js";
import { keepApiError, post } from "../shell/api.js";
import { reworded } from "../shell/wording.js";

const MAX_LISTED = 8;

export async function explain({ source }, { impossible, unknown }, signal) {
  if (!impossible) {
    const words = unknown.slice(0, MAX_LISTED).map((token) => chip(token));
    const sentence = [
      "The model has never seen ",
      words,
      ". Smoothing keeps a little probability for such words.",
    ];
    return words.length > 0 && html("p", { class: "notice" }, sentence);
  }
  const { context, message, step } = impossible;
  const { distribution } = await post("/stages/distribution", { ...source, context }, signal).catch(
    keepApiError,
  );
  return html(
    "div",
    { class: "notice error" },
    html(
      "p",
      {},
      html("b", {}, `Token ${step + 1} is impossible. `),
      reworded(message),
      " One zero makes the whole product zero.",
    ),
    distribution &&
      html(
        "p",
        {},
        "After ",
        context.map((token) => chip(token)),
        " it allows ",
        choices(distribution),
      ),
  );
}

function choices(row) {
  return [
    likeliest(row, MAX_LISTED).map(([token, probability]) =>
      html("span", { class: "choice" }, chip(token), ` ${chance(probability)}`),
    ),
    row.length > MAX_LISTED && `and ${row.length - MAX_LISTED} more`,
  ];
}
