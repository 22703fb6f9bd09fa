"""The assistant's next turn, which chat and Responses share: a sentence, JSON, or a tool call."""

import hashlib
import time
from itertools import count
from typing import NamedTuple

import orjson

from nextword.api.openai.logprobs import Scorer
from nextword.api.openai.messages import Message
from nextword.api.openai.request import find_model, read_settings
from nextword.api.openai.tools import callable_tools, choose_tool
from nextword.api.run import Run
from nextword.api.service import Exchange, heavy_work
from nextword.errors import NextwordError
from nextword.loop.completion import complete
from nextword.loop.model import Model
from nextword.loop.prompt import NO_PROMPT
from nextword.loop.settings import Settings
from nextword.models.vocabulary import START
from nextword.simulation.rules import Call, Script

LONGEST_SENTENCE = 48  # tokens, for a string inside JSON
SEED_SPACING = 1_000_003  # odd, and wide enough that two choices share no sentence
JSON_SECONDS = 10


class ToolCall(NamedTuple):
    id: str
    name: str


class Turn(NamedTuple):
    run: Run
    seed: int
    tool_calls: list[ToolCall | None]  # for each choice
    scorers: list[Scorer]  # for each choice, if log-probabilities were asked for


class Format(NamedTuple):
    schema: object  # None for plain text
    param: str


def begin_turn(
    exchange: Exchange, messages: list[Message], wanted: Format, alternatives: int | None
) -> Turn:
    body, simulator = exchange.body, exchange.service.simulator
    names, model = find_model(exchange)
    n = body.get("n", 1)
    listed = 0 if alternatives is None else alternatives + 1
    settings = read_settings(exchange, model, n, listed, default_limit=None)
    prompt_tokens = exchange.compute(lambda: len(tokens_of(model, messages)))
    exchange.service.limits.check_prompt(prompt_tokens, "input" if "input" in body else "messages")
    auto_calls = simulator is None or simulator.scenario.tools == "auto"
    tools = callable_tools(body, messages, auto_calls)

    last = messages[-1] if messages else Message("user", "")
    run = Run(exchange, Call(exchange.route, names, last.role, last.text), prompt_tokens)
    # The model cannot see past the start of its own reply, so the messages steer the draws instead.
    first_seed = settings.seed + _digest(messages)
    give_up_at = time.monotonic() + JSON_SECONDS
    tool_calls = []
    for index in range(n):
        seed = (first_seed + index) % 2**64
        mine = settings._replace(seed=seed, needs_word=True)
        script = run.plan.script
        if script is None and tools:
            tool = choose_tool(tools, seed)
            script = Script(
                _json(model, mine, Format(tool.parameters, "tools"), give_up_at), tool.name
            )
        elif script is None and wanted.schema is not None:
            script = Script(_json(model, mine, wanted, give_up_at))
        run.add_choice(model, NO_PROMPT, mine, script)
        tool_calls.append(
            ToolCall(f"call_{seed:016x}", script.tool) if script and script.tool else None
        )

    scorers = [] if alternatives is None else [Scorer(model, START, alternatives) for _ in range(n)]
    return Turn(run, settings.seed, tool_calls, scorers)


def tokens_of(model: Model, messages: list[Message]) -> list[str]:
    return [token for message in messages for token in model.tokenizer.split(message.text)]


def _digest(messages: list[Message]) -> int:
    written = orjson.dumps(list(map(tuple, messages)))
    return int.from_bytes(hashlib.blake2b(written, digest_size=8).digest())


def _json(model: Model, settings: Settings, wanted: Format, give_up_at: float) -> str:
    """JSON that fits the schema, with strings from the model under the request's own filters."""
    from nextword.structured import build_json  # slow to import, and most servers never need it

    if time.monotonic() > give_up_at:
        message = f"Building JSON for every choice takes over {JSON_SECONDS} seconds. Lower n."
        raise NextwordError(message, code="limit_exceeded", param="n")
    plain = Settings(0, LONGEST_SENTENCE, filters=settings.filters, penalties=settings.penalties)
    seeds = count(settings.seed * SEED_SPACING)

    def sentence() -> str:
        completion = complete(model, NO_PROMPT, plain._replace(seed=next(seeds), needs_word=True))
        completion.advance(LONGEST_SENTENCE)
        return completion.text

    value = heavy_work.run(lambda: build_json(wanted.schema, settings.seed, sentence, wanted.param))
    return orjson.dumps(value).decode()
