// The page's one cycle: a setting changes, and the open view asks the server and draws again.
// Until it has, the page is marked busy, and the stylesheet hides what the older settings gave.

import { showLengths } from "./lengths/view.js";
import { all, byId } from "./lib/dom.js";
import { debounced } from "./lib/timing.js";
import { showScore } from "./score/view.js";
import { followAddress } from "./shell/address.js";
import { showCode } from "./shell/code.js";
import { showControls } from "./shell/controls.js";
import { showProblem } from "./shell/messages.js";
import { hasListChanged, isWatched, listModels, modelNamed, showMenus } from "./shell/models.js";
import { change, onChange, redraw, settings } from "./shell/settings.js";
import "./shell/theme.js";
import { showTable } from "./table/view.js";
import { pause } from "./write/player.js";
import { showWrite } from "./write/view.js";

const VIEWS = { write: showWrite, score: showScore, table: showTable, lengths: showLengths };
const WITHIN_A_RUN = ["at", "word", "layer", "head"];
const POLL_MILLISECONDS = 1500;
const main = document.querySelector("main");
let latest = new AbortController();

async function refresh(changes) {
  // A slow reply to older settings must not be drawn over a newer one.
  latest.abort();
  latest = new AbortController();
  const { signal } = latest;

  main.setAttribute("aria-busy", "true");
  const isSameRun = Object.keys(changes).every((name) => WITHIN_A_RUN.includes(name));
  if (!isSameRun) listModels();
  showTabs();
  showMenus();
  showControls();
  try {
    const model = await modelNamed(settings.model);
    signal.throwIfAborted();
    // A view returns the request that gives what it shows.
    const request = await VIEWS[settings.view](model, signal);
    signal.throwIfAborted();
    showCode(request);
    showProblem(null);
  } catch (error) {
    if (signal.aborted) return;
    pause();
    showCode(null);
    showProblem(error, reload);
  }
  main.setAttribute("aria-busy", "false");
}

function showTabs() {
  for (const tab of all("[data-view]")) {
    const isOpen = tab.dataset.view === settings.view;
    tab.setAttribute("aria-current", isOpen);
    byId(tab.dataset.view).hidden = !isOpen;
  }
}

function reload() {
  listModels();
  redraw();
}

const reloadIfChanged = async () => (await hasListChanged()) && reload();

/** A student edits a function beside the page, and sees each save without a click. */
async function watch() {
  if (!document.hidden && [settings.model, settings.versus].some(isWatched))
    await reloadIfChanged();
  setTimeout(watch, POLL_MILLISECONDS);
}

for (const tab of all("[data-view]")) tab.onclick = () => change({ view: tab.dataset.view });
addEventListener("focus", reloadIfChanged); // the user may be back from editing any served file
addEventListener("resize", debounced(redraw, 100));
onChange(refresh);
followAddress();
watch();
