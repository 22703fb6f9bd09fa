"""Stage 2: ask the model what may come next, and how likely each choice is."""

from nextword.errors import NextwordError, quote
from nextword.loop.model import Model, Row
from nextword.models.vocabulary import END


def distribution(model: Model, context: list[str]) -> Row:
    """The model's row for this context. After "the", the toy says cat 0.5, dog 0.3, and so on."""
    row = model.row(context)
    if row is None:
        raise NextwordError(_explain_dead_end(model, context), code="no_row", param="prompt")
    return row


def _explain_dead_end(model: Model, context: list[str]) -> str:
    seen = context[max(0, len(context) - model.order + 1) :]
    if END in seen[-1:]:
        return f"Nothing follows {END}: the sentence is over. Start a new context with <s>."
    for word in reversed(seen):
        if word not in model.vocabulary.ids:
            return f"The model does not know {quote(word)}. End the prompt with words it knows."
    return f"The model has seen nothing follow {quote(' '.join(seen))}. Try another prompt."
