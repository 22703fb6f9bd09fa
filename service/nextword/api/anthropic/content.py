"""Reading a conversation of content blocks, and refusing one that Anthropic would refuse."""

from itertools import groupby
from typing import Any

import orjson

from nextword.api.anthropic.provider import invalid, unknown_tag
from nextword.api.http.validation import expect, field, objects, one_of
from nextword.engine.checks import (
    NAME,
    UnansweredCallError,
    UnmatchedResultError,
    check_tool_results,
)
from nextword.engine.request import TOOL_CALL, Message
from nextword.json_text import Json

# These hold no text that a model here could read. Server tools' blocks are known by their endings.
UNREAD_BLOCKS = {
    *("image", "redacted_thinking", "container_upload", "tool_reference", "browser_state"),
    *("compaction", "fallback", "mcp_tool_listing", "tool_addition", "tool_removal"),
}
SERVER_BLOCK_ENDINGS = ("_tool_use", "_tool_result")


def parse_system(value: object) -> list[Message]:
    text = _text_of(value, "system")
    return [Message("system", text)] if text else []


def parse_messages(value: object) -> list[Message]:
    items = expect(value, list, "messages")
    if not items:
        raise invalid("messages", "at least one message is required")
    conversation = Conversation(len(items))
    for item in items:
        conversation.add(item)
    return conversation.finish()


class Conversation:
    """Reads the caller's messages in turn. One of them may become several of the engine's."""

    def __init__(self, length: int) -> None:
        self._length = length
        self._turns: list[list[Message]] = []  # for each of the caller's messages
        self._calls: set[str] = set()  # the ids in the assistant's last turn
        self._has_tools = False
        self._running: set[str] = set()  # calls whose last result said that more would follow
        self._assistant_turn: list[Message] | None = None

    def add(self, item: object) -> None:
        index, path = len(self._turns), f"messages.{len(self._turns)}"
        message = expect(item, dict, path)
        role = one_of(message, "role", ("user", "assistant", "system"), path)
        content = message.get("content")
        if self._assistant_turn is None:
            self._calls.clear()
        if role == "system":
            if index == 0 and content:
                problem = "use the top-level 'system' parameter for the initial system prompt"
                raise invalid(path, problem)
            turn = [Message(role, _text_of(content, f"{path}.content"))] if content else []
        elif content in ("", []):
            if role != "assistant" or index < self._length - 1:
                problem = "all messages must have non-empty content"
                raise invalid(path, f"{problem} except for the optional final assistant message")
            turn = []
        elif isinstance(content, str):
            _check_not_blank([content])
            turn = [Message(role, content)]
        else:
            turn = self._read_blocks(role, field(message, "content", list, path), path)

        # An assistant's messages in a row are one turn, and its results come after them all.
        if role == "assistant" and self._assistant_turn is not None:
            self._assistant_turn += turn
            turn = []
        else:
            self._assistant_turn = turn if role == "assistant" else None
        self._turns.append(turn)

    def finish(self) -> list[Message]:
        if self._has_tools:
            _check_results(self._turns)
            self._turns = list(map(_join_text_to_result, self._turns))
        messages = [each for turn in self._turns for each in turn]
        if not messages:
            raise invalid("messages", "at least one message is required")
        if messages[-1].role == "assistant" and messages[-1].text[-1:].isspace():
            raise invalid("messages", "final assistant content cannot end with trailing whitespace")
        return messages

    def _read_blocks(self, role: str, blocks: list[Any], message_path: str) -> list[Message]:
        """Blocks of text in a row become one message, as OpenAI's parts do."""
        pieces: list[Message] = []
        for block, path in objects(blocks, f"{message_path}.content"):
            if block.get("type") == "tool_use":
                pieces.append(self._read_call(role, block, path))
            elif block.get("type") == "tool_result":
                pieces.append(self._read_result(role, block, path))
            elif (text := block_text(block, path)) is not None:
                pieces.append(Message(role, text))
        texts = [block["text"] for block in blocks if block["type"] == "text"]
        _check_not_blank(texts, is_all=len(texts) == len(blocks))

        turn: list[Message] = []
        for is_text, group in groupby(pieces, lambda piece: piece.role == role):
            run = list(group)
            turn += [Message(role, "\n".join([piece.text for piece in run]))] if is_text else run
        return turn or [Message(role, "")]

    def _read_call(self, role: str, block: Json, path: str) -> Message:
        if role != "assistant":
            problem = "`tool_use` blocks can only be in `assistant` messages"
            raise invalid(path.partition(".content")[0], problem)
        call_id = field(block, "id", str, f"{path}.tool_use")
        if not NAME.fullmatch(call_id):
            raise invalid(f"{path}.tool_use.id", f"String should match pattern '^{NAME.pattern}$'")
        if call_id in self._calls:
            raise invalid(path, "`tool_use` ids must be unique")
        self._calls.add(call_id)
        self._has_tools = True
        name = field(block, "name", str, f"{path}.tool_use")
        arguments = field(block, "input", dict, f"{path}.tool_use")
        return Message(TOOL_CALL, orjson.dumps(arguments).decode(), name, call_id)

    def _read_result(self, role: str, block: Json, path: str) -> Message:
        if role != "user":
            raise invalid(path, "`tool_result` blocks can only be in `user` messages")
        call_id = field(block, "tool_use_id", str, f"{path}.tool_result")
        text = _text_of(block.get("content") or "", f"{path}.tool_result.content")
        if block.get("is_error") and not block.get("content"):
            raise invalid(f"{path}.tool_result", "content cannot be empty if `is_error` is true")
        self._has_tools, was_running = True, call_id in self._running
        if block.get("status") == "running":
            self._running.add(call_id)
        else:
            self._running.discard(call_id)
        # The engine knows of one result for each call, so later news of it is the user's word.
        return Message("user", text) if was_running else Message("tool", text, call_id=call_id)


