// Every change to the user's tables is made here, so that every one can be undone.

import { byId } from "../lib/dom.js";
import { showNotice } from "../shell/messages.js";
import { change, DEFAULTS, settings } from "../shell/settings.js";
import { isGone, keep, onChangeElsewhere, unused, yourTable } from "./yours.js";

const MAX_UNDONE = 200;

// A step is a `table` to put in a `place`, or null to empty it and choose `otherwise` instead.
let [past, future] = [[], []];
let typingIn = null;

/**
 * Make `table` the contents of the named model; null deletes it. Any model that is not the user's
 * is left alone, and a new table is made. `what` names the edit. Typing in one `field` is one edit.
 */
export function edit(name, table, what, field = null) {
  const place = yourTable(name) ?? unused();
  const undoing = take({ place, table, what, otherwise: table ? settings.model : DEFAULTS.model });
  if (!field || field !== typingIn) past.push(undoing);
  if (past.length > MAX_UNDONE) past.shift();
  future.length = 0;
  typingIn = field;
  showButtons();
  return place;
}

/** Take a step, and give the step that reverses it. */
function take(step) {
  const { place, table, otherwise } = step;
  const before = yourTable(place.name)?.table ?? null;
  keep(place, table);
  const model = table ? place.name : otherwise;
  change({
    model: isGone(model) ? DEFAULTS.model : model,
    versus: isGone(settings.versus) ? DEFAULTS.versus : settings.versus,
  });
  return { ...step, table: before };
}

function move(from, to, verb) {
  if (!from.length) return;
  typingIn = null;
  to.push(take(from.pop()));
  showButtons();
  showNotice(`${verb} ${to.at(-1).what}.`);
}

const undo = () => move(past, future, "Undid");
const redo = () => move(future, past, "Redid");

function showButtons() {
  byId("undo").setAttribute("aria-disabled", !past.length);
  byId("redo").setAttribute("aria-disabled", !future.length);
}

// A step holds a whole table, so taking it now would wipe out the other tab's work.
onChangeElsewhere((name) => {
  [past, future] = [past, future].map((steps) => steps.filter(({ place }) => place.name !== name));
  typingIn = null;
  showButtons();
});

byId("undo").onclick = undo;
byId("redo").onclick = redo;
addEventListener("focusout", () => (typingIn = null));

addEventListener("keydown", (event) => {
  const hasOwnUndo = event.target.closest("#corpus, #row-name, dialog");
  if (settings.view !== "table" || hasOwnUndo || !(event.ctrlKey || event.metaKey)) return;
  const action = { z: event.shiftKey ? redo : undo, y: redo }[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
});
