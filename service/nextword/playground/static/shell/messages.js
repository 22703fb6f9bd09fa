// What the page says to the user: why a view cannot be shown, and what an action has just done.

import { byId } from "../lib/dom.js";
import { onChange } from "./settings.js";

/** While there is a problem, the stylesheet hides every result, since none holds any longer. */
export function showProblem(error) {
  byId("problem").hidden = !error;
  byId("problem-text").textContent = error?.message ?? "";
  byId("retry").hidden = error?.status === 400; // the same request would get the same answer
}

/** A notice stays until the user does something else. */
export function showNotice(text) {
  byId("notice").textContent = text;
}

addEventListener("pointerdown", () => showNotice(""));
onChange((changes) => Object.keys(changes).length && showNotice(""));
