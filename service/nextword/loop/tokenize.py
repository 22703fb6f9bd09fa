"""Stage 1: turn a prompt into the tokens that the model continues from."""

from nextword.loop.model import Model
from nextword.models.vocabulary import END, START


def tokenize(model: Model, prompt: str | list[str]) -> list[str]:
    """Split the prompt as the model's own text was split, and put `<s>` in front.

    With the toy table, "The cat" gives ["<s>", "the", "cat"]. The server splits a prompt early, to
    count it (`prompt.py`), and so passes a list.
    """
    tokens = model.tokenizer.split(prompt) if isinstance(prompt, str) else prompt
    context = [START]
    for token in tokens:
        if token == END:
            context += [END, START]
        elif token != START or context[-1] != START:
            context.append(model.vocabulary.closest(token))
    return context
