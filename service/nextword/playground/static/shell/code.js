// The panel under every view: its request as curl and as Python, and a link back to it.

import { all, byId } from "../lib/dom.js";
import { link } from "./address.js";
import { curlLines, pythonLines } from "./snippets.js";

export function showCode(request) {
  byId("code").hidden = !request;
  if (!request) return;
  const { url, tooLong } = link();
  byId("curl").textContent = curlLines(request);
  byId("python").textContent = pythonLines(request);
  byId("link").textContent = url;
  byId("link-title").textContent = tooLong.length
    ? `Link, without what is too long for one: your ${tooLong.join(" and ").replace("_", " ")}`
    : "Link to this screen";
}

async function copy(button) {
  const lines = byId(button.dataset.copies);
  try {
    await navigator.clipboard.writeText(lines.textContent);
    button.textContent = "Copied";
  } catch {
    // A classroom's server is often plain http, where a page gets no clipboard.
    getSelection().selectAllChildren(lines);
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

for (const button of all("[data-copies]")) button.onclick = () => copy(button);
