// One row of the editor: its word, its entries as fields, and a place for its findings.

import { fill, html } from "../lib/dom.js";
import { chip, total, visible } from "../lib/tokens.js";

const MAX_ENTRIES_AT_FIRST = 40;

/** Each edit calls `onEdit` with the new row or null, a name for the edit, and any field typed in. */
export function rowEditor(word, initial, onEdit) {
  let row = initial;
  let limit = MAX_ENTRIES_AT_FIRST;
  const name = visible(word);
  const entries = html("div", { class: "entries" });
  const button = (text, description, onclick) =>
    html(
      "button",
      { class: "quiet", "aria-label": description, title: description, onclick },
      text,
    );

  // Blank fields are only a place to type: they join the table once there is something in them.
  const isFilled = ([token, probability]) => token !== "" || probability !== 0;
  const save = (what, input) => onEdit(row.filter(isFilled), what, input);

  function add() {
    row = [...row, ["", 0]];
    showEntries();
    focus(row.length - 1);
  }

  function showEntries() {
    fill(
      entries,
      row.slice(0, limit).map(entry),
      row.length > limit &&
        button(`${row.length - limit} more`, `Show all of row ${name}`, () => focus(limit)),
      button("+", `Add an entry to row ${name}`, add),
    );
  }

  function focus(index) {
    if (index >= limit) {
      limit = Infinity;
      showEntries();
    }
    (entries.children[index].querySelector("input") ?? entries.lastChild).focus();
  }

  /** Fields are made again when a button changes them, but never as the user types. */
  function replace(changed, what, focusOn) {
    row = changed;
    save(what);
    showEntries();
    focus(focusOn);
  }

  function entry([token, probability], index) {
    const type = (pair, input) => {
      row = row.with(index, pair);
      save(`typing in row ${name}`, input);
    };
    const exactly = (text) => meant(text, [probability, 1 - total(row.toSpliced(index, 1))]);
    return html(
      "span",
      { class: "entry" },
      field(token, `Row ${name}, token ${index + 1}`, (input) =>
        type([input.value, row[index][1]], input),
      ),
      field(shortened(probability), `Row ${name}, probability ${index + 1}`, (input) =>
        type([row[index][0], exactly(input.value)], input),
      ),
      button("×", `Remove entry ${index + 1} from row ${name}`, () =>
        replace(row.toSpliced(index, 1), `removing an entry from row ${name}`, index),
      ),
    );
  }

  function rescale() {
    const [sum, filled] = [total(row), row.filter(isFilled)];
    const share = (probability) => (sum > 0 ? probability / sum : 1 / filled.length);
    const shared = filled.map(([token, probability]) => [token, share(probability)]);
    replace(shared, `rescaling row ${name}`, 0);
  }

  showEntries();
  const findings = html("ul", { class: "findings result" });
  const remove = button("×", `Remove row ${name}`, () => onEdit(null, `removing row ${name}`));
  return {
    element: html("div", { class: "row" }, chip(word), entries, findings, remove),
    findings,
    focus,
    rescale,
  };
}

function field(value, description, onType) {
  const input = html("input", {
    value,
    "aria-label": description,
    autocapitalize: "off",
    spellcheck: "false",
  });
  const fit = () => input.style.setProperty("--letters", input.value.length);
  input.oninput = () => {
    fit();
    onType(input);
  };
  fit();
  return input;
}

/** Only what is shown is rounded: an entry keeps its exact value until it is edited. */
const shortened = (value) => (typeof value === "number" ? Number(value.toPrecision(4)) : value);

/**
 * The number that a text stands for: 0.5 for "1/2", "0,5" or "50%", and 0 for nothing. "0.3333" is
 * 1/3 if that is among the `likely` values. Any other text is kept, for the validator to explain.
 */
function meant(text, likely) {
  if (!text.trim()) return 0;
  const [above, below = "1", ...rest] = text
    .replaceAll(",", ".")
    .replace(/\s*%\s*$/, "e-2")
    .split("/");
  const typed = Number(above) / Number(below);
  if (!above.trim() || rest.length || !Number.isFinite(typed)) return text;
  // A difference as small as that between 0.3 and 1 - 0.7 is only a float's rounding.
  const isHidden = (value) => shortened(value) === typed && Math.abs(value - typed) > 1e-12;
  return likely.find(isHidden) ?? typed;
}
