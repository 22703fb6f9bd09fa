// Tests that run at once against one `nextword serve --testing`, each in a scope of its own.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { describe, test } from "node:test";
import { createOpenAI } from "@ai-sdk/openai";
import { generateText } from "ai";

const TESTS = 20;

async function scope(rules) {
  const url = `${process.env.NEXTWORD_URL}/scopes/${randomUUID()}`;
  const call = async (method, path, body) => {
    const response = await fetch(url + path, { method, body: JSON.stringify(body) });
    assert.ok(response.ok);
    return response.json();
  };
  await call("PUT", "/testing/scenario", { scenario: { rules, unmatched: "error" } });
  const model = createOpenAI({ baseURL: `${url}/models/assistant/v1`, apiKey: "any" })("gpt-4o");
  return { call, ask: async (prompt) => (await generateText({ model, prompt })).text };
}

// No test asks anything until all have set their rules, so they are sure to overlap.
let allHaveArrived;
const everyone = new Promise((resolve) => (allHaveArrived = resolve));
let ready = 0;

describe("scopes", { concurrency: true }, () => {
  for (let n = 0; n < TESTS; n++) {
    test(`test ${n} has its own rules, counts and requests`, async () => {
      const { call, ask } = await scope([{ reply: [{ fault: "429:0" }, `Reply ${n}.`] }]);
      if (++ready === TESTS) allHaveArrived();
      await everyone;

      assert.equal(await ask("The same question"), `Reply ${n}.`);
      const { requests } = await call("GET", "/testing/requests");
      assert.deepEqual(requests.map((request) => request.status), [429, 200]);
      assert.deepEqual(await call("POST", "/testing/verify"), { problems: [] });
      await call("DELETE", "/testing");
    });
  }
});
