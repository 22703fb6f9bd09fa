"""From a conversation to one prompt, by the Jinja template that comes with the model.

To the model, a chat is a text to continue. SmolLM2's template ends like this:

    <|im_start|>user
    What is the capital of France?<|im_end|>
    <|im_start|>assistant
"""

import json
import secrets
from datetime import datetime
from pathlib import Path
from typing import Any, NoReturn

import jinja2.meta
from jinja2.sandbox import ImmutableSandboxedEnvironment

from nextword.errors import NextwordError
from nextword.json_text import Json
from nextword.loop.model import ChatTemplate
from nextword.loop.tokenizer import Encoding
from nextword.models.transformer.checkpoint import invalid_model, reading
from nextword.models.transformer.tokenizer import MAX_CHARACTERS, SubwordTokenizer

TOOLS_PROMPT = (
    "You can call these functions:\n{}\n"
    'To call one, reply with {{"name": its name, "arguments": its arguments}}.'
)
RESULT_PROMPT = "The result is: {}\nUse it to answer my question."


class JinjaChatTemplate:
    def __init__(self, source: str, tokenizer: SubwordTokenizer) -> None:
        # A template is a stranger's program, so it runs in the sandbox. The rest is what templates
        # expect, because transformers offers it.
        sandbox = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        sandbox.filters["tojson"] = _to_json
        sandbox.globals["raise_exception"] = _raise_exception
        sandbox.globals["strftime_now"] = lambda form: datetime.now().strftime(form)
        sandbox.globals |= {name: text for name, text in tokenizer.special_tokens.items() if text}
        try:
            self._template = sandbox.from_string(source)
        except jinja2.TemplateError as error:
            raise invalid_model(f"The chat template cannot be read: {error}") from None
        self._knows_tools = "tools" in jinja2.meta.find_undeclared_variables(sandbox.parse(source))
        self._tokenizer = tokenizer

    def apply(
        self, messages: list[Json], tools: list[Json], continue_final_message: bool, limit: int
    ) -> Encoding:
        try:
            text = self._render(messages, tools, continue_final_message)
        except Exception as error:  # a template can fail in any way that Python can
            message = f"The model's chat template refused these messages: {error}"
            raise NextwordError(message, param="messages") from None
        special = self._tokenizer.special
        marked = special.unescape(special.mark(text))
        return self._tokenizer.encode_marked(special.unescape(text), marked, limit)

    def _render(self, messages: list[Json], tools: list[Json], is_open: bool) -> str:
        if not self._knows_tools:
            messages, tools = _tools_as_text(messages, tools), []
        messages, tools = self._escape(messages), self._escape(tools)
        end = secrets.token_hex(8)  # shows where to cut, to leave the last message open
        if is_open:
            messages[-1]["content"] += end
        given = {"messages": messages, "tools": tools or None, "add_generation_prompt": not is_open}
        return self._template.render(given).partition(end)[0]

    def _escape(self, value: Any) -> Any:
        """A copy in which a typed special token, wherever it stands, will be read as text."""
        match value:
            case str():  # past this length it is refused anyway
                return self._tokenizer.special.escape(value[: MAX_CHARACTERS + 1])
            case list():
                return [self._escape(each) for each in value]
            case dict():
                return {self._escape(key): self._escape(each) for key, each in value.items()}
        return value


class NoChatTemplate:
    """A base model has none, as it was never trained on conversations."""

    def apply(
        self, messages: list[Json], tools: list[Json], continue_final_message: bool, limit: int
    ) -> NoReturn:
        message = "This model has no chat template, so it cannot read messages. Send a prompt."
        raise NextwordError(message, param="messages")


def read_chat_template(folder: Path, settings: Json, tokenizer: SubwordTokenizer) -> ChatTemplate:
    source = settings.get("chat_template")
    if (path := folder / "chat_template.jinja").exists():
        with reading(path):
            source = path.read_text("utf-8")
    for named in source if isinstance(source, list) else ():
        if isinstance(named, dict) and named.get("name") == "default":
            source = named.get("template")
    return JinjaChatTemplate(source, tokenizer) if isinstance(source, str) else NoChatTemplate()


def _tools_as_text(messages: list[Json], tools: list[Json]) -> list[Json]:
    """For a template that has no place for tools: they, their calls and results become text."""
    plain = []
    for message in messages:
        role, lines = message["role"], [message.get("content") or ""]
        if role == "tool":
            role, lines = "user", [RESULT_PROMPT.format(lines[0])]
        # Shown an earlier call as JSON, a small model copies it where it should answer.
        for call in (each["function"] for each in message.get("tool_calls", ())):
            arguments = ", ".join(f"{k}={_to_json(v)}" for k, v in call["arguments"].items())
            lines.append(f"Let me call {call['name']}({arguments}).")
        plain.append({"role": role, "content": "\n".join(filter(None, lines))})
    if tools:
        offer = TOOLS_PROMPT.format("\n".join(_to_json(tool["function"]) for tool in tools))
        if plain[0]["role"] == "system":
            offer = f"{plain.pop(0)['content']}\n\n{offer}"
        plain.insert(0, {"role": "system", "content": offer})
    return plain


def _to_json(value: object, ensure_ascii: bool = False, **options: Any) -> str:
    """Jinja's own `tojson` escapes HTML, which a model would not expect."""
    return json.dumps(value, ensure_ascii=ensure_ascii, **options)


def _raise_exception(message: str) -> NoReturn:
    raise jinja2.TemplateError(message)
