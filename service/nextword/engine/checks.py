"""Checks that every provider makes on a request with tools.

Each provider has its own words for these errors, so each error carries the details.
"""

import re
from collections.abc import Iterable, Sequence
from hashlib import sha256
from threading import Lock

import orjson
from cachetools import LRUCache, cached

from nextword.background import check_cancelled, in_thread
from nextword.engine.request import TOOL_CALL, Message, Request
from nextword.errors import NextwordError, quote

NAME = re.compile(r"[a-zA-Z0-9_-]+")  # of a tool or an output format; providers bound its length


class UnansweredCallError(NextwordError):
    """The turn at `index` made calls that have no result."""

    def __init__(self, index: int, call_ids: Sequence[str]) -> None:
        super().__init__(f"The tool call {quote(call_ids[0])} has no result.", param="messages")
        self.index, self.call_ids = index, call_ids


class UnmatchedResultError(NextwordError):
    """The turn at `index` holds a result that no call is waiting for."""

    def __init__(self, index: int, call_id: str, follows_calls: bool, is_repeat: bool) -> None:
        super().__init__(f"No tool call awaits the result {quote(call_id)}.", param="messages")
        self.index, self.call_id = index, call_id
        self.follows_calls = follows_calls  # there are calls for it to answer, with other ids
        self.is_repeat = is_repeat  # its call has had a result already


class SchemaError(NextwordError):
    """A tool's schema is no JSON Schema. With no `tool`, it is the output format's."""

    def __init__(self, tool: str | None, cause: NextwordError) -> None:
        whose = "" if tool is None else f"The tool {quote(tool)} is broken. "
        super().__init__(whose + cause.message, code=cause.code, param=cause.param)
        self.tool, self.reason = tool, cause.message


def check_tool_results(turns: Iterable[Iterable[Message]], adjacent: bool = True) -> None:
    """Pair each call with its result, by id. A turn is one of the caller's own messages.

    If `adjacent`, a turn's results must come before anything else is said.
    """
    called: dict[str, int] = {}  # the index of each call's turn
    waiting: dict[str, int] = {}
    calling_turn = -1
    for index, turn in enumerate(turns):
        for role, _, _, call_id in turn:
            if role == "tool":
                if waiting.pop(call_id, None) is None and (adjacent or call_id not in called):
                    raise UnmatchedResultError(index, call_id, bool(called), call_id in called)
                continue
            if adjacent and called and index != calling_turn:
                _check_answered(waiting)
                called.clear()
            if role == TOOL_CALL:
                called[call_id] = waiting[call_id] = calling_turn = index
    _check_answered(waiting)


def _check_answered(waiting: dict[str, int]) -> None:
    if waiting:
        raise UnansweredCallError(min(waiting.values()), list(waiting))


def check_schemas(request: Request) -> None:
    """Check every schema, not just that of the tool that will be called."""
    if request.tools or request.schema is not None:
        schemas = [request.schema, *(tool.parameters for tool in request.tools)]
        _check_schemas(request, orjson.dumps(schemas))


# An agent offers the same tools on every turn, so those that have passed are remembered.
@cached(LRUCache(1024), key=lambda _, written: sha256(written).digest(), lock=Lock())
def _check_schemas(request: Request, written: bytes) -> None:
    from nextword.structured import check_schema  # slow to import, and most servers never need it

    def check(tool: str | None, schema: object, param: str) -> None:
        check_cancelled()
        try:
            check_schema(schema, param)
        except NextwordError as error:
            raise SchemaError(tool, error) from None

    def check_all() -> None:
        for tool in request.tools:
            check(tool.name, tool.parameters, "tools")
        if request.schema is not None:
            check(None, request.schema, request.field("schema"))

    in_thread(check_all, len(written))
