"""nextword compare"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import permutations
from pathlib import Path
from typing import TypedDict

import click

from nextword.cli.common import (
    INPUT_FILE,
    encoding_option,
    open_model,
    print_json,
    print_table,
    printable,
)
from nextword.errors import NextwordError
from nextword.files import naming_file, read_text
from nextword.loop.scoring import Totals, score
from nextword.loop.tokenizer import NO_PROMPT


class Result(TypedDict):
    model: str
    kind: str
    bits_per_byte: float
    spelling: float  # the part of that which spells out unknown words
    perplexity: float | None
    token_count: int
    unknown_count: int


class Reversal(TypedDict):
    """Two models whose order depends on the price of spelling."""

    ahead: str
    behind: str
    tie_at: float  # in bits for each byte of an unknown word


@click.command("compare")
@click.argument("models", nargs=-1, required=True, metavar="SPEC...")
@click.option("--file", required=True, type=INPUT_FILE, help="The text; - is standard input.")
@encoding_option
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with null for a blank.")
def command(models: tuple[str, ...], file: Path, encoding: str, as_json: bool) -> None:
    """Say how many bits each model needs for a byte of one text. Fewer is better.

    Use a text that none of the models was trained on. Perplexity is given only for models that
    have the same vocabulary, since knowing fewer words makes it lower. A word that a model
    does not know is spelled out at 8 bits a byte, and `spelling` is that part of its figure.
    """
    with naming_file(file):
        text = read_text(file, encoding)
        if not text.strip():
            raise NextwordError("There is no text to score.")
    # One model is open at a time, so memory has to hold only the largest.
    results, vocabularies = zip(*(_measure(spec, text) for spec in models), strict=True)
    [(shared, count)] = Counter(vocabularies).most_common(1)
    names = Counter(result["model"] for result in results)
    for spec, result, vocabulary in zip(models, results, vocabularies, strict=True):
        if names[result["model"]] > 1:
            result["model"] = spec
        if vocabulary != shared or count == 1 < len(models):
            result["perplexity"] = None

    reversals = list(_reversals(results))
    if as_json:
        print_json({"bytes": len(text.encode()), "results": results, "reversals": reversals})
        return
    header = ("model", "kind", "bits per byte", "spelling", "tokens", "unknown", "perplexity")
    print_table([header, *map(_cells, results)], "<<>>>>>")
    if reversals:
        click.echo("\nSpelling decides the order. It is charged at a flat 8 bits a byte.")
        for each in reversals:
            behind, ahead = printable(each["behind"]), printable(each["ahead"])
            click.echo(f"At under {each['tie_at']:.1f} bits, {behind} would beat {ahead}.")
        click.echo("For a fair match, train them on the same text with the same --min-count.")
    if count < len(models):
        click.echo("\nPerplexity is given only where vocabularies agree.")
    if any(result["bits_per_byte"] == math.inf for result in results):
        click.echo("\nA model that gives one token no chance needs inf bits. `score` says which.")


def _measure(spec: str, text: str) -> tuple[Result, int]:
    """A model's figures, and a number that it shares with models that read the text as it does."""
    name, model = open_model(spec)
    encoded = model.tokenizer.encode_document(text)
    totals: list[Totals] = []
    (scored,) = score(model, NO_PROMPT, [encoded], totals=totals)
    result: Result = {
        "model": name,
        "kind": model.facts()["kind"],
        "bits_per_byte": totals[0].bits / totals[0].size,
        "spelling": totals[0].spelling_bits / totals[0].size,
        "perplexity": scored["perplexity"],
        "token_count": scored["token_count"],
        "unknown_count": scored["unknown_count"],
    }
    return result, hash((frozenset(model.tokenizer.tokens), *encoded.tokens))


def _reversals(results: Sequence[Result]) -> Iterator[Reversal]:
    for ahead, behind in permutations(results, 2):
        lead = behind["bits_per_byte"] - ahead["bits_per_byte"]
        from_spelling = behind["spelling"] - ahead["spelling"]
        if 0 < lead < from_spelling:
            tie_at = 8 * (1 - lead / from_spelling)
            yield {"ahead": ahead["model"], "behind": behind["model"], "tie_at": tie_at}


def _cells(result: Result) -> tuple[str, ...]:
    return (
        result["model"],
        result["kind"],
        f"{result['bits_per_byte']:.3f}",
        f"{result['spelling']:.3f}",
        f"{result['token_count']:,}",
        f"{result['unknown_count']:,}",
        "" if result["perplexity"] is None else f"{result['perplexity']:.2f}",
    )
