"""GET /v1beta/models, and /v1/models for a request that has the x-goog-api-key header"""

from typing import Annotated, TypedDict

from nextword.api.gemini.provider import GEMINI
from nextword.api.http.context import (
    RequestContext,
    listed_models,
    max_prompt_tokens,
    model_in_path,
)
from nextword.api.http.routing import Routes
from nextword.json_text import Json
from nextword.models.catalog import Entry

routes = Routes("Gemini", GEMINI)


class GeminiModel(TypedDict):
    name: str
    displayName: Annotated[str, "The model behind this name."]
    inputTokenLimit: int
    outputTokenLimit: int
    supportedGenerationMethods: list[str]


class GeminiModelsReply(TypedDict):
    models: list[GeminiModel]


@routes.add("GET", "/v1beta/models", reply=GeminiModelsReply)
def list_gemini_models(context: RequestContext) -> Json:
    """List the names that can be asked for, all on one page."""
    return {"models": [_info(context, *each) for each in listed_models(context).items()]}


@routes.add("GET", "/v1beta/models/<path:id>", reply=GeminiModel)
def show_gemini_model(context: RequestContext) -> Json:
    """Describe one name."""
    return _info(context, *model_in_path(context))


def _info(context: RequestContext, name: str, entry: Entry) -> Json:
    longest = max_prompt_tokens(context, entry)
    return {
        "name": f"models/{name}",
        "displayName": entry.name,
        "inputTokenLimit": longest,
        "outputTokenLimit": min(context.service.limits.tokens, longest),
        "supportedGenerationMethods": ["generateContent", "countTokens", "embedContent"],
    }
