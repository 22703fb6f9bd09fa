"""Reading a conversation of `contents`, and refusing one that Gemini would refuse."""

import orjson

from nextword.api.gemini.provider import invalid, message, repeated
from nextword.api.http.validation import field
from nextword.engine.request import TOOL_CALL, Message
from nextword.errors import NextwordError
from nextword.json_text import Json

ROLES = {"user": "user", "model": "assistant", "function": "user", "tool": "user"}


def text_of(content: object, path: str) -> str:
    parts = repeated(message(content, path).get("parts", []), f"{path}.parts")
    return "\n".join([field(part, "text", str, place) for part, place in parts if "text" in part])


class Conversation:
    def __init__(self, contents: object) -> None:
        self.messages: list[Message] = []
        # Gemini 3 wants the first call of each step signed, but only since the user last spoke.
        self.unsigned_call: str | None = None
        self._calls: list[Message] = []  # of the model's last turn
        self._ids: dict[str, str] = {}  # those calls' ids, by id and by name
        self._results = 0  # that they have had
        for position, (content, path) in enumerate(repeated(contents, "contents"), 1):
            self._add(content, path, position)
        self._end_step()
        if not self.messages:
            raise invalid("contents", "contents is not specified")

    def _add(self, content: Json, path: str, position: int) -> None:
        role = ROLES.get((field(content, "role", str, path, required=False) or "user").lower())
        if role is None:
            raise NextwordError("Please use a valid role: user, model.")
        parts = list(repeated(content.get("parts", []), f"{path}.parts"))
        if not parts and role == "user":
            raise invalid(f"{path}.parts", "contents.parts must not be empty.")
        if role == "assistant" and self._results:
            self._end_step()
        texts, calls, results = [], [], []
        for part, place in parts:
            if "function_call" in part:
                calls.append(self._read_call(part, f"{place}.function_call", position))
            elif "function_response" in part:
                results.append(self._read_result(part, f"{place}.function_response"))
            elif "text" in part and not part.get("thought"):
                texts.append(field(part, "text", str, place))
            elif not part:
                problem = "required oneof field 'data' must have one initialized field"
                raise invalid(f"{place}.data", problem)
        if results:  # text that comes with results is a note on them, and begins no new turn
            results[-1] = results[-1]._replace(text="\n".join([results[-1].text, *texts]))
        elif any(texts) or (role == "user" and not calls):
            self.messages.append(Message(role, "\n".join(texts)))
            if role == "user":
                self._end_step()
                self.unsigned_call = None
        self.messages += calls + results

    def _read_call(self, part: Json, path: str, position: int) -> Message:
        if not self.messages:
            raise NextwordError(
                "Please ensure that function call turn comes immediately after a user turn or "
                "after a function response turn."
            )
        call = message(part["function_call"], path)
        name = field(call, "name", str, path)
        if not (self._calls or self.unsigned_call or part.get("thought_signature")):
            self.unsigned_call = f"`default_api:{name}` , position {position}"
        call_id = field(call, "id", str, path, required=False) or name
        self._ids[name] = self._ids[call_id] = call_id
        arguments = orjson.dumps(field(call, "args", dict, path, required=False) or {})
        self._calls.append(Message(TOOL_CALL, arguments.decode(), name, call_id))
        return self._calls[-1]

    def _read_result(self, part: Json, path: str) -> Message:
        if not self._calls:
            raise NextwordError(
                "Please ensure that function response turn comes immediately after a function "
                "call turn."
            )
        result = message(part["function_response"], path)
        if not (name := field(result, "name", str, path, required=False)):
            raise invalid(f"{path}.name", "Name cannot be empty.")
        self._results += 1
        call_id = self._ids.get(str(result.get("id"))) or self._ids.get(name, name)
        response = orjson.dumps(field(result, "response", dict, path, required=False) or {})
        return Message("tool", response.decode(), call_id=call_id)

    def _end_step(self) -> None:
        if self._results not in (0, len(self._calls)):
            raise NextwordError(
                "Please ensure that the number of function response parts is equal to the number "
                "of function call parts of the function call turn."
            )
        self._calls, self._ids, self._results = [], {}, 0
