"""Prompt caching: which of a request's input tokens Anthropic would write to its cache, or read.

A prompt is its tools, system blocks and messages' blocks, in that order. A block that has
`cache_control` is a breakpoint: the prefix up to it is cached, and a later request reads the
longest cached prefix that ends at one of its own breakpoints, or a little before.
Only each prefix's hash and length are kept, since the cache changes nothing but `usage`.
"""

import re
import time
from collections.abc import Iterator
from hashlib import sha256
from typing import NamedTuple

import orjson

from nextword.api.anthropic.content import block_text
from nextword.api.anthropic.provider import invalid
from nextword.api.http.context import RequestContext
from nextword.api.http.validation import expect, one_of
from nextword.engine.prompts import count_tokens
from nextword.engine.request import Message, Request
from nextword.errors import NextwordError
from nextword.json_text import Json

MAX_BREAKPOINTS = 4
LOOKBACK = 20  # blocks
MAX_PREFIXES = 512  # remembered; the least recently used is forgotten
SECONDS = {"5m": 300, "1h": 3600}
# The fewest tokens that a model caches, from Anthropic's page on prompt caching.
MIN_TOKENS = {
    r"claude-(opus-4-[56]|haiku-4-5)": 4096,
    r"claude-(opus-4-7|mythos-preview|3(-5)?-haiku)": 2048,
    r"claude-((opus|fable|mythos)-5|(sonnet|haiku)-5-5)": 512,
    r"": 1024,
}


class CacheUsage(NamedTuple):
    read: int = 0
    written: int = 0
    written_for_an_hour: int = 0  # of those


class Prompt:
    """Make one from a request that has been parsed. That checks its breakpoints."""

    def __init__(self, sent: Json) -> None:
        self._blocks = list(_blocks(sent))
        marks = {
            at: (block["cache_control"], f"{path}.cache_control")
            for at, (block, path) in enumerate(self._blocks)
            if block.get("cache_control")
        }
        if sent.get("cache_control"):  # at the top level, it stands for the last block
            marks.setdefault(len(self._blocks) - 1, (sent["cache_control"], "cache_control"))
        if len(marks) > MAX_BREAKPOINTS:
            message = f"A maximum of {MAX_BREAKPOINTS} blocks with cache_control may be provided."
            raise NextwordError(f"{message} Found {len(marks)}.")
        self.breakpoints: dict[int, str] = {}  # each one's block, and its time to live
        for at, (mark, path) in marks.items():
            ttl = one_of(
                {"ttl": expect(mark, dict, path).get("ttl") or "5m"}, "ttl", [*SECONDS], path
            )
            if ttl == "1h" and "5m" in self.breakpoints.values():
                raise invalid(
                    f"{path}.ttl",
                    "a ttl='1h' cache_control block must not come after a ttl='5m' cache_control "
                    "block. Note that blocks are processed in the following order: `tools`, "
                    "`system`, `messages`.",
                )
            self.breakpoints[at] = ttl

    def use_cache(self, context: RequestContext, request: Request, total: int) -> CacheUsage:
        """Read what is cached, and cache the rest. `total` is the whole prompt's tokens."""
        hashes, name, now = self._hashes(context.as_sent), context.requested_name, time.time()
        fewest = next(count for models, count in MIN_TOKENS.items() if re.match(models, name))
        with context.prompt_cache.as_dict() as cache:
            nearby = {at for end in self.breakpoints for at in self._lookback(end)}
            live = {at: cache[hashes[at]] for at in nearby if hashes[at] in cache}
        live = {at: entry for at, entry in live.items() if entry[2] > now}
        hit = max(live, default=-1)
        read = cached = for_an_hour = min(live[hit][0], total) if live else 0
        for at, ttl in self.breakpoints.items():
            if (
                at not in live
                and (count := min(self._count(context, request, at), total)) >= fewest
            ):
                live[at] = count, ttl
                if at > hit:
                    cached, for_an_hour = max(count, read), count if ttl == "1h" else for_an_hour
        with context.prompt_cache.as_dict() as cache:
            for at, (count, ttl, *_) in live.items():  # a read renews a prefix too
                cache.pop(hashes[at], None)
                cache[hashes[at]] = count, ttl, now + SECONDS[ttl]
            for oldest in list(cache)[:-MAX_PREFIXES]:
                del cache[oldest]
        return CacheUsage(read, cached - read, max(for_an_hour - read, 0))

    def _hashes(self, sent: Json) -> list[str]:
        """Of the prefix that ends at each block. A change of settings spoils only the messages."""
        running, hashes = sha256(orjson.dumps(sent["model"])), []
        settings = sha256(orjson.dumps([sent.get("tool_choice"), sent.get("thinking")])).digest()
        for block, path in self._blocks[: max(self.breakpoints) + 1]:
            unmarked = block | {"cache_control": None}
            running.update(orjson.dumps([path, unmarked], option=orjson.OPT_SORT_KEYS))
            running.update(settings if path.startswith("messages") else b"")
            hashes.append(running.hexdigest()[:24])
        return hashes

    def _lookback(self, end: int) -> Iterator[int]:
        """The blocks at which a cached prefix is looked for. A run of calls or results is one."""
        left, after = LOOKBACK, None
        for at in range(end, -1, -1):
            kind = self._blocks[at][0].get("type")
            left -= kind != after or kind not in ("tool_use", "tool_result")
            if left < 0:
                return
            after = kind
            yield at

    def _count(self, context: RequestContext, request: Request, end: int) -> int:
        tools, texts = 0, []
        for block, path in self._blocks[: end + 1]:
            if path.startswith("tools"):
                tools += "input_schema" in block
            else:
                texts.append(block_text(block, path) or "")
        messages = [Message("user", "\n".join(texts))]
        prefix = Request(request.model, request.params, (), messages, tools=request.tools[:tools])
        return count_tokens(prefix, context.service.limits)


def _blocks(sent: Json) -> Iterator[tuple[Json, str]]:
    places = {"tools": sent.get("tools"), "system": sent.get("system")}
    for at, message in enumerate(sent["messages"]):
        places[f"messages.{at}.content"] = message.get("content")
    for path, content in places.items():
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content or ()
        for at, block in enumerate(blocks):
            is_result = path != "tools" and block["type"] == "tool_result"
            is_nested = is_result and isinstance(block.get("content"), list)
            yield _lift_mark(block) if is_nested else block, f"{path}.{at}"


def _lift_mark(result: Json) -> Json:
    """A breakpoint inside a tool's result counts as one on the whole result."""
    marks = [each.get("cache_control") for each in (result, *result["content"])]
    inner = [each | {"cache_control": None} for each in result["content"]]
    return result | {"content": inner, "cache_control": next(filter(None, marks), None)}
