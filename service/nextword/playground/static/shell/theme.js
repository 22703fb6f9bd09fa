// The page follows the system's light or dark, until the button says otherwise.

import { byId } from "../lib/dom.js";
import { thisTab } from "./memory.js";

const page = document.documentElement.dataset;
page.theme = thisTab.get("theme") ?? "";

byId("theme").onclick = () => {
  const isDark = page.theme
    ? page.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  page.theme = isDark ? "light" : "dark";
  thisTab.set("theme", page.theme);
};
