"""GET /v1/models"""

from typing import Annotated, TypedDict

from nextword.api.http.context import (
    RequestContext,
    listed_models,
    max_prompt_tokens,
    model_in_path,
)
from nextword.api.http.routing import Routes
from nextword.api.openai.request import OPENAI
from nextword.models.catalog import Entry

routes = Routes("OpenAI", OPENAI)


class ModelCard(TypedDict):
    id: str
    object: str
    created: Annotated[int, "When its file was last changed."]
    owned_by: str
    root: Annotated[str, "The model behind this name."]
    max_model_len: Annotated[int, "The most tokens in a prompt."]


class ModelListReply(TypedDict):
    object: str
    data: list[ModelCard]


@routes.add("GET", "/v1/models", reply=ModelListReply)
def list_openai_models(context: RequestContext) -> dict[str, object]:
    """List the names that can be asked for. The default is first, as load testers take that one."""
    cards = [_card(context, *each) for each in listed_models(context).items()]
    return {"object": "list", "data": cards}


@routes.add("GET", "/v1/models/<path:id>", reply=ModelCard)
def show_openai_model(context: RequestContext) -> dict[str, object]:
    """Give one name's card."""
    return _card(context, *model_in_path(context))


def _card(context: RequestContext, name: str, entry: Entry) -> dict[str, object]:
    return {
        "id": name,
        "object": "model",
        "created": entry.modified_at,
        "owned_by": "nextword",
        "root": entry.name,
        "max_model_len": max_prompt_tokens(context, entry),
    }
