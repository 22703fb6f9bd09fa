"""What the ARPA reader and writer agree on.

ARPA lists each n-gram as "log10-probability words [log10-backoff]", one order to a section.
It has no place for a tokenizer, so we put ours in a comment, which other toolkits skip.
"""

import math
import re

LN_10 = math.log(10)
LOG10_ZERO = -99  # how toolkits write the log of zero
LOG10_ABSENT_UNKNOWN = -100  # what KenLM gives `<unk>` when a file leaves it out

COMMENT = "# nextword kind={kind} tokenizer={tokenizer} smoothing={smoothing}\n"
COMMENT_PATTERN = re.compile(r"# nextword kind=(\S+) tokenizer=(\S+) smoothing=(\S+)")

NEEDS_ESCAPE = re.compile(r"[\x00-\x20]|<(?=U\+)")
ESCAPE = re.compile(r"<U\+(00[0-3][0-9A-F])>")


def escape(token: str) -> str:
    """Spaces separate a line's fields, so a space inside a token is written <U+0020>."""
    return NEEDS_ESCAPE.sub(lambda match: f"<U+{ord(match[0]):04X}>", token)


def unescape(token: str) -> str:
    return ESCAPE.sub(lambda match: chr(int(match[1], 16)), token) if "<" in token else token
