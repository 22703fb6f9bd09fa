"""What can be asked of the engine. Every protocol parses its own body into a `Request`."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from nextword.loop.model import Model
from nextword.loop.sampling import SamplingParams

NO_CAP = sys.maxsize  # as `max_tokens`, for a request that gives none
TOOL_CALL = "tool_call"  # the role of a call that the assistant made earlier
# The schema for a request that wants JSON and does not say what kind.
ANY_OBJECT = {
    "type": "object",
    "properties": {"answer": {"type": "string"}},
    "required": ["answer"],
}


class Message(NamedTuple):
    """A turn's text, one of its tool calls, or a tool's result. A turn may take several."""

    role: str  # system, developer, user, assistant, TOOL_CALL or tool
    text: str  # of a call, its arguments
    name: str = ""  # of a call, its tool
    call_id: str = ""  # pairs a call with its result


class Tool(NamedTuple):
    name: str
    parameters: dict[str, Any]
    description: str = ""

    @classmethod
    def of(cls, name: str, parameters: dict[str, Any] | None, description: str = "") -> "Tool":
        """Arguments are an object, whether or not the schema says so."""
        return cls(name, {"type": "object"} | (parameters or {"properties": {}}), description)


class ToolChoice(NamedTuple):
    mode: str = "auto"  # or none, or required
    names: list[str] | None = None  # None allows every tool


AUTO = ToolChoice()


class Request(NamedTuple):
    """Either `prompts` are continued, or `messages` are answered."""

    model: Model
    params: SamplingParams
    prompts: Sequence[str] | Sequence[list[int]] = ()
    messages: Sequence[Message] | None = None
    continue_final_message: bool = False  # the assistant's turn has been begun for it
    n: int = 1  # choices for each prompt; choice i uses the seed plus i
    tools: Sequence[Tool] = ()
    tool_choice: ToolChoice = AUTO
    schema: object = None  # the JSON Schema that an answer must fit
    may_reason: bool = True  # if not, a script's reasoning is left out
    logprobs: int | None = None  # how many alternatives to give with each token's own
    echo: bool = False
    cache_salt: str = ""
    trace_cost: int = 0  # how many alternatives a traced token counts as; 0 asks for no trace
    field_names: Mapping[str, str] = {}  # the caller's own words for these fields, for errors

    @property
    def choices(self) -> int:
        return self.n * (len(self.prompts) or 1)

    @property
    def alternatives(self) -> int:
        """How many are listed for each token."""
        return self.trace_cost or (0 if self.logprobs is None else self.logprobs + 1)

    @property
    def prompt_field(self) -> str:
        return "prompt" if self.messages is None else self.field("messages")

    def field(self, name: str) -> str:
        return self.field_names.get(name, name)


class Part(NamedTuple):
    """A reply is a list of parts, most often one of text."""

    kind: Literal["text", "reasoning", "refusal", "tool_call"] = "text"
    name: str = ""  # of the tool; the part's text is then the arguments
    call_id: str = ""  # hexadecimal digits, for a protocol to put its own prefix on


TEXT = Part()


class Script(NamedTuple):
    """What to say in the model's place. Whatever it leaves open is up to the model."""

    parts: Sequence[tuple[Part, str]] = ()
    tokens: int | None = None  # the model's own text, exactly this long, after any parts
    finish_reason: str | None = None  # unless the token limit comes first
    usage: Mapping[str, int] = {}
    calls_tools: bool = True  # whether a `tool_choice` of auto does


UNSCRIPTED = Script()
