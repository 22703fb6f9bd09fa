"""Stored responses: keeping them, continuing from them, and the routes that read and delete them.

Each holds only what its turn added. Its id is its key in the store, and an item's id is that key
and the item's place in the record.
"""

import re
import secrets
from collections.abc import Sequence
from functools import cache
from typing import Annotated, Literal, NamedTuple, TypedDict

import orjson
from flask import Response

from nextword.api.http.context import RequestContext
from nextword.api.http.replies import json_reply
from nextword.api.http.routing import Routes
from nextword.api.http.store import KEY_BYTES, Record
from nextword.api.http.validation import FieldError
from nextword.api.openai.errors import not_found, unquoted, unsupported
from nextword.api.openai.items import CALLS, RESULTS
from nextword.api.openai.request import OPENAI
from nextword.background import check_cancelled, in_thread
from nextword.errors import NextwordError, quote
from nextword.json_text import Json

routes = Routes("OpenAI", OPENAI)

KEY = f"([0-9a-f]{{{2 * KEY_BYTES}}})"
RESPONSE_ID, ITEM_ID = re.compile(f"resp_{KEY}"), re.compile(f"[a-z]+_{KEY}[0-9a-f]+")
PREFIXES = {"message": "msg", "reasoning": "rs", "function_call": "fc", "custom_tool_call": "ctc"}
MAX_CONVERSATION_BYTES = 32 * 2**20
DEFAULT_PAGE, MAX_PAGE_SIZE = 20, 100


def new_key() -> str:
    return secrets.token_hex(KEY_BYTES)


def item_id(kind: str, key: str, place: int, is_output: bool) -> str:
    return f"{PREFIXES.get(kind, 'item')}_{key}{is_output:d}{place:03x}"


class History(NamedTuple):
    """The conversation of the response that a request continues."""

    key: bytes | None = None
    items: Sequence[Json] = ()
    size: int = 0  # in bytes


def keep(context: RequestContext, record: Record, history: History) -> None:
    store = context.service.store
    check_size(sum(map(len, record)), store.max_bytes)
    if not store.put(record, history.key):
        whole = context.compute(lambda: orjson.dumps([*history.items, *orjson.loads(record.input)]))
        check_size(len(whole) + len(record.output) + len(record.envelope), store.max_bytes)
        store.put(record._replace(input=whole))


def with_output(envelope: bytes, output: bytes) -> orjson.Fragment:
    """A response, from JSON that is written once for both the store and the reply."""
    return orjson.Fragment(b'%b,"output":%b}' % (envelope[:-1], output))


def check_size(size: int, limit: int = MAX_CONVERSATION_BYTES) -> None:
    if size > limit:
        message = f"The conversation is {size} bytes, and a stored one may be {limit} at most."
        advice = "Send its items yourself, with store set to false."
        raise NextwordError(f"{message} {advice}", code="limit_exceeded", param="store")


def _key(pattern: re.Pattern[str], given: str) -> bytes:
    """An id of another form gets a key that no record has."""
    found = pattern.fullmatch(given)
    return bytes.fromhex(found[1]) if found else bytes(KEY_BYTES)


def _items(context: RequestContext, record: Record) -> list[Json]:
    """Its input and then its output. Their bytes count towards the size of the request."""
    check_cancelled()
    context.size += len(record.input) + len(record.output)
    return [*_input_items(record), *orjson.loads(record.output)]


def _input_items(record: Record) -> list[Json]:
    """Each with an id, which is made now so that storing it costs less."""
    items: list[Json] = orjson.loads(record.input)
    for place, item in enumerate(items):
        item["id"] = item.get("id") or item_id(item["type"], record.key.hex(), place, False)
    return items


def read_history(context: RequestContext, response_id: str) -> History:
    """A response's instructions are not carried over."""
    key, size = _key(RESPONSE_ID, response_id), context.size
    if not (chain := context.service.store.chain(key)):
        message = f"Previous response with id {quote(response_id)} not found."
        code = "previous_response_not_found"
        raise NextwordError(message, code=code, param="previous_response_id")
    items = [item for record in chain for item in _items(context, record)]
    return History(key, items, context.size - size)


