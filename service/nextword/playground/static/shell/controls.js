// Ties each control that has a `name` to the setting of that name.

import { all, byId } from "../lib/dom.js";
import { debounced } from "../lib/timing.js";
import { showNotice } from "./messages.js";
import { READERS } from "./readers.js";
import { change, DEFAULTS, settings } from "./settings.js";

const TYPING_PAUSE = 250; // milliseconds; half a word is seldom in the vocabulary
const NEW_TEXT = ["prompt", "chat", "seed"]; // a filter keeps the place, to show what it does there
export const FILTERS = ["temperature", "top_k", "top_p", "min_p"];

const controls = all("main [name]");
const beingTyped = new Set();

export const setPrompt = (prompt) => change({ prompt, at: DEFAULTS.at });
export const isTypedInto = (control) => ["text", "textarea", "number"].includes(control.type);

export function showControls() {
  for (const control of controls) {
    const value = settings[control.name];
    control.disabled = settings.decoding === "greedy" && FILTERS.includes(control.name);
    if (control.type === "checkbox") control.checked = value ?? control.defaultChecked;
    else if (!beingTyped.has(control)) {
      control.value = control.name === "top_k" ? value || "" : (value ?? control.defaultValue);
    }
  }
  for (const readout of all("[data-shows]")) readout.textContent = settings[readout.dataset.shows];
}

/** Show in a view's controls what it uses for the settings that are null. */
export function showDefaults(view, values) {
  for (const control of all("[name]", byId(view))) {
    const property = control.type === "checkbox" ? "defaultChecked" : "defaultValue";
    if (control.name in values) control[property] = values[control.name];
  }
  showControls();
}

/** Make a control's value the setting. The result is false if the setting cannot take it. */
function commit(control) {
  const { name, type, checked, validity } = control;
  const value = READERS[name].read(type === "checkbox" ? String(checked) : control.value);
  if (value === undefined || validity.badInput) return false;
  if (value !== settings[name]) {
    change({ [name]: value, ...(NEW_TEXT.includes(name) && { at: DEFAULTS.at }) });
  }
  return true;
}

function finishTyping(control) {
  if (beingTyped.delete(control) && !commit(control)) {
    showControls();
    const label = control.labels[0].textContent.trim();
    const kept = control.value || control.placeholder;
    showNotice(`${label} takes ${READERS[control.name].takes}, so it stays at ${kept}.`);
  }
}

for (const control of controls) {
  if (!isTypedInto(control)) {
    control.oninput = () => commit(control);
    continue;
  }
  const commitSoon = debounced(() => beingTyped.has(control) && commit(control), TYPING_PAUSE);
  control.oninput = () => {
    beingTyped.add(control);
    commitSoon();
  };
  control.onchange = control.onblur = () => finishTyping(control);
}

addEventListener("popstate", () => beingTyped.clear());
byId("new-seed").onclick = () => change({ seed: settings.seed + 1n, at: DEFAULTS.at });
