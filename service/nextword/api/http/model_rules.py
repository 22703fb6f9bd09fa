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
    param: str  # such as reasoning.effort, or messages[].role for that of each message
    message: str  # the provider's words, which may hold {param}, {value} and {model}
    source: str  # where the provider was seen to say so: an issue on GitHub, or a recording
    allowed: tuple[object, ...] = ()  # the values that pass
    when: Callable[[Json], object] = lambda body: True  # any further condition on the request
    refuses: Callable[[Any], object] = lambda value: True  # or on the value
    default: object = None  # what the model takes if the parameter is not sent
    code: str = "unsupported_parameter"
    status: int = 400


O_SERIES = r"o1|o3|o[134]-mini"
GPT_4 = r"gpt-4o(-mini)?|gpt-4\.1(-mini|-nano)?"
GPT_5 = r"gpt-5(-mini|-nano)?"
OPT_IN_REASONING = r"gpt-5\.[124]"  # these reason only when asked to
DEFAULT_REASONING = r"gpt-5\.5|gpt-5\.6(-sol|-terra|-luna)?"  # and these unless told not to
GPT_5_EFFORTS = ("minimal", "low", "medium", "high")
GPT_5_1_EFFORTS = ("none", "low", "medium", "high")

PROFILES = "pydantic/pydantic-ai: profiles/openai.py"  # its authors tried each model
UNSUPPORTED = "Unsupported parameter: '{param}' is not supported with this model."
ONLY_DEFAULT = (
    "Unsupported value: '{param}' does not support {value} with this model. "
    "Only the default (1) value is supported."
)
NOT_THAT_VALUE = "Unsupported value: '{param}' does not support '{value}' with this model."
NOT_THAT_EFFORT = "Unsupported value: '{value}' is not supported with the '{model}' model."
TOOLS_OR_REASONING = (
    "Function tools with reasoning_effort are not supported for {model} in /v1/chat/completions."
)


def _supported(values: tuple[str, ...]) -> str:
    return f" Supported values are: {', '.join(map(repr, values[:-1]))}, and {values[-1]!r}."


def _effort(body: Json) -> object:
    return body.get("reasoning_effort") or value_at(body, "reasoning.effort")


def _has_functions(body: Json) -> bool:
    return any(tool["type"] == "function" for tool in body.get("tools") or ())


def _has_audio(message: Json) -> bool:
    parts = message.get("content")
    return isinstance(parts, list) and any(part["type"] == "input_audio" for part in parts)


