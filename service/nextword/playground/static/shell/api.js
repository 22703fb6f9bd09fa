// Every request that the page makes.

import { toJson } from "../lib/literal.js";
import { askForKey, authorization } from "./key.js";
import { reworded } from "./wording.js";

export const SERVER = new URL(".", location.href).href.replace(/\/$/, "");

/** An error that the server sent, as opposed to a failure to reach it. */
export class ApiError extends Error {
  constructor({ message, code, details }, status) {
    super(reworded(message));
    Object.assign(this, { code, details, status });
  }
}

export const get = async (path, signal) => readJson(await send(path, { signal }), signal);
export const post = async (path, body, signal) =>
  readJson(await sendBody(path, body, signal), signal);

/** The events of a streamed reply, as they come. */
export async function* stream(path, body, signal) {
  const response = await sendBody(path, { ...body, stream: true }, signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (;;) {
    const { value, done } = await reader.read().catch(noAnswer);
    if (done) return;
    const lines = (unfinished + value).split("\n");
    unfinished = lines.pop();
    for (const line of lines.filter((each) => each.startsWith("data: "))) {
      const event = JSON.parse(line.slice("data: ".length));
      if (event.error) throw new ApiError(event.error);
      yield event;
    }
  }
}

/** For `.catch`, where the page can do without the reply: it gives the server's error as a value. */
export function keepApiError(error) {
  if (error instanceof ApiError) return error;
  throw error;
}

export function noAnswer() {
  throw new Error("The server does not answer. Is it still running?");
}

/** A body is a value, or a string that is JSON already. */
function sendBody(path, body, signal) {
  return send(path, {
    method: "POST",
    body: typeof body === "string" ? body : toJson(body),
    signal,
  });
}

async function send(path, options) {
  const headers = { "Content-Type": "application/json", ...authorization() };
  const response = await fetch(SERVER + path, { ...options, headers }).catch(noAnswer);
  if (response.ok) return response;
  if (response.status === 401) {
    await askForKey();
    return send(path, options);
  }
  const reply = await response.json().catch(() => null);
  throw new ApiError(
    reply?.error ?? { message: `The server answered with status ${response.status}.` },
    response.status,
  );
}

async function readJson(response, signal) {
  const reply = await response.json().catch(noAnswer);
  signal?.throwIfAborted();
  return reply;
}
