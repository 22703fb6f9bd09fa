// The four stages of one step.

import { all, byId, classes, fill, html } from "../lib/dom.js";
import { chance, decimal } from "../lib/format.js";
import { chip, sum } from "../lib/tokens.js";
import { showBars } from "./bars.js";
import { APPEND } from "./moment.js";
import { narrate } from "./narration.js";
import { showRuler } from "./ruler.js";
import { contextAt, seenAt } from "./run.js";

const MAX_CONTEXT_SHOWN = 24;

export function showStages(run, moment) {
  const sentences = narrate(run, moment);
  all(".stages > li").forEach((card, stage) => {
    card.className = classes("card", { ahead: stage > moment.stage });
    card.setAttribute("aria-current", stage === moment.stage && "step");
    fill(card.querySelector(".title p"), sentences[stage]);
  });
  byId("narration").textContent = document.querySelector(
    ".stages [aria-current=step] p",
  ).textContent;

  // Text first: the drawings take the room that it leaves.
  showContext(run, moment);
  showTally(run, moment);
  showBars(moment);
  showRuler(run, moment);
}

function showContext(run, { step }) {
  const tokens = contextAt(run, step).slice(-MAX_CONTEXT_SHOWN);
  const firstSeen = tokens.length - seenAt(run, step).length;
  const chips = tokens.map((token, index) => chip(token, { seen: index >= firstSeen }));
  fill(byId("context"), html("div", {}, chips));
}

function showTally(run, { step, stage, entry }) {
  const before = sum(run.trace.slice(0, step).map(({ logprob }) => logprob));
  const now = stage === APPEND ? before + entry.logprob : before;
  const working =
    stage === APPEND && `${decimal(before)} + ln ${chance(Math.exp(entry.logprob))} = `;
  const probability = Math.exp(now);
  fill(
    byId("tally"),
    html(
      "span",
      {},
      html("small", {}, "Log-probability "),
      working,
      html("b", { id: "logprob" }, decimal(now)),
    ),
    html(
      "span",
      {},
      html("small", {}, "Probability "),
      probability ? chance(probability) : "rounds to 0",
    ),
  );
}
