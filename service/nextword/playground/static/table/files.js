// Tables on their way in and out. The server reads and writes CSV; the browser only moves the text.

import { byId, html } from "../lib/dom.js";
import { visible } from "../lib/tokens.js";
import { post } from "../shell/api.js";
import { showNotice } from "../shell/messages.js";
import { readTable, rowsOf, tableFile } from "./document.js";
import { shown } from "./editor.js";
import { edit } from "./edits.js";

/** Run a button's action, unless it is running already, and say so if it fails. */
export async function attempt(button, action) {
  if (button.getAttribute("aria-disabled") === "true") return;
  button.setAttribute("aria-disabled", true);
  try {
    await action();
  } catch (error) {
    showNotice(error.message);
  }
  button.setAttribute("aria-disabled", false);
}

/** Make a reply's table a new one of the user's, beside those that they have. */
export function addTable({ table }, what) {
  const { label } = edit(null, readTable(table), what);
  showNotice(`This is a new model, called “${label}”.`);
}

async function open(file) {
  const bytes = await file.arrayBuffer();
  let text;
  try {
    text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${file.name} is not UTF-8 text. In a spreadsheet, save it as “CSV UTF-8”.`);
  }
  // JSON is passed on unparsed, since JavaScript would move a word such as "1984" within its row.
  const body = /\.json$/i.test(file.name) ? `{"table": ${text}}` : { csv: text };
  addTable(await post("/convert", body), `opening ${file.name}`);
}

function download(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** In a spreadsheet a blank cell means no entry, so such a file would not open as it was saved. */
function checkNoBlanks(table) {
  const [word] = [...rowsOf(table)].find(([, row]) => row.flat().includes("")) ?? [];
  if (word === undefined) return;
  throw new Error(`Row ${visible(word)} has a blank, which CSV cannot keep. Fill it in first.`);
}

byId("open").onclick = () => byId("file").click();
byId("file").onchange = ({ target }) => {
  const [file] = target.files;
  target.value = ""; // or choosing the same file again would do nothing
  if (file) attempt(byId("open"), () => open(file));
};

byId("download-json").onclick = () =>
  download("table.json", "application/json", tableFile(shown.table));
byId("download-csv").onclick = ({ target }) =>
  attempt(target, async () => {
    checkNoBlanks(shown.table);
    const { csv } = await post("/convert", { table: shown.table });
    download("table.csv", "text/csv", csv);
  });