def _join_text_to_result(turn: list[Message]) -> list[Message]:
    """Text after a tool's result is a note on it, such as a reminder, and begins no new turn."""
    if len(turn) < 2 or turn[0].role != "tool":
        return turn
    *others, last = [each for each in turn if each.role == "tool"]
    notes = [each.text for each in turn if each.role != "tool"]
    return [*others, last._replace(text="\n".join([last.text, *notes]))]


def _check_results(turns: list[list[Message]]) -> None:
    try:
        check_tool_results(turns)
    except UnansweredCallError as error:
        raise invalid(
            f"messages.{error.index}",
            "`tool_use` ids were found without `tool_result` blocks immediately after: "
            f"{', '.join(error.call_ids)}. Each `tool_use` block must have a corresponding "
            "`tool_result` block in the next message.",
        ) from None
    except UnmatchedResultError as error:
        problem = (
            "each tool_use must have a single result. "
            f"Found multiple `tool_result` blocks with id: {error.call_id}"
            if error.is_repeat
            else f"unexpected `tool_use_id` found in `tool_result` blocks: {error.call_id}. "
            "Each `tool_result` block must have a corresponding `tool_use` block in the previous "
            "message."
        )
        ids = [each.call_id for each in turns[error.index]]
        block = len(ids) - 1 - ids[::-1].index(error.call_id)
        raise invalid(f"messages.{error.index}.content.{block}", problem) from None


def _text_of(content: object, path: str) -> str:
    """A string, or the text among a list of blocks."""
    if isinstance(content, str):
        return content
    texts = [block_text(*each) for each in objects(content, path)]
    return "\n".join([text for text in texts if text is not None])


def block_text(block: Json, path: str) -> str | None:
    """None for a block, such as an image or an earlier thought, that has no tokens for us."""
    match kind := field(block, "type", str, path):
        case "text":
            return str(field(block, "text", str, f"{path}.text"))
        case "tool_use":
            return orjson.dumps(block.get("input")).decode()
        case "search_result" | "tool_result":
            return _text_of(block.get("content") or "", f"{path}.{kind}.content")
        case "document":
            match field(block, "source", dict, f"{path}.document"):
                case {"type": "text", "data": content} | {"type": "content", "content": content}:
                    return _text_of(content, f"{path}.document.source")
        case "thinking":
            field(block, "thinking", str, f"{path}.thinking")
            field(block, "signature", str, f"{path}.thinking")
        case _ if kind not in UNREAD_BLOCKS and not kind.endswith(SERVER_BLOCK_ENDINGS):
            raise invalid(path, unknown_tag(kind, "'text', 'image', 'tool_use', 'tool_result'"))
    return None


def _check_not_blank(texts: list[str], is_all: bool = True) -> None:
    """Claude itself writes a block of white space between two others, so that may come back."""
    if not all(texts):
        raise invalid("messages", "text content blocks must be non-empty")
    if is_all and all(map(str.isspace, texts)):
        raise invalid("messages", "text content blocks must contain non-whitespace text")
