"""From a conversation to one prompt, by the Jinja template that comes with the model.

To the model, a chat is a text to continue. SmolLM2's template ends like this:

    <|im_start|>user
    What is the capital of France?<|im_end|>
    <|im_start|>assistant
"""

import json
import re
import secrets
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import takewhile
from pathlib import Path
from typing import Any, NoReturn

import jinja2.ext
import jinja2.meta
import jinja2.parser
from jinja2.sandbox import ImmutableSandboxedEnvironment

from nextword.background import check_cancelled
from nextword.errors import HangUpError, NextwordError
from nextword.json_text import Json
from nextword.loop.tokenizer import Encoding
from nextword.models.transformer.checkpoint import invalid_model, reading
from nextword.models.transformer.tokenizer import MAX_CHARACTERS, SubwordTokenizer

TEMPLATE_FILES = {
    "default": "chat_template.jinja",
    "tool_use": "additional_chat_templates/tool_use.jinja",
}
# For a template that has no place for tools. A call's format is the text before the tool's name,
# the text between that and the arguments, and the text after them.
CALL_FORMAT = ('{"name": "', '", "arguments": ', "}")
TOOLS_PROMPT = (
    "You can call these functions:\n{}\n"
    'To call one, reply with {{"name": its name, "arguments": its arguments}}. '
    "If none of them fits, answer in plain text."
)
RESULT_PROMPT = "The result is: {}\nTell me what that means, in a sentence."
TEXT_EXAMPLES = [
    ("What is the largest ocean?", "The Pacific is the largest ocean."),
    ("Hi there.", "Hello! How can I help?"),
    ("Write a line about a horse.", "The horse runs over the hill."),
    ("Why do leaves fall?", "Trees drop them to save water in winter."),
]
MAX_EXAMPLES = 4  # of calls
MAX_DEPTH = 100  # of the JSON in tools and calls, which a template may indent


class JinjaChatTemplate:
    def __init__(self, default: str, tool_use: str, tokenizer: SubwordTokenizer) -> None:
        # A template is a stranger's program, so it runs in the sandbox. The rest is what templates
        # expect, because transformers offers it.
        sandbox = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=[jinja2.ext.loopcontrols, _Generation]
        )
        sandbox.filters["tojson"] = _to_json
        sandbox.globals["raise_exception"] = _raise_exception
        sandbox.globals["strftime_now"] = lambda form: datetime.now().strftime(form)
        sandbox.globals |= tokenizer.named_tokens
        try:
            self._default, self._tool_use = map(sandbox.from_string, (default, tool_use))
        except jinja2.TemplateError as error:
            raise invalid_model(f"The chat template cannot be read: {error}") from None
        variables = jinja2.meta.find_undeclared_variables(sandbox.parse(tool_use))
        self._knows_tools = "tools" in variables or tool_use != default
        self._tokenizer = tokenizer
        self.call_format = CALL_FORMAT
        with suppress(Exception):  # it may fail on a call, or not write one as JSON
            self.call_format = self._find_call_format()

    def apply(
        self, messages: list[Json], tools: list[Json], continue_final_message: bool, limit: int
    ) -> Encoding:
        try:
            text = self._render(messages, tools, continue_final_message)
        except (NextwordError, HangUpError):
            raise
        except Exception as error:  # a template can fail in any way that Python can
            message = f"The model's chat template refused these messages: {error}"
            raise NextwordError(message, param="messages") from None
        special = self._tokenizer.special
        marked = special.unescape(special.mark(text))
        return self._tokenizer.encode_marked(special.unescape(text), marked, limit)

    def _render(self, messages: list[Json], tools: list[Json], is_open: bool) -> str:
        if len(_to_json([messages, tools])) > 2 * MAX_CHARACTERS:  # JSON's escapes add some
            message = f"The messages and tools have over {MAX_CHARACTERS:,} characters."
            raise NextwordError(message, code="context_length_exceeded", param="messages")
        if not self._knows_tools:
            messages, tools = _tools_as_text(messages, tools), []
        messages, tools = self._escape(messages), self._escape(tools)
        end = secrets.token_hex(8)  # shows where to cut, to leave the last message open
        if is_open:
            messages[-1]["content"] += end
        given = {"messages": messages, "tools": tools or None, "documents": None}
        # A call must open the reply, so a model such as Qwen3 is told not to think first.
        options = {"enable_thinking": False} if tools else {}
        template, pieces = self._tool_use if tools else self._default, []
        for piece in template.generate(given, add_generation_prompt=not is_open, **options):
            check_cancelled()
            pieces.append(piece)
        return "".join(pieces).partition(end)[0]

    def _escape(self, value: Any, depth: int = 0) -> Any:
        """A copy in which any special token that the caller typed will be read as text."""
        if depth > MAX_DEPTH:
            raise ValueError(f"their JSON is nested more than {MAX_DEPTH} levels deep.")
        match value:
            case str():
                return self._tokenizer.special.escape(value)
            case list():
                return [self._escape(each, depth + 1) for each in value]
            case dict():
                return {self._escape(k): self._escape(v, depth + 1) for k, v in value.items()}
        return value

    def _find_call_format(self) -> tuple[str, str, str]:
        """Have the template write a call, and see what it puts round the name and the arguments.

        For Qwen, that is: <tool_call>\\n{"name": "NAME", "arguments": {"KEY": 1}}\\n</tool_call>
        """
        parameters = {"type": "object", "properties": {}}
        tool = {"name": "NAME", "description": "", "parameters": parameters}
        function = {"name": "NAME", "arguments": {"KEY": 1}}
        call = {"id": "123456789", "type": "function", "function": function}
        turns: list[Json] = [
            {"role": "user", "content": "Hi"},
            {"role": "assistant", "content": "", "tool_calls": [call]},
        ]
        tools, tokenizer = [{"type": "function", "function": tool}], self._tokenizer
        prompt, whole = (self.apply(turns[:n], tools, False, 10_000).ids.tolist() for n in (1, 2))
        reply = whole[
            next((at for at, each in enumerate(prompt) if each != whole[at]), len(prompt)) :
        ]
        ids = takewhile(lambda each: each not in tokenizer.stop_ids, reply)
        text = b"".join(tokenizer.utf8[each] for each in ids).decode().strip()
        before, between, after = re.split(r'NAME|\{"KEY": ?1\}', text)
        if not before or text.index("NAME") > text.index("KEY"):
            raise ValueError("A call must show itself by how it begins.")
        return before, between, after


