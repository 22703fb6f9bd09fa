// The user's own tables. They are kept in the browser, each under a key of its own, so that two
// tabs can work on different ones. A new table never takes the place of an older one.

import { toJson } from "../lib/literal.js";
import { thisBrowser } from "../shell/memory.js";
import { redraw } from "../shell/settings.js";
import { parseTable } from "./document.js";

const MARK = "/"; // their names start with it, as no served model's can

const tables = new Map(); // each is { name, label, table, revision }
const unsaved = new Set();
const listeners = [];
let revision = 0;

export const yourTable = (name) => tables.get(name);
export const isGone = (name) => Boolean(name?.startsWith(MARK)) && !tables.has(name);
export const isSaved = (name) => !unsaved.has(name);

/** The listener gets the name of each table that another tab changes or deletes. */
export const onChangeElsewhere = (listener) => listeners.push(listener);

export function yourTables() {
  return [...tables.values()].sort((a, b) =>
    a.label.localeCompare(b.label, "en", { numeric: true }),
  );
}

/** A name and a label that no table has yet. */
export function unused() {
  const labels = new Set(yourTables().map(({ label }) => label));
  let label = "your table";
  for (let number = 2; labels.has(label); number++) label = `your table ${number}`;
  return { name: MARK + Math.random().toString(36).slice(2), label };
}

/** Store a table, or remove the one of this name if `table` is null. */
export function keep({ name, label }, table) {
  if (table) tables.set(name, { name, label, table, revision: ++revision });
  else tables.delete(name);
  const isKept = thisBrowser.set(name, table && `${label}\n${toJson(table)}`);
  if (isKept || !table) unsaved.delete(name);
  else unsaved.add(name);
}

/** The name for a table from a link. Following the link again makes no second copy. */
export function adopt(table) {
  const text = toJson(table);
  const same = yourTables().find((each) => toJson(each.table) === text);
  if (same) return same.name;
  const made = unused();
  keep(made, table);
  return made.name;
}

function load() {
  const stored = thisBrowser.names().filter((name) => name.startsWith(MARK));
  for (const name of new Set([...stored, ...tables.keys()])) {
    if (unsaved.has(name)) continue;
    const [label, text] = thisBrowser.get(name)?.split("\n") ?? [];
    if (tables.has(name) && toJson(tables.get(name).table) === text) continue;
    const table = parseTable(text);
    if (table) tables.set(name, { name, label, table, revision: ++revision });
    else tables.delete(name);
    for (const listener of listeners) listener(name);
  }
}

load();
// Another tab has changed a table.
addEventListener("storage", () => {
  load();
  redraw();
});
addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());
