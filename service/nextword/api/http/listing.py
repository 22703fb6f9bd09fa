"""The model names that a provider's listing offers."""

from nextword.api.http.context import RequestContext
from nextword.engine.prompts import limits_for
from nextword.models.catalog import DEFAULT_CHAT_MODEL, Entry


def listed_models(context: RequestContext) -> dict[str, Entry]:
    """By name, aliases too. The default is first, as load testers take that one."""
    catalog = context.service.catalog
    if context.url_model:
        catalog.entry(context.url_model)  # for its 404
    names = [context.url_model] if context.url_model else catalog.names()
    return {
        name: entry
        for name in sorted(names, key=lambda name: (name != DEFAULT_CHAT_MODEL, name))
        if (entry := catalog.find(name)) and not entry.is_refused
    }


def longest_prompt(context: RequestContext, entry: Entry) -> int:
    """In tokens. A model that is still loading is not waited for."""
    limits = context.service.limits
    return (limits_for(entry.model, limits) if entry.model else limits).prompt_tokens