class NoChatTemplate:
    """A base model has none, as it was never trained on conversations."""

    call_format = CALL_FORMAT

    def apply(
        self, messages: list[Json], tools: list[Json], continue_final_message: bool, limit: int
    ) -> NoReturn:
        message = "This model has no chat template, so it cannot read messages. Send a prompt."
        raise NextwordError(message, param="messages")


class _Generation(jinja2.ext.Extension):
    """{% generation %} marks the assistant's words for training. Here it only writes them."""

    tags = {"generation"}  # noqa: RUF012

    def parse(self, parser: jinja2.parser.Parser) -> jinja2.nodes.Node:
        line = next(parser.stream).lineno
        body = parser.parse_statements(("name:endgeneration",), drop_needle=True)
        return jinja2.nodes.Scope(body, lineno=line)


def read_chat_template(
    folder: Path, settings: Json, tokenizer: SubwordTokenizer
) -> JinjaChatTemplate | NoChatTemplate:
    """As in transformers, templates in files win over those in tokenizer_config.json."""
    sources: Json = {}
    for name, file in TEMPLATE_FILES.items():
        if (path := folder / file).exists():
            with reading(path):
                sources[name] = path.read_text("utf-8")
    match None if sources else settings.get("chat_template"):
        case str(source):
            sources = {"default": source}
        case dict(named):
            sources = named
        case list(listed):
            sources = {str(e.get("name")): e.get("template") for e in listed if isinstance(e, dict)}
    if not sources:
        return NoChatTemplate()
    default = sources.get("default", "{{ raise_exception('it has no default template') }}")
    tool_use = sources.get("tool_use") or default
    if not all(isinstance(each, str) and each.strip() for each in (default, tool_use)):
        raise invalid_model(f"The chat template in {folder} is empty.")
    return JinjaChatTemplate(default, tool_use, tokenizer)


def _tools_as_text(messages: list[Json], tools: list[Json]) -> list[Json]:
    """For a template that has no place for tools: they, their calls and results become text."""
    plain, follows_result = [], messages[-1]["role"] == "tool"
    for message in messages:
        role, lines = message["role"], [message.get("content") or ""]
        if role == "tool":
            role, lines = "user", [RESULT_PROMPT.format(lines[0])]
        # A small model copies an earlier call. As JSON that is wanted, except after a result.
        for call in (each["function"] for each in message.get("tool_calls", ())):
            if tools and not follows_result:
                lines.append(_to_json(call))
            else:
                arguments = ", ".join(f"{k}={_to_json(v)}" for k, v in call["arguments"].items())
                lines.append(f"Let me call {call['name']}({arguments}).")
        plain.append({"role": role, "content": "\n".join(filter(None, lines))})
    if tools:
        offer = TOOLS_PROMPT.format("\n".join(_to_json(tool["function"]) for tool in tools))
        if plain[0]["role"] == "system":
            offer = f"{plain.pop(0)['content']}\n\n{offer}"
        # After a result, the examples would make a small model repeat its call.
        examples = () if follows_result else _examples(tools)
        plain[:0] = [{"role": "system", "content": offer}, *examples]
    return plain


def _examples(tools: list[Json]) -> Iterator[Json]:
    """Few-shot turns, without which a small model never calls a tool.

    It leans towards whatever came last, so several answers balance the calls. The calls have no
    arguments, as it would copy them.
    """
    calls = [
        (tool.get("description") or tool["name"], _to_json({"name": tool["name"], "arguments": {}}))
        for tool in (each["function"] for each in tools[:MAX_EXAMPLES])
    ]
    for question, answer in TEXT_EXAMPLES + calls:
        yield {"role": "user", "content": question}
        yield {"role": "assistant", "content": answer}


def _to_json(value: object, ensure_ascii: bool = False, **options: Any) -> str:
    """Jinja's own `tojson` escapes HTML, which a model would not expect."""
    return json.dumps(value, ensure_ascii=ensure_ascii, **options)


def _raise_exception(message: str) -> NoReturn:
    raise jinja2.TemplateError(message)
