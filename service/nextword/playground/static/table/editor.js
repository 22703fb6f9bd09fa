// The rows on screen, and the edits made to them.

import { byId, fill } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { END, visible } from "../lib/tokens.js";
import { showNotice } from "../shell/messages.js";
import { onChange, redraw, settings } from "../shell/settings.js";
import { canHaveRow, MAX_TOKEN_LENGTH, rowsOf, withRow } from "./document.js";
import { edit } from "./edits.js";
import { rowEditor } from "./row.js";

const MAX_ROWS = 100;
const search = byId("row-name");

// The rows always go with the name that they were loaded under.
export const shown = { name: null, label: null, table: null };
let editors = new Map();

export const editorOf = (word) => editors.get(word);

/** For each token, the first entry that leads to it. Long ones are cut short, as in a finding. */
export function firstEntries() {
  const found = new Map();
  for (const [word, row] of rowsOf(shown.table ?? [])) {
    row.forEach(([token, probability], index) => {
      const key =
        token.length > MAX_TOKEN_LENGTH ? [...token].slice(0, MAX_TOKEN_LENGTH).join("") : token;
      if (probability !== 0 && !found.has(key)) found.set(key, { word, index, token });
    });
  }
  return found;
}

export function showRows({ name, label }, table) {
  byId("editor").hidden = !table;
  // After an edit the table is already on screen, and drawing it again would take the cursor away.
  if (name === shown.name && table === shown.table) return;
  if (name !== shown.name) search.value = "";
  Object.assign(shown, { name, label, table });
  markStale();
  listRows();
}

function listRows() {
  const rows = [...rowsOf(shown.table ?? [])];
  const wanted = search.value.trim() || search.value;
  const listed = rows
    .filter(([word]) => word.toLowerCase().includes(wanted.toLowerCase()))
    .toSorted(([a], [b]) => (b === wanted) - (a === wanted))
    .slice(0, MAX_ROWS);
  editors = new Map(
    listed.map(([word, row]) => [
      word,
      rowEditor(word, row, (...edited) => saveRow(word, ...edited)),
    ]),
  );
  fill(
    byId("rows"),
    [...editors.values()].map(({ element }) => element),
  );
  byId("rows-note").textContent =
    listed.length < rows.length
      ? `Showing ${listed.length} of ${counted(rows.length, "row")}. Find any row by its word.`
      : "";
  const adding = byId("add-row");
  adding.setAttribute("aria-disabled", !canHaveRow(wanted) || editors.has(wanted));
  adding.onclick = () => (canHaveRow(wanted) ? addRow(wanted) : askForWord());
}

function askForWord() {
  showNotice("Type the new row’s word first.");
  search.focus();
}

function saveRow(word, row, what, field) {
  const original = shown.label;
  shown.table = withRow(shown.table, word, row);
  const { name, label } = edit(shown.name, shown.table, what, field);
  const isCopy = name !== shown.name;
  Object.assign(shown, { name, label });
  markStale();
  if (isCopy) showNotice(`You are now editing a copy of ${original}, called “${label}”.`);
  else if (!row) showNotice(`Removed row ${visible(word)}. Undo brings it back.`);
  if (!row) {
    listRows();
    byId("rows").focus({ preventScroll: true });
  }
}

/** Go to a word's row, which is made first if need be. */
export function addRow(word) {
  if (!shown.table.has(word)) saveRow(word, [[END, 1]], `adding row ${visible(word)}`);
  goToRow(word);
}

export function goToRow(word, entry = 0) {
  search.value = shown.table.size > MAX_ROWS ? word : "";
  listRows();
  editorOf(word)?.focus(entry);
  redraw(); // the new elements need their findings
}

search.oninput = () => {
  listRows();
  redraw();
};

// Enter only finds. It takes a press of the button to add a row.
byId("find-row").onsubmit = (event) => {
  event.preventDefault();
  const [first] = editors.values();
  if (first) first.focus(0);
  else byId("add-row").focus();
};

/** Another model's rows are hidden like any result that no longer holds. */
function markStale() {
  byId("editor").classList.toggle("result", settings.model !== shown.name);
}

onChange(markStale);
