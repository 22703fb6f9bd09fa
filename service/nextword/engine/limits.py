"""The bounds on a request, and the refusals past them."""

from typing import NamedTuple

from nextword.errors import NextwordError


class ContextLengthError(NextwordError):
    """Each provider has its own words for this, so the figures are kept apart from ours."""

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
    running: int = 2  # requests that a worker runs on a transformer at once
    waiting: int = 16  # and those that may wait in line for it

    @property
    def copied_characters(self) -> int:
        """Of echoed or scripted text over all choices, as one token of it can be any length."""
        return 2 * self.body_bytes

    def check_prompt(self, count: int, param: str) -> None:
        if count > self.prompt_tokens:
            raise ContextLengthError(count, self.prompt_tokens, param)

    def max_reply_tokens(self, choices: int, alternatives: int) -> int:
        """The most tokens that each choice of a request with these multipliers may have."""
        limit = min(self.total_tokens, self.alternatives // max(alternatives, 1))
        return min(self.tokens, limit // choices)

    def check_reply(self, tokens: int, choices: int, alternatives: int, param: str) -> None:
        """Refuse replies that are sure to have this many tokens each, if that is too many."""
        check(tokens, self.tokens, param, "tokens in one reply")
        self.check_totals(tokens * choices, alternatives, param)

    def check_totals(self, tokens: int, alternatives: int, param: str) -> None:
        check(tokens, self.total_tokens, param, "tokens over all choices")
        check(tokens * alternatives, self.alternatives, param, "listed alternatives in all")


NO_LIMITS = Limits(
    *[2**62] * len(Limits._fields)
)  # the command line spends only its own user's time


def check(asked: int, limit: int, param: str, what: str) -> None:
    if asked > limit:
        message = f"This asks for {asked} {what}, and {limit} is the most. Lower {param}."
        raise NextwordError(message, code="limit_exceeded", param=param)
