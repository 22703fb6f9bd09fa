"""The OpenAI, Azure and vLLM API. These routes only translate, to and from the engine.

Read `chat.py` first. `responses.py` is the same turn in another shape.
"""

from nextword.api.openai import chat, completions, embeddings, models, responses, stored, tokens
from nextword.api.openai.azure import azure_routes

_V1 = (
    *models.routes,
    *completions.routes,
    *chat.routes,
    *responses.routes,
    *stored.routes,
    *embeddings.routes,
)
routes = (*_V1, *tokens.routes, *azure_routes(_V1))
