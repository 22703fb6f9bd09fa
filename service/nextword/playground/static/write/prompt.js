// What the model is given, and help with a prompt that will go wrong.

import { byId, fill, html } from "../lib/dom.js";
import { chip, END, START, visible } from "../lib/tokens.js";
import { keepApiError, post } from "../shell/api.js";
import { setPrompt, showDefaults } from "../shell/controls.js";
import { isSubword } from "../shell/models.js";
import { keepingLatest } from "../shell/results.js";
import { DEFAULT_CAPS, settings } from "../shell/settings.js";

const EXAMPLES = { prompt: "The Golden Gate Bridge is in San", chat: "Why is the sky blue?" };
const MAX_SUGGESTED = 5;

const asMessages = (content) => ({ messages: [{ role: "user", content }] });
const promptButton = (text, prompt) => html("button", { onclick: () => setPrompt(prompt) }, text);

const hasChatTemplate = keepingLatest(async ({ source }, _, { signal }) => {
  const body = { ...source, ...asMessages(EXAMPLES.chat) };
  return "context" in (await post("/stages/tokenize", body, signal).catch(keepApiError));
});

/** The request's prompt or messages, and its cap. The fields on screen show the same. */
export async function readPrompt(model, signal) {
  const canChat = isSubword(model) && (await hasChatTemplate(model));
  signal.throwIfAborted();
  const mode = canChat && settings.chat ? "chat" : "prompt";
  const defaults = {
    prompt: isSubword(model) ? EXAMPLES[mode] : "",
    max_tokens: DEFAULT_CAPS[mode],
  };
  const prompt = settings.prompt ?? defaults.prompt;

  showDefaults("write", defaults);
  byId("chat").hidden = !canChat;
  const hint = isSubword(model) && mode === "prompt" && hintFor(prompt);
  fill(byId("hint"), hint).hidden = !hint;
  return {
    input: mode === "chat" ? asMessages(prompt) : { ...(prompt && { prompt }) },
    max_tokens: settings.max_tokens ?? defaults.max_tokens,
  };
}

function hintFor(prompt) {
  if (!prompt) {
    const why = "With nothing to go on, it may start anywhere, even inside a word.";
    return [why, promptButton("Try an example", null)];
  }
  if (!prompt.endsWith(" ")) return null;
  return [
    "A word’s token brings its own space, as in ",
    chip(" Paris"),
    ". Your last space is a token by itself, which a word seldom follows.",
    promptButton("Remove the space", prompt.replace(/ +$/, "")),
  ];
}

/** For a model that cannot go on from the prompt: the words that it likes to start with. */
export async function suggestPrompts({ source }, signal) {
  const body = { ...source, context: [START], top: MAX_SUGGESTED };
  const { distribution = [] } = await post("/stages/distribution", body, signal).catch(
    keepApiError,
  );
  const words = distribution.filter(([word, probability]) => probability > 0 && word !== END);
  return words.length > 0 && [" Try", words.map(([word]) => promptButton(visible(word), word))];
}
