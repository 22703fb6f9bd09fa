// The browser's history. Each entry holds the settings, for Back and for a reload. Its address is a
// link for others, with the settings after the "#", which a browser never sends to the server.

import { toJson } from "../lib/literal.js";
import { parseTable } from "../table/document.js";
import { adopt, isGone, isSaved, yourTable } from "../table/yours.js";
import { SERVER } from "./api.js";
import { showNotice } from "./messages.js";
import { READERS } from "./readers.js";
import { change, changedAmong, DEFAULTS, onChange, settings } from "./settings.js";

const MAX_VALUE_LENGTH = 100_000; // characters; browsers refuse addresses of about a million
const REST = 150; // milliseconds between rewrites; browsers refuse 100 in ten seconds
const TABLE_FIELDS = { model: "table", versus: "versus_table" }; // a link carries these in full

let written = null; // the settings of the current entry
let resting = null;

/** The link to a screen, and the names of the fields that were too long for it. */
export function link(screen = settings) {
  const fields = changedAmong(Object.keys(READERS), screen);
  const tooLong = [];
  for (const [name, field] of Object.entries(TABLE_FIELDS)) {
    const yours = yourTable(fields[name]);
    if (!yours) continue;
    fields[field] = toJson(yours.table);
    // Where the table does not fit, its name still finds it in this browser.
    if (fields[field].length <= MAX_VALUE_LENGTH) delete fields[name];
  }
  for (const [name, value] of Object.entries(fields)) {
    if (value.length > MAX_VALUE_LENGTH) {
      tooLong.push(name);
      delete fields[name];
    }
  }
  const query = new URLSearchParams(fields).toString();
  return { url: `${SERVER}/${query && "#"}${query}`, tooLong };
}

export function followAddress() {
  onChange(record);
  addEventListener("popstate", restore); // also fired when the user edits the address
  restore();
}

function record() {
  if (written && (settings.view !== written.view || settings.model !== written.model)) {
    write("replaceState", written); // in case the screen being left has changed during a rest
    write("pushState", settings);
  } else if (resting) written = { ...settings };
  else write("replaceState", settings);
}

function write(method, state) {
  written = { ...state };
  const recorded = written;
  const wasSaved = [state.model, state.versus].every(isSaved);
  history[method]({ screen: recorded, wasSaved }, "", link(recorded).url);
  clearTimeout(resting);
  resting = setTimeout(() => {
    resting = null;
    if (written !== recorded) write("replaceState", written);
  }, REST);
}

function restore() {
  clearTimeout(resting);
  written = resting = null;
  const { screen, wasSaved } = history.state ?? {};
  // A saved table that is gone was deleted, and stays so. An unsaved one lives on in the address.
  const isUsable = screen && (wasSaved || ![screen.model, screen.versus].some(isGone));
  const { found, complaints } = isUsable ? { found: screen, complaints: [] } : readLink();
  change({ ...DEFAULTS, ...found });
  showNotice(complaints.join(" "));
}

function readLink() {
  const query = new URLSearchParams(location.hash.slice(1));
  const [found, complaints] = [{}, []];
  for (const [name, { read, takes }] of Object.entries(READERS)) {
    if (!query.has(name)) continue;
    const value = read(query.get(name));
    if (value === undefined) complaints.push(`The link’s ${name} is left out: it takes ${takes}.`);
    else found[name] = value;
  }
  for (const [name, field] of Object.entries(TABLE_FIELDS)) {
    if (!query.has(field)) continue;
    const table = parseTable(query.get(field));
    if (table) found[name] = adopt(table);
    else complaints.push("The link’s table cannot be read. Was the link cut short?");
  }
  return { found, complaints };
}