def resolve_references(context: RequestContext, items: list[Json]) -> list[Json]:
    """The items, with each `item_reference` replaced by the stored item that it names."""
    seen: set[str] = set()

    @cache
    def by_id(key: bytes) -> dict[str, Json]:
        record = context.service.store.get(key)
        return {item["id"]: item for item in _items(context, record)} if record else {}

    def look_up(wanted: str) -> Json:
        if wanted in seen:
            message = (
                f"Duplicate item found with id {unquoted(wanted)}. Remove duplicate items from"
            )
            raise NextwordError(f"{message} your input and try again.", param="input")
        seen.add(wanted)
        if item := by_id(_key(ITEM_ID, wanted)).get(wanted):
            return item
        message = (
            f"Item with id {quote(wanted)} not found. Items are not persisted when `store` is set "
            "to false. Try again with `store` set to true, or remove this item from your input."
        )
        raise not_found(message, "input")

    return [look_up(item["id"]) if item["type"] == "item_reference" else item for item in items]


class ResponseReply(TypedDict):
    id: str
    object: str
    created_at: int
    model: str
    status: Literal["completed", "incomplete"]
    output: Annotated[list[Json], "Messages, tool calls and reasoning, in order."]
    usage: Annotated[Json, "`input_tokens`, `output_tokens` and `total_tokens`."]
    seed: Annotated[int, "Send it again to get the same output."]


@routes.add("GET", "/v1/responses/<id>", reply=ResponseReply)
def retrieve_response(context: RequestContext) -> Response:
    """Give a stored response."""
    if context.request.args.get("stream") == "true":
        raise unsupported("stream", "Only a background response can be streamed again.")
    record = context.service.store.get(_key(RESPONSE_ID, context.path_part("id")))
    if record is None:
        raise _no_response(context)
    return json_reply(with_output(record.envelope, record.output))


class DeletedReply(TypedDict):
    id: str
    object: str
    deleted: bool


@routes.add("DELETE", "/v1/responses/<id>", reply=DeletedReply)
def delete_response(context: RequestContext) -> Json:
    """Delete a stored response. Those that continue it keep their whole conversation."""
    if not context.service.store.delete(_key(RESPONSE_ID, context.path_part("id"))):
        raise _no_response(context)
    return {"id": context.path_part("id"), "object": "response", "deleted": True}


class ItemListReply(TypedDict):
    object: str
    data: list[Json]
    first_id: str | None
    last_id: str | None
    has_more: bool


@routes.add("GET", "/v1/responses/<id>/input_items", reply=ItemListReply)
def list_input_items(context: RequestContext) -> Json:
    """List the conversation that a stored response answered.

    The query may have `order` (`desc`, the default, or `asc`), `limit` (1 to 100, or else 20), and
    `after`, which is the last id of the page before.
    """
    query = context.request.args
    order, limit = query.get("order", "desc"), query.get("limit", str(DEFAULT_PAGE))
    if order not in ("asc", "desc"):
        raise FieldError("choice", "order", ("asc", "desc"), order)
    if limit not in map(str, range(1, MAX_PAGE_SIZE + 1)):
        message = f"limit must be a whole number from 1 to {MAX_PAGE_SIZE}."
        raise NextwordError(message, param="limit")
    items = in_thread(lambda: _conversation_answered(context))
    if order == "desc":
        items.reverse()
    if after := query.get("after"):
        # The last with this id, so that a caller who repeats ids cannot page for ever.
        ends = {item["id"]: place + 1 for place, item in enumerate(items)}
        if after not in ends:
            raise NextwordError(f"Item with id {quote(after)} not found.", param="after")
        items = items[ends[after] :]
    page = list(map(_in_full, items[: int(limit)]))
    return {
        "object": "list",
        "data": page,
        "first_id": page[0]["id"] if page else None,
        "last_id": page[-1]["id"] if page else None,
        "has_more": len(items) > len(page),
    }


def _conversation_answered(context: RequestContext) -> list[Json]:
    if not (chain := context.service.store.chain(_key(RESPONSE_ID, context.path_part("id")))):
        raise _no_response(context)
    earlier = [item for record in chain[:-1] for item in _items(context, record)]
    return earlier + _input_items(chain[-1])


def _in_full(item: Json) -> Json:
    """A listed item has what a caller may leave out: a status, and parts in place of a string."""
    if item["type"] in ("message", *CALLS, *RESULTS):
        item["status"] = item.get("status") or "completed"
    if item["type"] == "message":
        is_output = item["role"] == "assistant"
        if isinstance(item["content"], str):
            kind = "output_text" if is_output else "input_text"
            item["content"] = [{"type": kind, "text": item["content"]}]
        for part in item["content"]:
            if part["type"] == "output_text":
                part.setdefault("annotations", [])
    return item


def _no_response(context: RequestContext) -> NextwordError:
    return not_found(f"Response with id {quote(context.path_part('id'))} not found.")
