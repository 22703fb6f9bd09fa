// The panel under every view: its request as curl and as Python, and a link back to it.

import { all, byId } from "../lib/dom.js";
import { link } from "./address.js";
import { curlLines, pythonLines } from "./snippets.js";

const MAX_SHOWN = 20_000; // characters; laying out a whole large table would slow every keystroke

let whole = {};

export function showCode(request) {
  byId("code").hidden = !request;
  if (!request) return;
  const { url, tooLong } = link();
  whole = { curl: curlLines(request), python: pythonLines(request), link: url };
  for (const [id, text] of Object.entries(whole)) {
    const isLong = text.length > MAX_SHOWN;
    byId(id).textContent = isLong ? `${text.slice(0, MAX_SHOWN)}… (Copy gives all of it.)` : text;
  }
  byId("link-title").textContent = tooLong.length
    ? `Link, without what is too long for one: your ${tooLong.join(" and ").replace("_", " ")}`
    : "Link to this screen";
}

async function copy(button) {
  const lines = byId(button.dataset.copies);
  try {
    await navigator.clipboard.writeText(whole[lines.id]);
    button.textContent = "Copied";
  } catch {
    // A classroom's server is often plain http, where a page gets no clipboard.
    lines.textContent = whole[lines.id];
    getSelection().selectAllChildren(lines);
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

for (const button of all("[data-copies]")) button.onclick = () => copy(button);
