"""Azure OpenAI: the same routes at other paths, with the key in an `api-key` header.

Any `api-version` is accepted. A deployment that is not one of our models gets the default model.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import wraps

from flask import Response

from nextword.api.http.context import RequestContext
from nextword.api.http.routing import Handler, Route
from nextword.api.openai.errors import too_long
from nextword.api.openai.request import MISSING_ROUTES, OPENAI
from nextword.fields import MAX_NAME_LENGTH
from nextword.models.catalog import DEFAULT_CHAT_MODEL

AZURE = OPENAI._replace(
    key_header="api-key",
    prefixes=("/openai/",),
    unsupported=f"/openai(/v1|/deployments/[^/]+)?({MISSING_ROUTES})",
)
# What stands in place of "/v1". Each has a name, to tell the copies apart in the OpenAPI document.
PREFIXES = {
    "azure": "/openai",
    "azure_v1": "/openai/v1",
    "azure_deployment": "/openai/deployments/<deployment>",
}


def azure_routes(routes: Iterable[Route]) -> Iterator[Route]:
    """Azure's copies of these routes of OpenAI's."""
    for route in routes:
        # The older paths name a deployment, except on the routes that came after them.
        has_deployment = route.method == "POST" and not route.name.startswith("/v1/responses")
        for form in ("azure_deployment" if has_deployment else "azure", "azure_v1"):
            yield route._replace(
                path=route.path.replace("/v1", PREFIXES[form], 1),
                handler=_on_azure(route.handler, form),
                tag="Azure OpenAI",
                provider=AZURE,
            )


def _on_azure(handler: Handler, form: str) -> Handler:
    @wraps(handler)
    def handle(context: RequestContext) -> Response | Mapping[str, object]:
        deployment = context.path_part("deployment") or context.body.get("model", "")
        context.deployment = deployment
        if deployment:
            if len(deployment) > MAX_NAME_LENGTH:
                raise too_long("deployment", deployment, MAX_NAME_LENGTH)
            context.body.setdefault("model", deployment)
            if context.url_model is None:
                is_ours = context.find_model(deployment) is not None
                context.url_model = deployment if is_ours else DEFAULT_CHAT_MODEL
        return handler(context)

    handle.__name__ += f"_{form}"
    return handle
