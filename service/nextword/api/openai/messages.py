"""Reading chat's messages."""

from collections.abc import Sequence
from typing import Any

from nextword.api.http.schemas import OBJECTS
from nextword.api.http.validation import FieldError, field, objects, one_of
from nextword.api.openai.errors import unquoted
from nextword.engine.checks import UnansweredCallError, UnmatchedResultError, check_tool_results
from nextword.engine.request import TOOL_CALL, Message
from nextword.errors import NextwordError, quote
from nextword.json_text import Json

ROLES = ("system", "assistant", "user", "function", "tool", "developer")
OPENAI_PARTS = ("text", "image_url", "input_audio", "refusal", "audio", "file")
PART_TYPES = (*OPENAI_PARTS, "audio_url", "video_url", "thinking")  # the last three are vLLM's
TEXT_PARTS = ("text", "input_text", "output_text")
ARGUMENTS_KEY = {"function": "arguments", "custom": "input"}  # by the type of a call

MESSAGE = {
    "type": "object",
    "properties": {
        "role": {"enum": list(ROLES)},
        "content": {"anyOf": [{"type": ["string", "null"]}, OBJECTS]},
    },
    "required": ["role"],
}


def parse_messages(value: Any) -> list[Message]:
    """Any part of a conversation."""
    return [message for turn in _read_turns(value) for message in turn]


def parse_conversation(value: Any) -> list[Message]:
    """A conversation to be answered, in which each tool call is followed by its result."""
    turns = _read_turns(value)
    try:
        # The results of the older `functions` have no ids to be paired by.
        check_tool_results(
            [() if sent["role"] == "function" else turns[at] for at, sent in enumerate(value)]
        )
    except UnansweredCallError as error:
        message = (
            "An assistant message with 'tool_calls' must be followed by tool messages responding "
            "to each 'tool_call_id'. The following tool_call_ids did not have response messages: "
        )
        ids = ", ".join(map(unquoted, error.call_ids[:100]))
        raise NextwordError(message + ids, param=f"messages.[{error.index}].role") from None
    except UnmatchedResultError as error:
        raise _unmatched(error) from None
    return [message for turn in turns for message in turn]


def _unmatched(error: UnmatchedResultError) -> NextwordError:
    call_id, key = quote(error.call_id), "tool_call_id"
    if error.is_repeat:
        problem = f"Duplicate value for 'tool_call_id' of {call_id} in messages[{error.index}]."
    elif error.follows_calls:
        problem = f"'tool_call_id' of {call_id} not found in 'tool_calls' of previous message."
    else:
        key = "role"
        problem = (  # the spelling is OpenAI's
            "messages with role 'tool' must be a response to a preceeding message "
            "with 'tool_calls'."
        )
    return NextwordError(f"Invalid parameter: {problem}", param=f"messages.[{error.index}].{key}")


def _read_turns(value: Any) -> list[list[Message]]:
    if value == []:
        message = (
            "Invalid 'messages': empty array. Expected an array with minimum length 1, "
            "but got an empty array instead."
        )
        raise NextwordError(message, code="empty_array", param="messages")
    return [_read_turn(sent, path) for sent, path in objects(value, "messages")]


def _read_turn(sent: Json, path: str) -> list[Message]:
    role = one_of(sent, "role", ROLES, path)
    may_be_silent = role in ("assistant", "function") and sent.get("content") is None
    text = "" if may_be_silent else text_of(sent, "content", PART_TYPES, path)
    if role == "tool":
        return [Message(role, text, call_id=field(sent, "tool_call_id", str, path))]
    if role != "assistant" or not sent.get("tool_calls"):
        return [Message("tool" if role == "function" else role, text)]
    calls = [_read_call(*each) for each in objects(sent["tool_calls"], f"{path}.tool_calls")]
    return [Message(role, text), *calls] if text else calls


def _read_call(call: Json, path: str) -> Message:
    call_id, kind = field(call, "id", str, path), one_of(call, "type", tuple(ARGUMENTS_KEY), path)
    return read_call(field(call, kind, dict, path), kind, call_id, f"{path}.{kind}")


def read_call(fields: Json, kind: str, call_id: str, path: str) -> Message:
    name = field(fields, "name", str, path)
    return Message(TOOL_CALL, field(fields, ARGUMENTS_KEY[kind], str, path), name, call_id)


def text_of(holder: Json, key: str, part_types: Sequence[str], path: str) -> str:
    """A string, or the text among a list of parts. Images and the like hold no tokens for us."""
    content = holder.get(key)
    if isinstance(content, str):
        return content
    param = f"{path}.{key}"
    if not isinstance(content, list):
        expected = "one of a string or array of objects"
        raise (
            FieldError("type", param, expected, content)
            if key in holder
            else FieldError("missing", param)
        )
    texts = []
    for part, place in objects(content, param):
        kind = one_of(part, "type", part_types, place)
        if kind in TEXT_PARTS:
            texts.append(field(part, "text", str, place))
        elif kind in ("image_url", "input_image"):  # an object on chat, and a string on Responses
            is_chat = kind == "image_url"
            field(part, "image_url", dict if is_chat else str, place, required=is_chat)
    return "\n".join(texts)
