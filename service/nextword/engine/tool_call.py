"""A tool call that the model writes itself, under a grammar that allows a call and nothing else."""

import json
import re
from collections.abc import Sequence
from typing import Any

from nextword.engine.request import Part
from nextword.loop.model import Model
from nextword.loop.output import Chunk, Completion
from nextword.loop.sampling import SamplingParams
from nextword.loop.tokenizer import Encoding

OPENING = re.compile(r'\{"name": ("(?:[^"\\]|\\.)*"), "arguments": ')


class ToolCallCompletion(Completion):
    """The model writes {"name": "add", "arguments": {"a": 1}}, and the text is {"a": 1}."""

    def __init__(
        self, model: Model, prompt: Encoding, params: SamplingParams, call_id: str
    ) -> None:
        super().__init__(model, prompt, params._replace(stop=()))
        self.part = Part()  # a call that is cut short before its name is an empty text
        self._call_id = call_id
        self._held = ""

    def advance(self, count: int) -> Chunk:
        """The first chunk goes on until the model has chosen, as a stream names the tool first."""
        chunk = super().advance(count)
        while self.part.kind != "tool_call" and not self.finish_reason:
            pairs = zip(chunk[1:], super().advance(count)[1:], strict=True)
            columns: list[Any] = [[*earlier, *later] for earlier, later in pairs]
            chunk = Chunk(0, *columns)
        return chunk

    def _detokenize(self, start: int, ids: Sequence[int]) -> tuple[list[str], list[str]]:
        tokens, pieces = super()._detokenize(start, ids)
        return tokens, [self._arguments_in(piece) for piece in pieces]

    def _arguments_in(self, piece: str) -> str:
        text = self._held = self._held + piece
        if self.part.kind != "tool_call":
            if not (opening := OPENING.match(text)):
                return ""
            self.part = Part("tool_call", json.loads(opening[1]), self._call_id)
            text = text[opening.end() :]
        self._held = "}" if text.endswith("}") else ""  # it may be the one that closes the call
        return text.removesuffix("}")
