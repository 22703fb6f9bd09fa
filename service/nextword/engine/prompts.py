"""Reading a request's prompts or messages into token ids, within the limits."""

from collections.abc import Iterable

from nextword.background import compute
from nextword.engine.chat import read_messages
from nextword.engine.limits import Limits
from nextword.engine.request import Request
from nextword.errors import NextwordError
from nextword.loop.model import Encoding, Model


def limits_for(model: Model, limits: Limits) -> Limits:
    """The server's limits, or the model's own where that is lower."""
    if model.max_model_len is None or model.max_model_len > limits.prompt_tokens:
        return limits
    return limits._replace(prompt_tokens=model.max_model_len)


def read_prompts(request: Request, limits: Limits) -> tuple[list[Encoding], int]:
    """The request's prompts, and how many tokens they count for."""
    each_prompt = limits_for(request.model, limits)
    if request.messages is not None:
        size = sum([len(message.text) + 8 for message in request.messages])
        _check_size(size, limits, request.prompt_field)
        prompt, tokens = compute(lambda: read_messages(request, each_prompt.prompt_tokens), size)
        each_prompt.check_prompt(len(tokens), request.field("messages"))
        return [prompt], len(tokens)

    def read() -> tuple[list[Encoding], int]:
        prompts, count = [], 0
        for given in request.prompts:
            room = min(each_prompt.prompt_tokens, limits.prompt_tokens - count)
            prompts.append(encode(request.model, given, room, "prompt"))
            count += len(prompts[-1].tokens)
            limits.check_prompt(count, "prompt")
            each_prompt.check_prompt(len(prompts[-1].tokens), "prompt")
        return prompts, count

    size = sum(map(len, request.prompts))
    _check_size(size, limits, "prompt")
    return compute(read, size)


def _check_size(characters: int, limits: Limits, field: str) -> None:
    """A provider's body may be large for the sake of images. Its text has the usual limit."""
    if characters > limits.body_bytes:
        message = f"The prompt is too long: it has over {limits.body_bytes} characters."
        raise NextwordError(message, code="context_length_exceeded", param=field)


def encode(model: Model, given: str | list[int], limit: int, field: str) -> Encoding:
    """A prompt that comes as text or as ids."""
    if isinstance(given, str):
        return model.tokenizer.encode(given, limit)
    check_ids(given, model, field)
    return model.tokenizer.from_ids(given[: limit + 1])


def check_ids(ids: Iterable[int], model: Model, field: str) -> None:
    last = len(model.tokenizer.tokens) - 1
    if not 0 <= min(ids, default=0) <= max(ids, default=0) <= last:
        message = (
            f"{field} has a token id outside this model's 0 to {last}. /tokenize gives its ids."
        )
        raise NextwordError(message, param=field)
