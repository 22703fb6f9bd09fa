"""The model names that a provider's listing offers."""

from nextword.api.http.context import RequestContext
from nextword.engine.prompts import limits_for
from nextword.models.catalog import DEFAULT_CHAT_MODEL, Entry


def listed_models(context: RequestContext) -> dict[str, Entry]:
    """By name, aliases too. Under a model's URL, only that model's names.

    The default is first, as load testers take that one.
    """
    catalog, first = context.service.catalog, context.url_model or DEFAULT_CHAT_MODEL
    names = catalog.names()
    if context.url_model:
        model = catalog.entry(first).name
        names = [first, *(alias for alias, name in catalog.aliases.items() if name == model)]
    return {
        name: entry
        for name in sorted(names, key=lambda name: (name != first, name))
        if (entry := catalog.find(name)) and not entry.is_invalid
    }


def model_in_path(context: RequestContext) -> tuple[str, Entry]:
    """The name in /v1/models/ID, and its model. Under a model's URL, any name means that one."""
    name = context.path_part("id")
    return name, context.service.catalog.entry(context.url_model or name)


def max_prompt_tokens(context: RequestContext, entry: Entry) -> int:
    """In tokens. A model that is still loading is not waited for."""
    limits = context.service.limits
    return (limits_for(entry.model, limits) if entry.model else limits).prompt_tokens
