"""Writing ARPA files that KenLM and other toolkits read."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from nextword.models.formats import arpa
from nextword.models.ngram.model import NgramModel
from nextword.models.table.model import Table

BLOCK = 2**15

Section = tuple[int, Iterable[str]]  # how many n-grams there are, and their lines


def format_arpa(model: Table | NgramModel) -> Iterator[bytes]:
    if isinstance(model, Table):
        kind, smoothing, sections = "table", "none", _table_sections(model)
    else:
        kind, smoothing = "ngram", model.smoothing
        escaped = np.array(list(map(arpa.escape, model.vocab.tokens)), object)
        sections = [
            (len(level.keys), _ngram_lines(model, order, escaped))
            for order, level in enumerate(model.levels, 1)
        ]
    comment = arpa.COMMENT.format(kind=kind, tokenizer=model.tokenizer.name, smoothing=smoothing)
    counts = "".join(f"ngram {order}={count}\n" for order, (count, _) in enumerate(sections, 1))
    yield f"{comment}\\data\\\n{counts}".encode()
    for order, (_, lines) in enumerate(sections, 1):
        yield b"\n\\%d-grams:\n" % order
        yield from map(str.encode, lines)
    yield b"\n\\end\\\n"


def _ngram_lines(model: NgramModel, order: int, escaped: np.ndarray) -> Iterator[str]:
    level = model.levels[order - 1]
    layout = "%.8g\t" + " ".join(["%s"] * order) + ("\t%.8g\n" if order < model.order else "\n")
    for start in range(0, len(level.keys), BLOCK):
        chosen = np.arange(start, min(start + BLOCK, len(level.keys)))
        columns = [_log10(level.logprobs[chosen])]
        columns += [escaped[ids].tolist() for ids in model.words_of(order, chosen)]
        if order < model.order:
            columns.append(_log10(level.backoffs[chosen]))
        yield "".join(map(layout.__mod__, zip(*columns, strict=True)))


def _log10(logs: np.ndarray) -> list[float]:
    log10 = np.round(logs.astype(np.float64) / arpa.LN_10, 7)
    log10[log10 < arpa.LOG10_ZERO] = arpa.LOG10_ABSENT_UNKNOWN
    log10[logs == -np.inf] = arpa.LOG10_ZERO
    values: list[float] = log10.tolist()
    return values


def _table_sections(table: Table) -> list[Section]:
    """A table never backs off, so its 1-grams all get zero. Its 2-grams keep their order."""
    zero = arpa.LOG10_ZERO
    unigrams = [f"{zero}\t{arpa.escape(token)}\t{zero}\n" for token in table.vocab.tokens]
    bigrams = [
        f"{min(math.log10(p), 0) if p else zero!r}\t{arpa.escape(word)} {arpa.escape(token)}\n"
        for word, row in table.rows.items()
        for token, p in row.items()
    ]
    return [(len(unigrams), unigrams), (len(bigrams), bigrams)]
