// The models to choose from: the server's, and the user's own tables. A model is its facts from
// /models, among them a `revision` that changes when it does, and the `source` that names it in a
// request.

import { all, byId, fill, html } from "../lib/dom.js";
import { readTable } from "../table/document.js";
import { isGone, yourTable, yourTables } from "../table/yours.js";
import { get, post } from "./api.js";
import { keepingLatest } from "./results.js";
import { change, DEFAULTS, settings } from "./settings.js";

const RESCAN = 600; // milliseconds within which every worker of the server sees a changed file

let served = [];
let listing = null;

/** Ask the server again, and say whether its files have changed. */
export function listModels() {
  let isNews = false;
  const asked = get("/models").then(async ({ models }) => {
    isNews = served.length > 0 && JSON.stringify(models) !== JSON.stringify(served);
    if (isNews) await new Promise((resolve) => setTimeout(resolve, RESCAN));
    if (listing === asked) served = models;
    showMenus();
    return models;
  });
  listing = asked;
  return asked.then(
    () => isNews,
    () => false, // `modelNamed` reports the failure, if the list is needed
  );
}

export async function modelNamed(name) {
  if (isGone(name)) {
    throw new Error(
      "That table is not in this browser. Open its file in Table, or choose a model.",
    );
  }
  const yours = yourTable(name);
  if (yours) return { ...yours, kind: "table", source: { table: yours.table } };
  const listed = (await listing).find((each) => each.name === name);
  // The list leaves out aliases, and has no facts yet for a file that is still being read.
  const facts = listed && listed.status !== "loading" ? listed : await get(pathOf(name));
  return { ...listed, ...facts, table: null, name, label: name, source: { model: name } };
}

export const pathOf = (name) => `/models/${encodeURIComponent(name)}`;

const servedTable = keepingLatest(async ({ name, status, source }, _, { signal }) => {
  const { table } =
    status === "invalid" ? await post("/convert", source, signal) : await get(pathOf(name), signal);
  return table && readTable(table);
});

/** A model's rows, valid or not; null if it has none. */
export async function tableOf(model) {
  const mayHaveRows = model.kind === "table" || model.status === "invalid";
  return model.table ?? (mayHaveRows ? servedTable(model) : null);
}

export function showMenus() {
  const choices = [
    ...served.map(({ name, status }) => [name, status === "invalid" ? `${name} (invalid)` : name]),
    ...yourTables().map(({ name, label }) => [name, label]),
  ];
  showMenu(byId("model"), choices, settings.model);
  showMenu(byId("versus"), [["", "no other model"], ...choices], settings.versus);
}

function showMenu(menu, choices, chosen) {
  const isListed = choices.some(([name]) => name === chosen);
  const wanted = isListed
    ? choices
    : [...choices, [chosen, isGone(chosen) ? "a missing table" : chosen]];
  const shown = all("option", menu).map(({ value, textContent }) => [value, textContent]);
  // Making the options again would close the menu under the user's hand.
  if (JSON.stringify(shown) !== JSON.stringify(wanted)) {
    fill(
      menu,
      wanted.map(([value, label]) => html("option", { value }, label)),
    );
  }
  menu.value = chosen;
}

byId("model").onchange = ({ target }) => change({ model: target.value, at: DEFAULTS.at, word: "" });
byId("versus").onchange = ({ target }) => change({ versus: target.value });
