// The buttons and keys that move through a run.

import { byId } from "../lib/dom.js";
import { afterClick } from "../lib/timing.js";
import { isTypedInto } from "../shell/controls.js";
import { change, MAX_CAP, onChange, settings } from "../shell/settings.js";
import { APPEND, positionOf } from "./moment.js";

const STAGE_MILLISECONDS = 1100;

let shown = { at: 0, isLast: false };
let isPlaying = false;
let timer;

export function showPlayer(moment) {
  shown = moment;
  // Unlike `disabled`, this leaves the keyboard's focus where it is.
  for (const id of ["restart", "back"]) byId(id).setAttribute("aria-disabled", moment.at === 0);
  for (const id of ["step", "finish"]) byId(id).setAttribute("aria-disabled", moment.isLast);
  setPlaying(isPlaying && !moment.isLast);
}

/** Called once a moment is drawn, so playing never runs ahead of a slow server. */
export function playOn() {
  clearTimeout(timer);
  if (!isPlaying) return;
  const pace = STAGE_MILLISECONDS / byId("speed").value;
  const own = setTimeout(async () => {
    await afterClick();
    if (isPlaying && timer === own) advance();
  }, pace);
  timer = own;
}

export const pause = () => setPlaying(false);

export function goTo(at) {
  pause();
  change({ at: Math.max(0, at) });
}

function setPlaying(shouldPlay) {
  isPlaying = shouldPlay;
  byId("play").textContent = isPlaying ? "Pause" : "Play";
  // A screen reader could not keep up with every stage.
  byId("narration").setAttribute("aria-live", isPlaying ? "off" : "polite");
}

const advance = () => change({ at: shown.isLast ? 0 : shown.at + 1 });

function togglePlaying() {
  setPlaying(!isPlaying);
  if (isPlaying) advance();
}

const back = () => goTo(shown.at - 1);
const step = () => goTo(shown.isLast ? shown.at : shown.at + 1);
// No run passes the cap, so this follows one that is still being written.
const finish = () => goTo(positionOf(MAX_CAP - 1, APPEND));

byId("restart").onclick = () => goTo(0);
byId("back").onclick = back;
byId("step").onclick = step;
byId("finish").onclick = finish;
byId("play").onclick = togglePlaying;

onChange((changes) => {
  clearTimeout(timer);
  timer = null;
  // The buttons go on from the new place, even before it has been drawn.
  if (Object.keys(changes).length) showPlayer({ at: changes.at ?? shown.at, isLast: false });
  if ("view" in changes) pause();
});

// A control that was reached with Tab keeps its keys. One that was only clicked gives them up.
let usesPointer = false;
addEventListener("pointerdown", () => (usesPointer = true));

function hasOwnUse({ target, key }) {
  if (isTypedInto(target) || target.closest("dialog")) return true;
  return !usesPointer && target.matches(`input, select, pre${key === " " ? ", button" : ""}`);
}

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Tab") usesPointer = false;
  if (settings.view !== "write" || event.isComposing) return;
  if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (["Enter", "Escape"].includes(key) && isTypedInto(target)) {
    target.blur();
    if (key === "Enter" && target.name === "prompt" && settings.chat && !byId("chat").hidden)
      finish();
  }
  const action = { ArrowLeft: back, ArrowRight: step, " ": togglePlaying }[key];
  if (!action || hasOwnUse(event)) return;
  event.preventDefault();
  if (usesPointer) target.blur(); // Firefox lets a menu act on a key in spite of preventDefault
  action();
});
