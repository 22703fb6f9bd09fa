"""The bounds on a request, and the errors past them."""

from typing import NamedTuple

from nextword.engine.request import Request
from nextword.errors import NextwordError


class ContextLengthError(NextwordError):
    """It keeps its figures, so that each provider can put it in its own words."""

    def __init__(self, count: int, limit: int, param: str) -> None:
        # LangChain and LiteLLM look for the words "prompt is too long".
        what = "text" if param == "text" else "prompt"
        message = f"The {what} is too long: at least {count} tokens, over {limit}."
        super().__init__(message, code="context_length_exceeded", param=param)
        self.count, self.limit = count, limit


class Limits(NamedTuple):
    body_bytes: int = 2 * 2**20
    provider_body_bytes: int = 32 * 2**20  # their messages may hold images
    prompt_tokens: int = 131_072
    tokens: int = 32_768  # in one reply
    choices: int = 128  # n, times the prompts of a batch
    total_tokens: int = 131_072  # generated or echoed, over all choices
    alternatives: int = 262_144  # entries of traces and top log-probabilities, over all tokens
    texts: int = 10_000  # in one /score
    running: int = 32  # requests that a worker runs at once on a model that needs threads
    waiting: int = 64  # and those that may wait for it
    kv_cache_bytes: int = 2**30  # of the running ones together

    @property
    def copied_characters(self) -> int:
        """Of echoed or scripted text over all choices, as one token of it can be any length."""
        return 2 * self.body_bytes

    def check_prompt(self, count: int, param: str) -> None:
        if count > self.prompt_tokens:
            raise ContextLengthError(count, self.prompt_tokens, param)

    def max_reply_tokens(self, request: Request) -> int:
        """The most that each of a request's choices may have."""
        total = min(self.total_tokens, self.alternatives // (request.alternatives or 1))
        return min(self.tokens, total // request.choices)

    def check_reply(self, tokens: int, request: Request, field: str) -> None:
        """For a request whose choices are sure to have this many tokens each."""
        check(tokens, self.tokens, request.field(field), "tokens in one reply")
        self.check_totals(tokens * request.choices, request.alternatives, request.field(field))

    def check_totals(self, tokens: int, alternatives: int, param: str) -> None:
        check(tokens, self.total_tokens, param, "tokens over all choices")
        check(tokens * alternatives, self.alternatives, param, "listed alternatives in all")


NO_LIMITS = Limits(*[2**62] * len(Limits._fields))  # for the command line


def check(asked: int, limit: int, param: str, what: str) -> None:
    if asked > limit:
        message = f"This asks for {asked} {what}, and {limit} is the most. Lower {param}."
        raise NextwordError(message, code="limit_exceeded", param=param)
