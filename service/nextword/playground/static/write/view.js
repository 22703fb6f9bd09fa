// The Write view: the text so far, a picture of the model, and the four stages of the current step.

import { loadPicture } from "../graph/view.js";
import { byId } from "../lib/dom.js";
import { redraw, settings } from "../shell/settings.js";
import { momentAt } from "./moment.js";
import { showPlayer } from "./player.js";
import { currentRun, isTransformer } from "./run.js";
import { showSentence } from "./sentence.js";
import { showStages } from "./stages.js";

export async function showWrite(model, signal) {
  byId("chat").hidden = !isTransformer(model);
  const [run, showPicture] = await Promise.all([currentRun(model), loadPicture(model)]);
  signal.throwIfAborted();
  const moment = momentAt(run, settings.at);
  if (moment.isWaiting && run.error) {
    run.forget();
    throw run.error;
  }
  if (moment.isWaiting)
    run.next.then(() => requestAnimationFrame(() => signal.aborted || redraw()));

  showSentence(run, moment);
  showStages(run, moment);
  showPicture(run, moment);
  showPlayer(moment);
  return { path: "/generate", body: run.body, attribute: "text" };
}
