"""A conversation: the prompt that it makes, and which tools the next turn may call."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import orjson
from cachetools import LRUCache, cached

from nextword.background import compute, native_lock
from nextword.engine.request import ANY_OBJECT, TOOL_CALL, Message, Request, Tool
from nextword.errors import NextwordError, quote
from nextword.json_schema import PlainEnum
from nextword.loop.sampling import SamplingParams
from nextword.loop.tokenizer import Encoding, Tokenizer


def read_messages(request: Request, limit: int) -> tuple[Encoding, list[str]]:
    """The prompt that the model answers from, and the tokens that the conversation counts as."""
    model, messages = request.model, request.messages or ()
    if model.chat_template:
        tools = [_as_function(tool) for tool in callable_tools(request, calls_tools=True)]
        turns, is_open = _as_turns(messages), request.continue_final_message
        _show_schema(request, turns)
        size = len(orjson.dumps([turns, tools]))
        prompt = compute(partial(model.chat_template.apply, turns, tools, is_open, limit), size)
        return prompt, prompt.tokens
    tokens: list[str] = []
    for message in messages:
        tokens += model.tokenizer.tokenize(message.text, limit - len(tokens))
        if len(tokens) > limit:
            break
    begun = messages[-1].text if request.continue_final_message else ""
    return model.tokenizer.encode(begun, limit), tokens


def tool_tokens(request: Request, limit: int) -> int:
    """What the tools add to the input. A chat template has put them in the prompt already."""
    if not request.tools or request.model.chat_template:
        return 0
    written = orjson.dumps([_as_function(tool)["function"] for tool in request.tools])
    return _count_tokens(request.model.tokenizer, written, limit)


def _digest(tokenizer: Tokenizer, written: bytes, limit: int) -> object:
    return tokenizer.name, hashlib.sha256(written).digest(), limit


# An agent offers the same tools on every turn.
@cached(LRUCache(1024), key=_digest, lock=native_lock())
def _count_tokens(tokenizer: Tokenizer, written: bytes, limit: int) -> int:
    return compute(lambda: len(tokenizer.tokenize(written.decode(), limit)), len(written))


def _as_function(tool: Tool) -> dict[str, Any]:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
    return {"type": "function", "function": function}


def _as_turns(messages: Sequence[Message]) -> list[dict[str, Any]]:
    """As chat templates take them, with a turn's tool calls inside it."""
    turns: list[dict[str, Any]] = []
    for role, text, name, call_id in messages:
        if role != TOOL_CALL:
            turns.append({"role": "system" if role == "developer" else role, "content": text})
            if role == "tool":
                turns[-1]["tool_call_id"] = call_id
            continue
        if not turns or turns[-1]["role"] != "assistant":
            turns.append({"role": "assistant", "content": ""})
        function = {"name": name, "arguments": _as_arguments(text)}
        call = {"id": call_id, "type": "function", "function": function}
        turns[-1].setdefault("tool_calls", []).append(call)
    return turns


def _show_schema(request: Request, turns: list[dict[str, Any]]) -> None:
    """Add it to the user's last message. A grammar alone would not tell the model what to say."""
    schema = request.schema
    if schema is None or isinstance(schema, PlainEnum) or request.tool_choice.mode == "required":
        return
    wanted = "Reply with a JSON object."
    if schema is not ANY_OBJECT:
        wanted = f"Reply with JSON that fits this schema: {orjson.dumps(schema).decode()}"
    for turn in [each for each in turns if each["role"] == "user"][-1:] or turns[:1]:
        turn["content"] += f"\n\n{wanted}"


def _as_arguments(text: str) -> dict[str, Any]:
    """Templates take an object. A call that was cut short, or is malformed, is shown with none."""
    with suppress(orjson.JSONDecodeError):
        if isinstance(arguments := orjson.loads(text), dict):
            return arguments
    return {}


def chat_params(request: Request) -> SamplingParams:
    """A model that cannot read the messages gets their hash added to its seed, so replies vary."""
    params = request.params
    if request.model.chat_template:
        return params
    written = orjson.dumps([message[:3] for message in request.messages or ()])
    digest = int.from_bytes(hashlib.blake2b(written, digest_size=8).digest())
    return params._replace(seed=(params.seed + digest) % 2**64, needs_word=True)


def callable_tools(request: Request, calls_tools: bool) -> Sequence[Tool]:
    """The tools that this turn may call. With none, it answers."""
    tools, messages, (mode, names) = request.tools, request.messages or (), request.tool_choice
    if names is not None:
        allowed = set(names)
        if absent := allowed.difference(tool.name for tool in tools):
            message = f"tool_choice names {quote(min(absent))}, which is not among the tools."
            raise NextwordError(message, param="tool_choice")
        tools = [tool for tool in tools if tool.name in allowed]
    if mode == "required" and not tools:
        message = "tool_choice asks for a call, but there are no tools."
        raise NextwordError(message, param="tool_choice")
    if not tools or mode == "none":
        return ()
    if mode == "auto" and not calls_tools:
        return ()
    if mode == "auto" and request.model.chat_template:
        return tools  # it reads the conversation, and decides for itself
    if mode == "auto" and messages and messages[-1].role == "tool":
        return ()
    # Prefer tools not yet called, so that an agent that must call one gets to its last tool.
    called = {message.name for message in this_turn(messages)}
    return [tool for tool in tools if tool.name not in called] or tools


def this_turn(messages: Sequence[Message]) -> Sequence[Message]:
    """What has happened since the user last spoke."""
    users = (at for at in reversed(range(len(messages))) if messages[at].role == "user")
    return messages[next(users, -1) + 1 :]
