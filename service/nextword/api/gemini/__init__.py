"""Google's Gemini API. Its versions v1beta and v1 differ in nothing that is served here."""

from functools import partial, update_wrapper

from nextword.api.gemini import embed, generate, models
from nextword.api.http.routing import Route


def _in_v1(route: Route) -> Route:
    handler = update_wrapper(partial(route.handler), route.handler)
    handler.__name__ += "_v1"  # the OpenAPI document needs a name for each copy
    return route._replace(path=route.path.replace("/v1beta/", "/v1/"), handler=handler)


_beta = (*generate.routes, *embed.routes, *models.routes)
routes = (*_beta, *map(_in_v1, _beta))
