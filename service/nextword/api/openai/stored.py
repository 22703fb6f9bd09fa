"""Stored responses: keeping them, continuing from them, and the routes that read and delete them.

Each is kept with its whole conversation, so it outlives the responses that came before it. Its id
is its key in the store, and an item's id is that key and the item's place in the conversation.
"""

import re
import secrets
from functools import cache
from typing import Annotated, Literal, TypedDict

import orjson
from flask import Response

from nextword.api.http.context import RequestContext
from nextword.api.http.replies import json_reply
from nextword.api.http.routing import Routes
from nextword.api.http.store import KEY_BYTES
from nextword.api.http.validation import FieldError
from nextword.api.openai.errors import bare, not_found, unsupported
from nextword.api.openai.items import CALLS, RESULTS
from nextword.api.openai.request import OPENAI
from nextword.background import check_cancelled, in_thread
from nextword.errors import NextwordError, quote
from nextword.json_text import Json

routes = Routes("OpenAI", OPENAI)

INPUT, OUTPUT, ENVELOPE = range(3)  # a record's fields; the envelope is the rest of the response
KEY = f"([0-9a-f]{{{2 * KEY_BYTES}}})"
RESPONSE_ID, ITEM_ID = re.compile(f"resp_{KEY}"), re.compile(f"[a-z]+_{KEY}[0-9a-f]+")
PREFIXES = {"message": "msg", "reasoning": "rs", "function_call": "fc", "custom_tool_call": "ctc"}
MAX_CONVERSATION_BYTES = 32 * 2**20  # bytes
DEFAULT_PAGE, MAX_PAGE_SIZE = 20, 100


def new_key() -> str:
    return secrets.token_hex(KEY_BYTES)


def item_id(kind: str, key: str, place: int) -> str:
    return f"{PREFIXES.get(kind, 'item')}_{key}{place:04x}"


def keep(context: RequestContext, key: str, items: bytes, output: bytes, envelope: bytes) -> None:
    store = context.service.store
    check_size(len(items) + len(output) + len(envelope), store.max_bytes)
    store.put(bytes.fromhex(key), items, output, envelope)


def with_output(envelope: bytes, output: bytes) -> orjson.Fragment:
    """A response, from JSON that is written once for both the store and the reply."""
    return orjson.Fragment(b'%b,"output":%b}' % (envelope[:-1], output))


def check_size(size: int, most: int = MAX_CONVERSATION_BYTES) -> None:
    if size > most:
        message = f"The conversation is {size} bytes, and a stored one may be {most} at most."
        advice = "Send its items yourself, with store set to false."
        raise NextwordError(f"{message} {advice}", code="limit_exceeded", param="store")


def _read(context: RequestContext, key: str | None, field: int) -> bytes | None:
    return context.service.store.get(bytes.fromhex(key), field) if key else None


def _load(context: RequestContext, key: str | None, field: int) -> list[Json] | None:
    """A record's input or output. Its bytes count towards the size of the request."""
    if (written := _read(context, key, field)) is None:
        return None
    context.size += len(written)
    items: list[Json] = orjson.loads(written)
    return items


def _key(pattern: re.Pattern[str], given: str) -> str | None:
    found = pattern.fullmatch(given)
    return found[1] if found else None


def earlier_items(context: RequestContext, response_id: str) -> list[Json]:
    """A response's input and then its output. Its instructions are not carried over."""
    key = _key(RESPONSE_ID, response_id)
    given, output = _input_items(context, key), _load(context, key, OUTPUT)
    if given is None or output is None:
        message = f"Previous response with id {quote(response_id)} not found."
        code = "previous_response_not_found"
        raise NextwordError(message, code=code, param="previous_response_id")
    return [*given, *output]


def _input_items(context: RequestContext, key: str | None) -> list[Json] | None:
    """Each with an id, which is made now so that storing it costs less."""
    items = _load(context, key, INPUT)
    for place, item in enumerate(items or ()):
        item["id"] = item.get("id") or item_id(item["type"], key or "", place)
    return items


def resolve_references(context: RequestContext, items: list[Json]) -> list[Json]:
    """The items, with each `item_reference` replaced by the stored item that it names."""
    seen: set[str] = set()

    @cache
    def by_id(key: str | None, field: int) -> dict[str, Json]:
        check_cancelled()
        found = _input_items(context, key) if field == INPUT else _load(context, key, field)
        return {item["id"]: item for item in found or ()}

    def look_up(wanted: str) -> Json:
        if wanted in seen:
            message = f"Duplicate item found with id {bare(wanted)}. Remove duplicate items from"
            raise NextwordError(f"{message} your input and try again.", param="input")
        seen.add(wanted)
        key = _key(ITEM_ID, wanted)
        if item := by_id(key, OUTPUT).get(wanted) or by_id(key, INPUT).get(wanted):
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
    key = _key(RESPONSE_ID, context.path_part("id"))
    envelope, output = _read(context, key, ENVELOPE), _read(context, key, OUTPUT)
    if envelope is None or output is None:
        raise _no_response(context)
    return json_reply(with_output(envelope, output))


class DeletedReply(TypedDict):
    id: str
    object: str
    deleted: bool


@routes.add("DELETE", "/v1/responses/<id>", reply=DeletedReply)
def delete_response(context: RequestContext) -> Json:
    """Delete a stored response. Later responses keep their own copy of the conversation."""
    key = _key(RESPONSE_ID, context.path_part("id"))
    if key is None or not context.service.store.delete(bytes.fromhex(key)):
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
    key = _key(RESPONSE_ID, context.path_part("id"))
    items = in_thread(lambda: _input_items(context, key))
    if items is None:
        raise _no_response(context)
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
