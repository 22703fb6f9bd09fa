// The Write view: the text so far, a picture of the model, and the four stages of the current step.

import { loadPicture } from "../graph/view.js";
import { afterClick } from "../lib/timing.js";
import { redraw, settings } from "../shell/settings.js";
import { momentAt } from "./moment.js";
import { playOn, showPlayer } from "./player.js";
import { readPrompt, suggestPrompts } from "./prompt.js";
import { currentRun } from "./run.js";
import { showSentence } from "./sentence.js";
import { showStages } from "./stages.js";

export async function showWrite(model, signal) {
  const given = await readPrompt(model, signal);
  const [run, showPicture] = await Promise.all([
    currentRun(model, given),
    loadPicture(model),
  ]).catch(async (error) => {
    if (error.code === "no_row") error.advice = await suggestPrompts(model, signal);
    throw error;
  });
  signal.throwIfAborted();
  const moment = momentAt(run, settings.at);
  showPlayer(moment);
  // The steps before an error can be seen like any others.
  if (moment.isBehind && run.error) {
    run.forget();
    throw run.error;
  }
  if (moment.isWaiting) {
    run.next.then(afterClick).then(() => requestAnimationFrame(() => signal.aborted || redraw()));
  }

  showSentence(run, moment);
  showStages(run, moment);
  showPicture(run, moment, signal).then(() => signal.aborted || playOn());
  return { path: "/generate", body: run.body, attribute: "text" };
}
