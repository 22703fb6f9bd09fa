"""What /v1/completions and /v1/chat/completions replies share: the envelope, and the stream."""

import time
from abc import abstractmethod
from collections.abc import Iterator
from typing import Annotated, ClassVar, TypedDict

from nextword.api.http.context import RequestContext
from nextword.api.http.replies import PLACEHOLDER, EventTemplate, event, event_template, new_id
from nextword.api.http.schemas import UsageReply
from nextword.api.http.serving import Formatter
from nextword.api.openai.vllm import scored_prompts
from nextword.engine.events import Delta, Finish, Output, Usage
from nextword.engine.generation import Generation
from nextword.json_text import Json

DONE = b"data: [DONE]\n\n"


class Envelope(TypedDict):
    id: str
    object: str
    created: int
    model: str
    seed: Annotated[int, "Send it again to get the same choices."]
    usage: UsageReply


class ChoicesFormatter(Formatter):
    """A subclass says what one choice looks like: whole, in a chunk, and as it finishes."""

    id_prefix: ClassVar[str]
    object_names: ClassVar[tuple[str, str]]  # of a whole reply, and of a chunk
    # Avoided where it can be, as a load tester would time an empty chunk as the first token.
    opens_with_empty_chunk = False

    def __init__(self, context: RequestContext, generation: Generation) -> None:
        super().__init__(context, generation)
        self.has_logprobs = generation.request.logprobs is not None
        self.scored = scored_prompts(context, generation)
        options = context.body.get("stream_options", {})
        self._ends_with_usage = options.get("include_usage", False)
        self._always_has_usage = options.get("continuous_usage_stats", False)
        self._streamed = 0
        self._templates: dict[int, EventTemplate] = {}
        self.envelope: Json = {
            "id": self.id_prefix + new_id(),
            "object": self.object_names[context.body["stream"]],
            "created": int(time.time()),
            "model": context.requested_name,
        }

    @abstractmethod
    def full_choice(self, index: int, output: Output) -> Json: ...

    @abstractmethod
    def chunk_choice(self, delta: Delta, text: object, logprobs: Json | None) -> Json: ...

    @abstractmethod
    def token_logprobs(self, delta: Delta) -> list[Json]:
        """The `logprobs` of each token's chunk."""

    @abstractmethod
    def open_part(self, delta: Delta, choice: Json) -> None:
        """Add what the first chunk of a part alone carries."""

    @abstractmethod
    def finishing_choice(self, index: int, output: Output) -> Json: ...

    def full_response(self, finish: Finish) -> Json:
        choices = [self.full_choice(*each) for each in enumerate(finish.outputs)]
        seed, usage = self.generation.request.params.seed, _usage(finish.usage)
        return {**self.envelope, "choices": choices, "usage": usage, "seed": seed}

    def events(self, delta: Delta) -> bytes:
        texts, opens = delta.chunk.texts or [""], delta.chunk.start == 0
        logprobs = self.token_logprobs(delta) if delta.logprobs else None
        events = []
        if opens and self.opens_with_empty_chunk:
            choice = self.chunk_choice(delta, "", None)
            self.open_part(delta, choice)
            events.append(event(self._chunk([choice])))
            opens = False

        singly = len(texts) if self.has_logprobs or self._always_has_usage else int(opens)
        for at in range(singly):
            choice = self.chunk_choice(delta, texts[at], logprobs[at] if logprobs else None)
            if opens and at == 0:
                self.open_part(delta, choice)
            self._streamed += bool(delta.chunk.ids)
            events.append(event(self._chunk([choice])))

        if delta.chunk.start == 0:
            template = self._chunk([self.chunk_choice(delta, PLACEHOLDER, None)])
            self._templates[delta.choice] = event_template(template)
        events.append(self._templates[delta.choice](filter(None, texts[singly:])))
        return b"".join(events)

    def closing_events(self, finish: Finish) -> Iterator[bytes]:
        seed = self.generation.request.params.seed
        for each in enumerate(finish.outputs):
            yield event(self._chunk([self.finishing_choice(*each)]) | {"seed": seed})
        if self._ends_with_usage:
            yield event(self._chunk([]) | {"usage": _usage(finish.usage)})
        yield DONE

    def _chunk(self, choices: list[Json]) -> Json:
        chunk: Json = {**self.envelope, "choices": choices}
        if self._always_has_usage:
            chunk["usage"] = Usage(self.generation.prompt_tokens, self._streamed).totals()
        elif self._ends_with_usage:
            chunk["usage"] = None
        return chunk


def _usage(usage: Usage) -> Json:
    return {
        **usage.totals(),
        "prompt_tokens_details": {"cached_tokens": usage.cached_tokens, "audio_tokens": 0},
        "completion_tokens_details": {
            "reasoning_tokens": usage.reasoning_tokens,
            "audio_tokens": 0,
            "accepted_prediction_tokens": 0,
            "rejected_prediction_tokens": 0,
        },
    }