# fmt: off
OPENAI_RULES = (
    ModelRule("chat", r"codex-mini-latest|gpt-5-codex|gpt-5-pro|o[13]-pro", "model",
              "This model is only supported in v1/responses and not in v1/chat/completions.",
              "alvinunreal/tmuxai#82, HeyPuter/puter#1303", code="invalid_value", status=404),
    ModelRule("chat", f"{O_SERIES}|{GPT_5}|{OPT_IN_REASONING}|{DEFAULT_REASONING}", "max_tokens",
              UNSUPPORTED + " Use 'max_completion_tokens' instead.",
              "langgenius/dify#24307, fish2018/YPrompt#26, ServiceNow/AgentLab#251"),
    ModelRule("chat", r"gpt-4o(-mini)?", "max_tokens",
              "max_tokens is too large: {value}. This model supports at most 16384 completion "
              "tokens, whereas you provided {value}.",
              "tailcallhq/forgecode#1185", refuses=lambda n: n > 16384, code="invalid_value"),
    ModelRule("chat", f"o3|o4-mini|{GPT_5}", "stop", UNSUPPORTED,
              "huggingface/smolagents#1671, crewAIInc/crewAI#2738", allowed=([], "")),

    # A model that is reasoning cannot be told how to sample.
    ModelRule("chat", r"o1|o3-mini", "temperature", UNSUPPORTED,
              "ai-christianson/RA.Aid#70", allowed=(1,)),
    ModelRule("responses", f"{O_SERIES}|{GPT_5}", "temperature", UNSUPPORTED,
              PROFILES, allowed=(1,)),
    ModelRule("chat", f"o3|o4-mini|{GPT_5}", "temperature", ONLY_DEFAULT,
              "diffbot/code-gpt-docs#445, griptape-ai/griptape#1915",
              allowed=(1,), code="unsupported_value"),
    *(ModelRule(api, models, "temperature", message, PROFILES, (1,), when, code=code)
      for api, message, code in (("chat", ONLY_DEFAULT, "unsupported_value"),
                                 ("responses", UNSUPPORTED, "unsupported_parameter"))
      for models, when in ((OPT_IN_REASONING, lambda body: _effort(body) not in (None, "none")),
                           (DEFAULT_REASONING, lambda body: _effort(body) != "none"))),
    *(ModelRule(api, f"{O_SERIES}|{GPT_5}", "top_p", UNSUPPORTED,
                "lfnovo/open-notebook#107, " + PROFILES, allowed=(1,))
      for api in ("chat", "responses")),
    *(ModelRule("chat", f"{O_SERIES}|{GPT_5}", penalty, UNSUPPORTED,
                "nextai-translator/nextai-translator#1781, " + PROFILES, allowed=(0,))
      for penalty in ("presence_penalty", "frequency_penalty")),

    # Each generation has its own levels of effort.
    ModelRule("chat", GPT_4, "reasoning_effort", "Unrecognized request argument supplied: {param}",
              "davidmigloz/langchain_dart#712"),
    ModelRule("responses", GPT_4, "reasoning.effort", UNSUPPORTED, "BoundaryML/baml#2708"),
    *(ModelRule(api, models, param, message + _supported(efforts), source, efforts,
                code="unsupported_value")
      for api, param, message in (("chat", "reasoning_effort", NOT_THAT_VALUE),
                                  ("responses", "reasoning.effort", NOT_THAT_EFFORT))
      for models, efforts, source in (
          (GPT_5, GPT_5_EFFORTS, "rikkahub/rikkahub#856, Kilo-Org/cloud#3807"),
          (r"gpt-5\.1", GPT_5_1_EFFORTS,
           "openai/openai-agents-python#2089, nextai-translator/nextai-translator#1841"))),
    ModelRule("chat", r"gpt-5\.[45]", "reasoning_effort",
              TOOLS_OR_REASONING + " Please use /v1/responses instead.",
              "pipecat-ai/pipecat#4043, charmbracelet/crush#2913", ("none",), _has_functions),
    ModelRule("chat", r"gpt-5\.6(-sol|-terra)?", "reasoning_effort",
              TOOLS_OR_REASONING
              + " To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
              "BerriAI/litellm#34569", ("none",), _has_functions, default="medium"),

    # What only some models can read or do.
    ModelRule("chat", r"o1-mini", "messages[].role", NOT_THAT_VALUE,
              "pydantic/pydantic-ai: test_openai_o1_mini_system_role",
              refuses=lambda role: role in ("system", "developer"), code="unsupported_value"),
    ModelRule("chat", GPT_5, "messages[]",
              "Invalid '{param}'. Content blocks are expected to be either text or image_url type.",
              "pydantic/pydantic-ai: test_multimodal_tool_return_matrix",
              refuses=_has_audio, code="invalid_value"),
    ModelRule("chat", GPT_4, "web_search_options",
              "Web search options not supported with this model.",
              "pydantic/pydantic-ai: test_openai_web_search_tool_model_not_supported"),
)
# fmt: on
RULES = (*OPENAI_RULES,)
DATE = re.compile(r"-\d{4}-?\d\d-?\d\d$")


def check_model_rules(api: str, model: str, body: Json) -> None:
    """`body` is the request as it was sent, once its types have been checked."""
    for key, rule in _rules_for(api, model):
        if key not in body and rule.default is None:  # most rules end here
            continue
        path, is_each, inner = rule.param.partition("[]")
        sent = value_at(body, path)
        if sent is None and rule.default is None:
            continue
        for at, each in enumerate(sent if is_each else [rule.default if sent is None else sent]):
            value = value_at(each, inner[1:]) if inner else each
            if value not in (None, *rule.allowed) and rule.refuses(value) and rule.when(body):
                param = rule.param.replace("[]", f"[{at}]")
                message = rule.message.replace("{param}", param).replace("{model}", model)
                message = message.replace("{value}", str(value)[:60])
                raise NextwordError(message, code=rule.code, param=param, status=rule.status)


def value_at(body: Any, path: str) -> Any:
    for key in path.split("."):
        body = body.get(key) if isinstance(body, dict) else None
    return body


@lru_cache(maxsize=256)
def _rules_for(api: str, model: str) -> list[tuple[str, ModelRule]]:
    """Each with the top-level key that it is about."""
    name = DATE.sub("", model)
    rules = [rule for rule in RULES if rule.api == api and re.fullmatch(rule.models, name)]
    return [(re.split(r"\W", rule.param)[0], rule) for rule in rules]
