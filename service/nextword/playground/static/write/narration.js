// A sentence or two for each stage, about the step that is on screen.

import { chance, counted, decimal, ordinal } from "../lib/format.js";
import { chip, START, UNKNOWN } from "../lib/tokens.js";
import { isSubword } from "../shell/models.js";
import { APPEND } from "./moment.js";
import { limitOf, seenAt, sentenceAt } from "./run.js";

const WORTH_RANKING = 5; // a token that is less likely than this many is a surprise

const chips = (tokens) => tokens.map((token) => chip(token));
const theLast = ({ length }) => `the last ${length === 1 ? "token" : counted(length, "token")}`;

export function narrate(run, moment) {
  return [looking, distributing, decoding, appending].map((tell) => tell(run, moment));
}

function looking(run, { step }) {
  const [sentence, seen] = [sentenceAt(run, step), seenAt(run, step)];
  const length = counted(seen.length, "token");
  if (isSubword(run.model) && !seen.length) return "With no prompt, it reads only a start token.";
  if (isSubword(run.model)) return `The model reads all of it: ${length}.`;
  if (run.model.kind === "function") return `Your function gets the sentence so far: ${length}.`;
  const window = sentence.slice(Math.max(0, sentence.length - (run.model.order - 1)));
  const hasBackedOff = run.model.kind === "ngram" && seen.length < window.length;
  if (seen.includes(UNKNOWN)) {
    const andSo = hasBackedOff && ", and backs off.";
    return ["The model reads a word that it does not know as ", chip(UNKNOWN), andSo];
  }
  if (hasBackedOff) {
    const shorter = seen.length ? theLast(seen) : "how common each word is";
    return ["The model never saw ", chips(window), `, so it backs off to ${shorter}.`];
  }
  if (!seen.length) return "The model looks at none of the context.";
  if (seen.at(-1) === START) return ["Every text starts from the marker ", chip(START)];
  if (seen[0] === START && seen.length < run.model.order - 1)
    return `The model looks at up to ${run.model.order - 1} tokens. So far there are ${seen.length}.`;
  return `The model looks at ${theLast(seen)}, and nothing else.`;
}

function distributing(run, { entry }) {
  if (entry.logits) return `Softmax turns ${counted(entry.candidates, "logit")} into chances.`;
  const tokens = counted(entry.candidates, "token");
  const isNamed = entry.context.length > 0 && run.model.kind !== "function";
  const after = isNamed ? [" follow ", chips(entry.context)] : " come next";
  return [`${tokens} may`, after, entry.candidates > 1 && " with these chances."];
}

function decoding(run, moment) {
  if (run.isGreedy) return decodingGreedily(moment);
  const { token, u, rank, kept, candidates } = moment.entry;
  const filtering =
    kept < candidates
      ? `The filters keep ${decimal(kept, 0)} of ${decimal(candidates, 0)}.`
      : "The filters reshape the ruler.";
  if (!moment.isDrawn)
    return `${run.isFiltered ? filtering : "Lay the chances end to end."} Draw a random number.`;
  return [
    run.isFiltered
      ? `${filtering} The draw lands on `
      : `A random number, ${decimal(u)}, lands on `,
    chip(token),
    rank > WORTH_RANKING && `, the ${ordinal(rank)} likeliest.`,
  ];
}

function decodingGreedily({ row, chosen }) {
  const highest = Math.max(...row.map(([, probability]) => probability));
  const isTied = row.filter(([, probability]) => probability === highest).length > 1;
  const rule = isTied
    ? `The likeliest are tied at ${chance(highest)}, so greedy takes the first of them`
    : "Greedy draws nothing: it takes the likeliest";
  return [rule, chosen === null ? "." : [", ", chip(chosen)]];
}

function appending(run, { stage, isLast, entry }) {
  if (stage !== APPEND) return "Add the token to the text, and go round again.";
  const token = chip(entry.token);
  const why = whyNotTheRuler(run, entry);
  if (!isLast) return why ?? [token, " joins the text. Now back to 1."];
  const ending =
    run.finish === "stop"
      ? " means stop. The text is finished. "
      : ` joins the text. That is ${limitOf(run)} of ${counted(run.trace.length, "token")}. `;
  return [token, ending, why];
}

/** The tally is the model's own opinion of the text, whatever was done to the ruler. */
function whyNotTheRuler(run, { token, u, logprob, slices }) {
  const [, start, end] = slices.findLast(([, from]) => from <= u);
  const [own, drawn] = [chance(Math.exp(logprob)), chance(end - start)];
  if (own === drawn) return null;
  const other = run.isFiltered
    ? `, not the filters’ ${drawn}.`
    : `. The ruler’s ${drawn} leaves out ${UNKNOWN}, which is never drawn.`;
  return ["For ", chip(token), ` we add the model’s own ${own}${other}`];
}
