// A request as lines to paste: curl for a POSIX shell, and Python for the client.

import { toJson, toPython } from "../lib/literal.js";
import { SERVER } from "./api.js";
import { usesKey } from "./key.js";

const MAX_ARGUMENT_LENGTH = 2000; // a system limits an argument's size, but not that of piped text

/** Inside single quotes a shell leaves everything alone, except a single quote. */
const shellQuoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

export function curlLines({ path, body }) {
  const json = toJson(body);
  return [
    `curl ${shellQuoted(SERVER + path)}`,
    "-H 'Content-Type: application/json'",
    ...(usesKey() ? ['-H "Authorization: Bearer $NEXTWORD_API_KEY"'] : []),
    // The JSON is one line that starts with a brace, so it cannot end the here-document early.
    json.length > MAX_ARGUMENT_LENGTH ? `-d @- <<'END'\n${json}\nEND` : `-d ${shellQuoted(json)}`,
  ].join(" \\\n  ");
}

/** `attribute` is the part of the result to print; without it, all of it is printed. */
export function pythonLines({ path, body, attribute }) {
  const options = Object.entries(body).map(([name, value]) => `${name}=${toPython(value)}`);
  const oneLine = options.join(", ");
  const listed =
    oneLine.length < 40 ? oneLine : `\n${options.map((each) => `    ${each},\n`).join("")}`;
  return [
    "from nextword_client import Client",
    "",
    `client = Client(${toPython(SERVER)})${usesKey() ? "  # reads $NEXTWORD_API_KEY" : ""}`,
    `result = client.${path.slice(1)}(${listed})`,
    `print(result${attribute ? `.${attribute}` : ""})`,
  ].join("\n");
}
