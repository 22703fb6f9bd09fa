"""Each kind of part as an item of a Responses `output`, with the events that stream it."""

from abc import ABC, abstractmethod
from typing import ClassVar

import orjson

from nextword.engine.request import Part
from nextword.json_text import Json

ItemEvent = tuple[str, Json]  # a name without its "response.", and the event's own fields


class Item(ABC):
    """A stream opens an item, adds to its text with `delta_event`s, and closes it."""

    type: ClassVar[str]
    delta_event: ClassVar[str]
    place: ClassVar[Json] = {}  # where in the item its text is

    def __init__(self, item_id: str, part: Part, extras: Json) -> None:
        self.id, self.part, self.extras = item_id, part, extras
        self.texts: list[str] = []
        self.logprobs: list[orjson.Fragment] = []

    def as_json(self, status: str) -> Json:
        text = None if status == "in_progress" else "".join(self.texts)
        return {
            "id": self.id,
            "type": self.type,
            "status": status,
            **self.fields(text),
            **self.extras,
        }

    @abstractmethod
    def fields(self, text: str | None) -> Json:
        """There is no text yet as the item opens."""

    def opening_events(self) -> list[ItemEvent]:
        return []

    @abstractmethod
    def closing_events(self, text: str) -> list[ItemEvent]: ...


class Text(Item):
    type = "message"
    delta_event = "output_text.delta"
    place: ClassVar[Json] = {"content_index": 0}

    def fields(self, text: str | None) -> Json:
        return {"role": "assistant", "content": [] if text is None else [self.content(text)]}

    def content(self, text: str) -> Json:
        return {"type": "output_text", "text": text, "annotations": [], "logprobs": self.logprobs}

    def opening_events(self) -> list[ItemEvent]:
        return [("content_part.added", {"part": self.content("")})]

    def closing_events(self, text: str) -> list[ItemEvent]:
        return [self.done_event(text), ("content_part.done", {"part": self.content(text)})]

    def done_event(self, text: str) -> ItemEvent:
        return "output_text.done", {"text": text, "logprobs": self.logprobs}


class Refusal(Text):
    delta_event = "refusal.delta"

    def content(self, text: str) -> Json:
        return {"type": "refusal", "refusal": text}

    def done_event(self, text: str) -> ItemEvent:
        return "refusal.done", {"refusal": text}


class Reasoning(Item):
    """OpenAI shows reasoning as a summary, so that is where clients look for it."""

    type = "reasoning"
    delta_event = "reasoning_summary_text.delta"
    place: ClassVar[Json] = {"summary_index": 0}

    def fields(self, text: str | None) -> Json:
        return {"summary": [] if text is None else [self.summary(text)]}

    def summary(self, text: str) -> Json:
        return {"type": "summary_text", "text": text}

    def opening_events(self) -> list[ItemEvent]:
        return [("reasoning_summary_part.added", {"part": self.summary("")})]

    def closing_events(self, text: str) -> list[ItemEvent]:
        return [
            ("reasoning_summary_text.done", {"text": text}),
            ("reasoning_summary_part.done", {"part": self.summary(text)}),
        ]


class FunctionCall(Item):
    type = "function_call"
    delta_event = "function_call_arguments.delta"
    text_key = "arguments"

    def fields(self, text: str | None) -> Json:
        call_id = f"call_{self.part.call_id}"
        return {"call_id": call_id, "name": self.part.name, self.text_key: text or ""}

    def closing_events(self, text: str) -> list[ItemEvent]:
        return [("function_call_arguments.done", {"name": self.part.name, "arguments": text})]


class CustomCall(FunctionCall):
    type = "custom_tool_call"
    delta_event = "custom_tool_call_input.delta"
    text_key = "input"

    def closing_events(self, text: str) -> list[ItemEvent]:
        return [("custom_tool_call_input.done", {"input": text})]


# By the kind of part or, for a call, the kind of tool.
ITEMS: dict[str, type[Item]] = {
    "text": Text,
    "refusal": Refusal,
    "reasoning": Reasoning,
    "function": FunctionCall,
    "custom": CustomCall,
}
