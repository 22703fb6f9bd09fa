"""What a provider refuses for some of its models only: the errors that a model upgrade brings.

A false refusal breaks a good test. So each rule has a source, and an unknown model gets no rule.
"""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from operator import lt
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

CLAUDE_4_5 = r"claude-(haiku|sonnet|opus)-4-5"
CLAUDE_4_6 = r"claude-(sonnet|opus)-4-6"
CLAUDE_SINCE_4_7 = r"claude-(opus-4-[78]|(opus|sonnet)-5(-5)?|haiku-5-5|(fable|mythos)-5(-[12])?)"
LITELLM = "BerriAI/litellm: model_prices_and_context_window.json"
USE_ADAPTIVE = ('"thinking.type.{value}" is not supported for this model. Use '
                '"thinking.type.adaptive" and "output_config.effort" to control thinking behavior.')
# `prefill` and `turn_without_thinking` are not fields, but facts that the route adds to the body.
ANTHROPIC_RULES = (
    ModelRule("anthropic", f"claude-opus-4-1|{CLAUDE_4_5}|claude-sonnet-4-6", "top_p",
              "`temperature` and `top_p` cannot both be specified for this model. "
              "Please use only one.",
              "BerriAI/litellm#15097, comet-ml/opik#3728, szczyglis-dev/py-gpt#184",
              when=lambda body: body.get("temperature") is not None),
    *(ModelRule("anthropic", CLAUDE_SINCE_4_7, param, "`{param}` is deprecated for this model.",
                f"pollinations/pollinations#11319, {LITELLM}", defaults)
      for param, defaults in (("temperature", (1,)), ("top_p", (0.99, 0.999, 1)), ("top_k", ()))),
    ModelRule("anthropic", f"{CLAUDE_4_6}|{CLAUDE_SINCE_4_7}", "prefill",
              "This model does not support assistant message prefill. "
              "The conversation must end with a user message.",
              f"anomalyco/opencode#13768, {LITELLM}"),
    ModelRule("anthropic", r"claude-((opus|sonnet)-5-5|(fable|mythos)-5-[12])", "tool_choice.type",
              'tool_choice: type "tool" and "any" are not supported for this model.',
              f"stdapi-ai/stdapi.ai#284, {LITELLM}", allowed=("auto", "none")),
    *(ModelRule("anthropic", models, "max_tokens",
                f"max_tokens: {{value}} > {limit}, which is the maximum allowed number of output "
                "tokens for {model}",
                f"anthropics/claude-code#24451, {LITELLM}", refuses=partial(lt, limit))
      for models, limit in ((CLAUDE_4_5, 64_000), (f"{CLAUDE_4_6}|{CLAUDE_SINCE_4_7}", 128_000))),

    ModelRule("anthropic", CLAUDE_SINCE_4_7, "thinking.type", USE_ADAPTIVE,
              "AAClause/nvda-OpenAI#126, pydantic/pydantic-ai: profiles/anthropic.py",
              refuses=lambda kind: kind == "enabled"),
    ModelRule("anthropic", r"claude-(opus-5-5|(fable|mythos)-5(-[12])?)", "thinking.type",
              USE_ADAPTIVE, f"stdapi-ai/stdapi.ai#284, {LITELLM}",
              refuses=lambda kind: kind == "disabled"),
    ModelRule("anthropic", CLAUDE_4_5, "thinking.type",
              "adaptive thinking is not supported on this model",
              "elizaOS/eliza#16175, docker/docker-agent#3381",
              refuses=lambda kind: kind == "adaptive"),
    # Anthropic's docs now say that it turns thinking off instead, so later models are left out.
    ModelRule("anthropic", r"claude-sonnet-4(-0|-5)?", "turn_without_thinking",
              "messages.{value}.content.0.type: Expected `thinking` or `redacted_thinking`, but "
              "found `tool_use`. When `thinking` is enabled, a final `assistant` message must "
              "start with a thinking block (preceeding the lastmost set of `tool_use` and "
              "`tool_result` blocks).",
              "mastra-ai/mastra#7799, anomalyco/opencode#3077"),
    ModelRule("anthropic", r"claude-haiku-4-5", "output_config.effort",
              "This model does not support the effort parameter.", "elizaOS/eliza#16175"),
    ModelRule("anthropic", CLAUDE_4_6, "output_config.effort",
              "This model does not support effort level '{value}'. "
              "Supported levels: high, low, max, medium.",
              "pydantic/pydantic-ai: test_anthropic_explicit_effort_xhigh_unsupported_model_errors",
              allowed=("high", "low", "max", "medium")),
)

GEMINI_2_5 = r"gemini-2\.5-(pro|flash|flash-lite)"
THINKING = "generation_config.thinking_config"
# The route gives the body in snake_case, and adds `prefill`, `unsigned_call` and `may_call`.
GEMINI_RULES = (
    ModelRule("gemini", r"gemini-3(\.[15-8])?-(pro|flash|flash-lite)(-preview)?", "unsigned_call",
              "Function call is missing a thought_signature in functionCall parts. This is "
              "required for tools to work correctly, and missing thought_signature may lead to "
              "degraded model performance. Additional data, function call {value}. Please refer "
              "to https://ai.google.dev/gemini-api/docs/thought-signatures for more details.",
              "nanbingxyz/5ire#405, google-gemini/gemini-cli#26682"),
    ModelRule("gemini", r"gemini-3\.(5-flash-lite|[678]-flash)", "prefill",
              "Requests ending with a model turn are not supported.",
              "LibreChat-AI/agents#323, anomalyco/opencode#47034", allowed=(False,)),
    ModelRule("gemini", r"gemini-(2\.5-pro|3\.1-pro-preview)", f"{THINKING}.thinking_budget",
              "Budget 0 is invalid. This model only works in thinking mode.",
              "vercel/ai#8027", refuses=lambda budget: budget == 0),
    ModelRule("gemini", GEMINI_2_5, f"{THINKING}.thinking_level",
              "Thinking level is not supported for this model.",
              "RooCodeInc/Roo-Code#10700", allowed=("THINKING_LEVEL_UNSPECIFIED",)),
    ModelRule("gemini", r"gemini-3\.(1-pro-preview|[78]-flash)", f"{THINKING}.thinking_level",
              "Thinking level MINIMAL is not supported for this model. "
              "Please retry with other thinking level.",
              "bolna-ai/bolna#956", refuses=lambda level: str(level).upper() == "MINIMAL"),
    ModelRule("gemini", GEMINI_2_5, "generation_config.response_mime_type",
              "Function calling with a response mime type: '{value}' is unsupported",
              "symfony/ai#1777", allowed=("text/plain",), when=lambda body: body["may_call"]),
)
# fmt: on
RULES = (*OPENAI_RULES, *ANTHROPIC_RULES, *GEMINI_RULES)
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
