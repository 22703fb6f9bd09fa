// The validator's findings, each beside its row if that row is on screen.

import { all, byId, fill, html } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { total } from "../lib/tokens.js";
import { errorText } from "../shell/messages.js";
import { reworded } from "../shell/wording.js";
import { canHaveRow } from "./document.js";
import { addRow, editorOf, firstEntries, goToRow, shown } from "./editor.js";

const MAX_ELSEWHERE = 8;
const ABOUT_SCALE = ["row_sum", "bad_probability"];

/** Without a report, the page says that it does not know. */
export function showFindings(report) {
  for (const list of all(".findings")) fill(list);
  showVerdict(report);
  byId("rescale-all").hidden = !(report && shown.table && hasRowsToRescale(report));
  const entries = report?.errors.length && firstEntries();
  const elsewhere = [];
  for (const severity of ["error", "warning"]) {
    for (const finding of report?.[`${severity}s`] ?? []) {
      const entry = finding.code === "missing_row" && entries.get(finding.row);
      const host = editorOf(entry ? entry.word : finding.row);
      const button = shown.table && remedy(finding, entry);
      const item = html("li", { class: severity }, errorText(reworded(finding.message)), button);
      if (host) host.findings.append(item);
      else elsewhere.push(item);
    }
  }
  const unlisted = elsewhere.length - MAX_ELSEWHERE;
  fill(
    byId("other-findings"),
    elsewhere.slice(0, MAX_ELSEWHERE),
    unlisted > 0 && html("li", {}, `And ${unlisted} more.`),
  );
}

function showVerdict(report) {
  const say = (className, textContent) =>
    Object.assign(byId("verdict"), { className, textContent });
  if (!report) return say("", "Not checked");
  const { valid, errors, warnings } = report;
  if (!valid)
    return say("result invalid", `${counted(errors.length, "error")}: it cannot be sampled`);
  return say(
    "result valid",
    warnings.length ? `Valid, with ${counted(warnings.length, "warning")}` : "Valid",
  );
}

/** Counts are not probabilities either, and rescaling makes them so. */
function needsRescaling({ code, row }) {
  const isWeight = ([, number]) => Number.isFinite(number) && number >= 0;
  return ABOUT_SCALE.includes(code) && Boolean(shown.table?.get(row)?.every(isWeight));
}

/** A served spreadsheet of counts has one finding for all of its rows. */
function hasRowsToRescale({ errors }) {
  const rows = new Set(errors.filter(needsRescaling).map(({ row }) => row));
  const haveSums = [...rows].filter((row) => total(shown.table.get(row)) > 0);
  return haveSums.length > 1 || errors.some(({ code }) => code === "counts");
}

function remedy(finding, entry) {
  const { code, row } = finding;
  const button = (text, onclick) => html("button", { onclick }, text);
  const [editor, entries] = [editorOf(row), shown.table.get(row)];
  if (entry && !canHaveRow(entry.token)) {
    return button(row ? "Change the word" : "Type a word", () => goToRow(entry.word, entry.index));
  }
  if (code === "missing_row" || code === "missing_start")
    return button("Add it", () => addRow(row));
  if (!editor) return Array.isArray(entries) && button("Show it", () => goToRow(row));
  return (
    needsRescaling(finding) &&
    button(total(entries) > 0 ? "Rescale" : "Share equally", editor.rescale)
  );
}
