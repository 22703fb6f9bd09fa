// The Table view: edit the chosen table, or train a new one.

import { byId } from "../lib/dom.js";
import { post } from "../shell/api.js";
import { thisTab } from "../shell/memory.js";
import { showNotice } from "../shell/messages.js";
import { tableOf } from "../shell/models.js";
import { keepingLatest } from "../shell/results.js";
import { readTable } from "./document.js";
import { showRows, shown } from "./editor.js";
import { edit } from "./edits.js";
import { addTable, attempt } from "./files.js";
import { showFindings } from "./findings.js";
import { isSaved } from "./yours.js";

const validate = keepingLatest(({ source }, _, { signal }) => post("/validate", source, signal));

export async function showTable(model, signal) {
  const table = await tableOf(model);
  signal.throwIfAborted();
  showRows(model, table);
  byId("no-table").hidden = Boolean(table) || model.status === "invalid";
  byId("delete").hidden = !model.table;
  byId("unsaved").hidden = isSaved(model.name);

  let report = null;
  try {
    report = await validate(model);
  } finally {
    if (!signal.aborted) showFindings(report);
  }
  return { path: "/validate", body: model.source };
}

byId("delete").onclick = () => {
  const { name, label } = shown;
  edit(name, null, `deleting “${label}”`);
  showNotice(`Deleted “${label}”. Undo brings it back.`);
};

byId("rescale-all").onclick = ({ target }) =>
  attempt(target, async () => {
    const { name, table } = shown;
    const reply = await post("/convert", { table, normalize: true });
    if (shown.table === table) edit(name, readTable(reply.table), "rescaling every row");
  });

// After the first click of a double-click, another button may have moved under the pointer.
function ignoreSecondClick(event) {
  if (event.detail < 2 || !event.target.closest("button:not(#undo, #redo)")) return;
  event.preventDefault();
  event.stopPropagation();
}
byId("table").addEventListener("click", ignoreSecondClick, { capture: true });

const corpus = byId("corpus");
corpus.value = thisTab.get("corpus") ?? "";
corpus.oninput = () => thisTab.set("corpus", corpus.value);

byId("train").onsubmit = (event) => {
  event.preventDefault();
  const tokenizer = byId("tokenizer").value; // without one, the server reads a list line by line
  const body = { text: corpus.value, ...(tokenizer && { tokenizer }) };
  attempt(event.submitter, async () => addTable(await post("/train", body), "making a table"));
};
