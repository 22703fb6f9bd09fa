"""The assistant's turn: what its prompt is, which tools it may call, and JSON for a schema."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count
from random import Random
from typing import Any

import orjson

from nextword.background import check_cancelled, in_thread
from nextword.engine.request import ANY_OBJECT, TOOL_CALL, Message, Part, Request, Tool
from nextword.errors import NextwordError, quote
from nextword.loop.model import NO_PROMPT, Encoding, Matcher, Model
from nextword.loop.output import Completion
from nextword.loop.sampling import SamplingParams

MAX_SENTENCE_TOKENS = 48  # tokens, for a string inside JSON
SEED_SPACING = 1_000_003  # odd, and wide enough that two choices share no sentence


def read_messages(request: Request, limit: int) -> tuple[Encoding, list[str]]:
    """The prompt that the model answers from, and the tokens that the conversation counts as."""
    model, messages = request.model, request.messages or ()
    if model.chat_template:
        tools = [_as_function(tool) for tool in callable_tools(request, calls_tools=True)]
        turns = _as_turns(messages)
        prompt = model.chat_template.apply(turns, tools, request.continue_final_message, limit)
        return prompt, prompt.tokens
    tokens: list[str] = []
    for message in messages:
        tokens += model.tokenizer.tokenize(message.text, limit - len(tokens))
        if len(tokens) > limit:
            break
    begun = messages[-1].text if request.continue_final_message else ""
    return model.tokenizer.encode(begun, limit), tokens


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


def _as_arguments(text: str) -> dict[str, Any]:
    """Templates take an object. A call that was cut short, or is malformed, is shown with none."""
    with suppress(orjson.JSONDecodeError):
        if isinstance(arguments := orjson.loads(text), dict):
            return arguments
    return {}


def chat_params(request: Request) -> SamplingParams:
    """A model that cannot read the messages has them steer its draws instead."""
    params = request.params
    if request.messages is None or request.model.chat_template:
        return params
    written = orjson.dumps([message[:3] for message in request.messages])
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
    if mode == "auto" and (not calls_tools or (messages and messages[-1].role == "tool")):
        return ()
    # Trying what has not been tried lets an agent that must always call something reach its end.
    called = {message.name for message in this_turn(messages)}
    return [tool for tool in tools if tool.name not in called] or tools


def this_turn(messages: Sequence[Message]) -> Sequence[Message]:
    """What has happened since the user last spoke."""
    users = (at for at in reversed(range(len(messages))) if messages[at].role == "user")
    return messages[next(users, -1) + 1 :]


def grammar_for(request: Request, tools: Sequence[Tool]) -> Callable[[], Matcher] | None:
    """For a model that can write its own call or JSON, what keeps that valid."""
    grammars, schema = request.model.grammars, request.schema
    if grammars and tools:
        parameters = {tool.name: tool.parameters for tool in tools}
        return in_thread(lambda: grammars.tool_call(parameters, "tools"))
    if grammars and schema is not None:
        wanted = {"type": "object", "minProperties": 1} if schema is ANY_OBJECT else schema
        return in_thread(lambda: grammars.json(wanted, request.field("schema")))
    return None


def build_answer(
    request: Request, tools: Sequence[Tool], params: SamplingParams
) -> tuple[Part, str]:
    """A call to one of the tools, chosen by the seed, or else JSON for the request's schema."""
    if not tools:
        return Part(), _build_json(request.model, request.schema, params, request.field("schema"))
    tool = tools[int(Random(params.seed).random() * len(tools))]
    arguments = _build_json(request.model, tool.parameters, params, "tools")
    return Part("tool_call", tool.name), arguments


def _build_json(model: Model, schema: object, params: SamplingParams, field: str) -> str:
    """JSON that fits the schema, with strings from the model under the request's own filters."""
    from nextword.structured import build_json  # slow to import, and most servers never need it

    one_sentence = params._replace(
        max_tokens=MAX_SENTENCE_TOKENS, min_tokens=0, ignore_eos=False, stop=()
    )
    seeds = count(params.seed * SEED_SPACING)

    def sentence() -> str:
        check_cancelled()
        completion = Completion(model, NO_PROMPT, one_sentence._replace(seed=next(seeds)))
        completion.advance(MAX_SENTENCE_TOKENS)
        return completion.text

    value = in_thread(lambda: build_json(schema, params.seed, sentence, field))
    return orjson.dumps(value).decode()
