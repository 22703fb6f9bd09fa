"""What a provider refuses for some of its models only: the errors that a model upgrade brings.

A false refusal breaks a good test. So each rule has a source, and an unknown model gets no rule.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from nextword.errors import NextwordError
from nextword.json_text import Json


class ModelRule(NamedTuple):
    api: str  # chat, responses, anthropic or gemini
    models: str  # a pattern for the whole name, less any date at its end
    param: str  # such as reasoning.effort. The rule applies only if this is sent.
    message: str  # the provider's words, in which {value} is what was sent
    source: str  # where the provider was seen to say so: a repository and issue on GitHub
    allowed: tuple[object, ...] = ()  # the values that pass
    when: Callable[[Json], object] = lambda body: True  # any further condition on the request
    code: str = "unsupported_parameter"


RULES = (
    ModelRule(
        "chat",
        r"o1|o3|o[134]-mini|gpt-5(-mini|-nano|\.1)?",
        "max_tokens",
        "Unsupported parameter: 'max_tokens' is not supported with this model. "
        "Use 'max_completion_tokens' instead.",
        "langgenius/dify#24307",
    ),
)
DATE = re.compile(r"-\d{4}-?\d\d-?\d\d$")


def check_model_rules(api: str, model: str, body: Json) -> None:
    """`body` is the request as it was sent, without our defaults."""
    for rule in _rules_for(api, model):
        value = value_at(body, rule.param)
        if value is not None and value not in rule.allowed and rule.when(body):
            message = rule.message.replace("{value}", str(value)[:60])
            raise NextwordError(message, code=rule.code, param=rule.param)


def value_at(body: Any, path: str) -> Any:
    for key in path.split("."):
        body = body.get(key) if isinstance(body, dict) else None
    return body


@lru_cache(maxsize=256)
def _rules_for(api: str, model: str) -> list[ModelRule]:
    name = DATE.sub("", model)
    return [rule for rule in RULES if rule.api == api and re.fullmatch(rule.models, name)]
