"""Reading a request's prompts or messages into token ids, within the limits."""

from collections.abc import Iterable

from nextword.background import compute
from nextword.engine.chat import read_messages, tool_tokens
from nextword.engine.limits import Limits, check
from nextword.engine.request import Request
from nextword.errors import NextwordError
from nextword.loop.generate import tokenize
from nextword.loop.model import Model
from nextword.loop.tokenizer import Encoding


def limits_for(model: Model, limits: Limits) -> Limits:
    """The server's limits, or the model's own where that is lower."""
    if model.max_model_len is None or model.max_model_len > limits.prompt_tokens:
        return limits
    return limits._replace(prompt_tokens=model.max_model_len)


def read_prompts(request: Request, limits: Limits) -> tuple[list[Encoding], int]:
    """The request's prompts, and how many tokens they count for."""
    if request.choices > limits.choices:
        check(len(request.prompts), limits.choices, "prompt", "prompts in one batch")
        check(request.choices, limits.choices, "n", "choices in one request")
    if request.params.logit_bias:
        check_ids(request.params.logit_bias, request.model, "logit_bias")
    if request.messages is None:
        size = sum(map(len, request.prompts))
    else:
        size = sum([len(message.text) + 8 for message in request.messages])
    if size > limits.body_bytes:  # a provider's body may be larger, but only for images
        message = f"The prompt is too long: it has over {limits.body_bytes} characters."
        raise NextwordError(message, code="context_length_exceeded", param=request.prompt_field)
    prompts, count = compute(lambda: _read(request, limits), size)
    if request.cache_salt:
        prompts = [each._replace(cache_salt=request.cache_salt) for each in prompts]
    return prompts, count


def count_tokens(request: Request, limits: Limits) -> int:
    """A conversation's input tokens, even if it is too long for the model."""
    count = len(read_messages(request, limits.prompt_tokens)[1])
    count += tool_tokens(request, limits.prompt_tokens)
    if count > limits.prompt_tokens:  # a provider would count it, so do not use its words
        message = f"nextword counts up to {limits.prompt_tokens} tokens, and this has more."
        advice = "Start the server with a larger --max-prompt-tokens."
        raise NextwordError(
            f"{message} {advice}", code="limit_exceeded", param=request.prompt_field
        )
    return count


def _read(request: Request, limits: Limits) -> tuple[list[Encoding], int]:
    each_prompt = limits_for(request.model, limits)
    if request.messages is not None:
        prompt, tokens = read_messages(request, each_prompt.prompt_tokens)
        count = len(tokens) + tool_tokens(request, each_prompt.prompt_tokens)
        each_prompt.check_prompt(count, request.prompt_field)
        return [prompt], count
    prompts, count = [], 0
    for given in request.prompts:
        room = min(each_prompt.prompt_tokens, limits.prompt_tokens - count)
        prompts.append(prompt := encode(request.model, given, room, "prompt"))
        count += len(prompt.tokens)
        if len(prompt.tokens) > room:
            limits.check_prompt(count, "prompt")
            each_prompt.check_prompt(len(prompt.tokens), "prompt")
    return prompts, count


def encode(model: Model, given: str | list[int], limit: int, field: str) -> Encoding:
    """A prompt that comes as text or as ids."""
    if isinstance(given, str):
        return tokenize(model, given, limit)
    check_ids(given, model, field)
    return model.tokenizer.from_ids(given[: limit + 1])


def check_ids(ids: Iterable[int], model: Model, field: str) -> None:
    last = len(model.tokenizer.tokens) - 1
    if not 0 <= min(ids, default=0) <= max(ids, default=0) <= last:
        message = (
            f"{field} has a token id outside this model's 0 to {last}. /tokenize gives its ids."
        )
        raise NextwordError(message, param=field)
