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

const isNews = (models) => JSON.stringify(models) !== JSON.stringify(served);

export function listModels() {
  const asked = get("/models").then(async ({ models }) => {
    if (served.length && isNews(models)) await new Promise((done) => setTimeout(done, RESCAN));
    if (listing === asked) served = models;
    showMenus();
    return models;
  });
  listing = asked;
  asked.catch(() => {}); // `modelNamed` reports the failure, if the list is needed
}

export const hasListChanged = () =>
  get("/models?poll").then(
    ({ models }) => isNews(models),
    () => false,
  );

/** A function's file is watched, and so is any that is invalid, loading or missing for now. */
export function isWatched(name) {
  if (!name || !served.length || yourTable(name) || isGone(name)) return false;
  return (served.find((each) => each.name === name)?.kind ?? "function") === "function";
}

/** Its tokens are pieces of words, and it reads all of them. */
export const isSubword = (model) => model.tokenizer === "subword";

export async function modelNamed(name) {
  if (isGone(name)) {
    throw new Error(
      "That table has been deleted, or is in another browser. Choose a model, or open a file in Table.",
    );
  }
  const yours = yourTable(name);
  if (yours) return { ...yours, kind: "table", source: { table: yours.table } };
  const listed = (await listing).find((each) => each.name === name);
  // The list leaves out aliases, and has no facts yet for a file that is still being read.
  const facts = listed && listed.status !== "loading" ? listed : await get(pathOf(name));
  return { ...listed, ...facts, table: null, name, label: name, source: { model: name } };
}

export const labelOf = (name) =>
  isGone(name) ? "a missing table" : (yourTable(name)?.label ?? name);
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
  const wanted = isListed ? choices : [...choices, [chosen, labelOf(chosen)]];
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

byId("model").onchange = ({ target }) =>
  change({ model: target.value, at: DEFAULTS.at, word: "", layer: 0, head: 0 });
byId("versus").onchange = ({ target }) => change({ versus: target.value });
