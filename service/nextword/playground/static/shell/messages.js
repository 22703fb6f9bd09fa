// What the page says to the user: why a view cannot be shown, and what an action has just done.

import { byId, fill, html } from "../lib/dom.js";
import { change, onChange, settings } from "./settings.js";

// How the server ends an error in a user's Python: ", at line 7 of tea.py: return row[word]".
const PYTHON_LINE = /^(.*), at line (\d+) of (.+?): (.*)$/s;

/** While there is a problem, the stylesheet hides every result, since none holds any longer. */
export function showProblem(error, retry) {
  const problem = byId("problem");
  problem.hidden = !error;
  if (!error) return;
  const place = byId(settings.view).querySelector("[data-holds-problem]");
  (place ?? document.querySelector(".messages")).append(problem);
  const button = (text, onclick) => html("button", { onclick }, text);
  const hasFaultyRows = error.details?.some(({ row }) => typeof row === "string");
  fill(
    problem,
    errorText(error.message),
    error.advice,
    hasFaultyRows && button("Mend the table", () => change({ view: "table" })),
    // After a 400, the same request would get the same answer.
    error.status !== 400 && Object.assign(button("Try again", retry), { id: "retry" }),
  );
}

/** An error's message, with any line of Python that it quotes set apart. */
export function errorText(message) {
  const [, what, number, file, source] = message.match(PYTHON_LINE) ?? [];
  if (!what) return message;
  return [`${what}.`, html("pre", {}, html("b", {}, `${file}, line ${number}`), source)];
}

/** A notice stays until the user does something else. */
export function showNotice(text) {
  byId("notice").textContent = text;
}

addEventListener("pointerdown", () => showNotice(""));
onChange((changes) => Object.keys(changes).length && showNotice(""));
