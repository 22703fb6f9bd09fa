"""A prompt as both text and tokens, so that it is split once however many replies it gets."""

from typing import NamedTuple

from nextword.loop.model import Model
from nextword.models.vocabulary import END, START


class Prompt(NamedTuple):
    text: str
    tokens: list[str]

    @property
    def last(self) -> str:
        """The token that a reply is spelled after. Nothing needs a space after `<s>`."""
        if not self.text or self.text[-1].isspace():
            return START
        return END if self.tokens[-1] == START else self.tokens[-1]  # mid-text, it is a break


NO_PROMPT = Prompt("", [])


def read_prompt(model: Model, text: str) -> Prompt:
    return Prompt(text, model.tokenizer.split(text)) if text else NO_PROMPT


def spell_out(model: Model, tokens: list[str]) -> list[str]:
    """The text of each token, from the start of a line. Markers have none."""
    first = next((at for at, token in enumerate(tokens) if token not in (START, END)), len(tokens))
    rest = [END if token == START else token for token in tokens[first:]]
    return [""] * first + model.tokenizer.detokenize(rest, START)
