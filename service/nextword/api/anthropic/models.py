"""GET /v1/models, for a request that has the anthropic-version header"""

from datetime import UTC, datetime
from typing import Annotated, TypedDict

from nextword.api.anthropic.provider import ANTHROPIC, invalid
from nextword.api.http.context import (
    RequestContext,
    listed_models,
    max_prompt_tokens,
    model_in_path,
)
from nextword.api.http.routing import Routes
from nextword.errors import quote
from nextword.models.catalog import Entry

routes = Routes("Anthropic", ANTHROPIC)

USUAL_PAGE, MAX_PAGE_SIZE = 20, 1000


class ModelInfo(TypedDict):
    id: str
    type: str
    display_name: Annotated[str, "The model behind this name."]
    created_at: Annotated[str, "When its file was last changed."]
    lifecycle: str
    max_input_tokens: int
    max_tokens: int


class ModelPageReply(TypedDict):
    data: list[ModelInfo]
    has_more: bool
    first_id: str | None
    last_id: str | None


@routes.add("GET", "/v1/models", reply=ModelPageReply)
def list_anthropic_models(context: RequestContext) -> dict[str, object]:
    """List a page of the names that can be asked for, by `limit`, `after_id` and `before_id`."""
    entries, query = listed_models(context), context.request.args
    limit = query.get("limit", 0 if "limit" in query else USUAL_PAGE, int)
    if not 1 <= limit <= MAX_PAGE_SIZE:
        raise invalid("limit", f"Input should be a whole number from 1 to {MAX_PAGE_SIZE}")
    names = list(entries)

    def place(cursor: str) -> int:
        if query[cursor] not in entries:
            raise invalid(cursor, f"There is no model called {quote(query[cursor])}.")
        return names.index(query[cursor])

    if "before_id" in query:
        names = names[: place("before_id")]
        page = names[-limit:]
    else:
        names = names[place("after_id") + 1 :] if "after_id" in query else names
        page = names[:limit]
    return {
        "data": [_info(context, name, entries[name]) for name in page],
        "has_more": len(names) > limit,
        "first_id": page[0] if page else None,
        "last_id": page[-1] if page else None,
    }


@routes.add("GET", "/v1/models/<path:id>", reply=ModelInfo)
def show_anthropic_model(context: RequestContext) -> dict[str, object]:
    """Describe one name."""
    return _info(context, *model_in_path(context))


def _info(context: RequestContext, name: str, entry: Entry) -> dict[str, object]:
    longest = max_prompt_tokens(context, entry)
    return {
        "id": name,
        "type": "model",
        "display_name": entry.name,
        "created_at": datetime.fromtimestamp(entry.modified_at, UTC),
        "lifecycle": "active",
        "max_input_tokens": longest,
        "max_tokens": min(context.service.limits.tokens, longest),
    }
