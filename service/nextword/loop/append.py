"""Stage 4: add the chosen token to the context, so that it steers the next step."""

from nextword.models.vocabulary import END


def append(context: list[str], token: str) -> bool:
    """Add the token, and say whether it ended the sentence."""
    context.append(token)
    return token == END
