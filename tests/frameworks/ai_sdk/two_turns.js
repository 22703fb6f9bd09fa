// Two turns of a conversation with a tool, printed as JSON. OPENAI_BASE_URL says where to.
//
//     node two_turns.js responses|chat whole|stream

import { openai } from "@ai-sdk/openai";
import { generateText, stepCountIs, streamText, tool } from "ai";
import { z } from "zod";

const [api, mode] = process.argv.slice(2);
const server = new URL(process.env.OPENAI_BASE_URL).origin;

const realFetch = globalThis.fetch;
globalThis.fetch = (url, options) => {
  if (new URL(url).origin !== server) throw new Error(`These tests stay on ${server}.`);
  return realFetch(url, options);
};

const cities = [];
const weather = tool({
  description: "Give the weather in a city.",
  inputSchema: z.object({ city: z.string() }),
  execute: ({ city }) => {
    cities.push(city);
    return "Sunny";
  },
});

const messages = [];
const answers = [];
for (const question of ["Weather in Oslo?", "Weather in Lima?"]) {
  messages.push({ role: "user", content: question });
  const result = await (mode === "stream" ? streamText : generateText)({
    model: api === "chat" ? openai.chat("gpt-4o") : openai("gpt-4o"),
    messages,
    tools: { weather },
    stopWhen: stepCountIs(3),
    maxRetries: 0,
  });
  answers.push(await result.text);
  messages.push(...(await result.response).messages);
}
console.log(JSON.stringify({ cities, answers }));
