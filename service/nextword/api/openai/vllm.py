"""The fields that vLLM adds to chat and completions."""

from functools import partial
from typing import Any

from nextword.api.http.context import RequestContext
from nextword.api.http.logprobs import LOG_ZERO, MAX_ALTERNATIVES
from nextword.api.http.schemas import OBJECT, STRINGS
from nextword.api.http.validation import expect, field
from nextword.api.openai.errors import unsupported
from nextword.api.openai.request import CommonFields
from nextword.api.openai.tools import PLAIN_TEXT, OutputFormat
from nextword.engine.generation import Generation
from nextword.engine.prompt_logprobs import Entries, prompt_logprobs
from nextword.engine.request import ANY_OBJECT
from nextword.errors import NextwordError
from nextword.fields import integer, parsed
from nextword.json_schema import PlainEnum
from nextword.json_text import parse_json

FORMAT_FIELDS = ("response_format", "structured_outputs", "guided_json", "guided_choice")
ONE_KIND = (
    "You can only use one kind of constraints for structured outputs ('json', 'regex' or 'choice')."
)


def parse_schema(param: str, value: Any) -> OutputFormat:
    """vLLM takes a schema as an object, or as its text."""
    schema = parse_json(value) if isinstance(value, str) else value
    return OutputFormat("json_schema", expect(schema, dict, param), param, param=param)


def parse_choice(param: str, value: Any) -> OutputFormat:
    choices = [expect(each, str, param) for each in expect(value, list, param)]
    if not choices or "" in choices:
        raise NextwordError(f"{param} needs at least one choice, and none empty.", param=param)
    return OutputFormat("json_schema", PlainEnum(enum=choices), param, param=param)


def parse_structured_outputs(value: Any) -> OutputFormat:
    path = "structured_outputs"
    given = {key: each for key, each in expect(value, dict, path).items() if each is not None}
    for key in ("regex", "grammar", "structural_tag"):
        if key in given:
            raise unsupported(f"{path}.{key}", "Use 'json' or 'choice'.")
    if "json" in given and "choice" in given:
        raise NextwordError(ONE_KIND, param=path)
    if "choice" in given:
        return parse_choice(f"{path}.choice", given["choice"])
    if "json" in given or field(given, "json_object", bool, path, required=False):
        return parse_schema(f"{path}.json", given.get("json", ANY_OBJECT))
    return PLAIN_TEXT


class VllmFields(CommonFields):
    n = integer("How many choices; choice i uses the seed plus i.", 1, load_default=1)
    structured_outputs = parsed(
        "`json`, `json_object` or `choice`.", parse_structured_outputs, [OBJECT]
    )
    guided_json = parsed(
        "A JSON Schema.", partial(parse_schema, "guided_json"), [OBJECT, {"type": "string"}]
    )
    guided_choice = parsed(
        "The reply is one of these.", partial(parse_choice, "guided_choice"), [STRINGS]
    )
    prompt_logprobs = integer("Score the prompt, with this many alternatives.", 0, MAX_ALTERNATIVES)


def output_format(context: RequestContext) -> OutputFormat:
    """From whichever field asks for one."""
    given: list[OutputFormat] = [
        context.body[name] for name in FORMAT_FIELDS if name in context.body
    ]
    wanted, *others = [each for each in given if each.schema is not None] or [PLAIN_TEXT]
    if others:
        raise NextwordError(ONE_KIND, param=others[0].param)
    return wanted


def scored_prompts(context: RequestContext, generation: Generation) -> list[Entries]:
    """Empty unless they were asked for."""
    top, is_stream = context.body.get("prompt_logprobs"), context.body["stream"]
    return [] if top is None or is_stream else prompt_logprobs(generation, top, LOG_ZERO)
