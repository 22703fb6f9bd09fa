// The API key. It stays in this tab, and goes nowhere but the Authorization header.

import { byId } from "../lib/dom.js";
import { thisTab } from "./memory.js";

let key = thisTab.get("key");
let asking = null;

export const usesKey = () => key !== null;

export function authorization() {
  if (!usesKey()) return {};
  // A header holds bytes, and the server expects a key's UTF-8.
  return { Authorization: `Bearer ${String.fromCharCode(...new TextEncoder().encode(key))}` };
}

/** Requests that are refused together share one question. */
export function askForKey() {
  asking ??= ask().finally(() => (asking = null));
  return asking;
}

function ask() {
  const dialog = byId("key-dialog");
  byId("key-note").textContent = usesKey()
    ? "The server refused that key. Try again."
    : "Ask whoever runs the server. The key is kept until you close this tab.";
  dialog.showModal();
  return new Promise((resolve, reject) => {
    dialog.oncancel = () => reject(new Error("This server needs its API key."));
    dialog.onsubmit = (event) => {
      event.preventDefault();
      key = byId("key").value.trim();
      thisTab.set("key", key);
      event.target.reset();
      dialog.close();
      resolve();
    };
  });
}
