"""Words and numbers as the cells of a spreadsheet hold them."""

import re
import unicodedata
from collections.abc import Iterable

from nextword.errors import NextwordError, quote

# A spreadsheet would turn these into formulas, numbers, dates, truth values or errors.
NOT_KEPT_AS_TEXT = re.compile(
    r"""[-=+@\#'＝＋－＠].*
    | (?!\d0s$) .*\d.*
    | true|false|wahr|falsch|vrai|faux|verdadero|verdadeiro|vero|falso|waar|onwaar""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
# Control characters and white space at either end would be lost, so they are written <U+0020>.
INVISIBLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ufeff]|\A\s|\s\Z|<(?=U\+)")
CODE_POINT = re.compile(r"<U\+((?!D[89A-F])[0-9A-F]{4})>")

MAX_NUMBER_LENGTH = 400
NUMBER = re.compile(r"([-+]?[\d.,]+)(?:e([-+]?\d{1,3}))?(%?)", re.IGNORECASE | re.ASCII)
FRACTION = re.compile(r"(\d{1,15})/([1-9]\d{0,14})")
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*")  # 1,234 or 1.234.567
THOUSANDS_SPACE = re.compile(r"(?<=\d)[\s'’](?=\d{3}(?!\d))|\s(?=%)")
BLANKS = frozenset(["", "-", "–", "—"])  # the accounting format shows zero as a dash


def write_word(word: str) -> str:
    """An apostrophe in front keeps a cell as text: `=` is written `'=`, and 1984 is `'1984`."""
    cell = INVISIBLE.sub(lambda found: f"<U+{ord(found[0]):04X}>", word)
    return f"'{cell}" if _needs_apostrophe(cell) else cell


def read_word(cell: str) -> str:
    """The reverse of `write_word`. A word's own apostrophe stays, as in 'tis."""
    if cell.startswith("'") and _needs_apostrophe(cell[1:]):
        cell = cell[1:]
    return CODE_POINT.sub(lambda found: chr(int(found[1], 16)), cell)


def _needs_apostrophe(cell: str) -> bool:
    return not cell.startswith("<") and NOT_KEPT_AS_TEXT.fullmatch(cell) is not None


def is_number(cell: str) -> bool:
    return bool(_match_number(cell) or FRACTION.fullmatch(cell))


def _match_number(cell: str) -> re.Match[str] | None:
    if len(cell) > MAX_NUMBER_LENGTH:  # normalizing takes quadratic time on some text
        return None
    found = NUMBER.fullmatch(THOUSANDS_SPACE.sub("", unicodedata.normalize("NFKC", cell)))
    return found if found and found[1].strip("+-.,") else None


class NumberReader:
    """Reads 0.5, 0,5, 50% and 1/2. The other cells of the file settle what 1,000 means."""

    def __init__(self, cells: Iterable[str]) -> None:
        numbers = filter(None, map(_match_number, set(cells)))
        self.decimal_marks = set(filter(None, map(_decimal_mark, numbers)))

    def read(self, cell: str, line: int) -> float | str:
        """What is not a number comes back as it is, for the validator to report."""
        if fraction := FRACTION.fullmatch(cell):
            return int(fraction[1]) / int(fraction[2])
        found = _match_number(cell)
        if found is None:
            return read_word(cell)
        digits, exponent = found[1], int(found[2] or 0) - (2 if found[3] else 0)
        mark = _decimal_mark(found)
        if mark is None and len(self.decimal_marks) != 1:
            raise NextwordError(
                f"Line {line}: {quote(cell)} may have a decimal mark or a thousands separator. "
                "Format the cells without separators, or with another number of decimals.",
                code="invalid_csv",
            )
        if mark is None:
            (mark,) = self.decimal_marks
        whole, _, decimals = digits.partition(mark) if mark else (digits, "", "")
        if THOUSANDS.fullmatch(whole):
            whole = re.sub("[.,]", "", whole)
        try:
            number = float(f"{whole}.{decimals}e{exponent}")
        except ValueError:
            return cell
        if abs(number) > 1e100:  # no count is so large, and a row's sum must not overflow
            return cell
        return int(number) if number.is_integer() and abs(number) < 2**53 else number


def _decimal_mark(number: re.Match[str]) -> str | None:
    """Gives "." or ","; "" for a whole number; and None for 1,000, which may be 1 or 1000."""
    digits, exponent, _ = number.groups()
    marks = re.findall("[.,]", digits)
    if THOUSANDS.fullmatch(digits) and not exponent:
        return None if len(marks) == 1 else {",": ".", ".": ","}[marks[0]]
    return marks[-1] if marks else ""
