"""nextword score"""

import csv
import math
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from nextword.cli.common import (
    INPUT_FILE,
    check_text,
    encoding_option,
    json_option,
    model_option,
    open_model,
    print_json,
    print_table,
    printable,
    shown,
)
from nextword.engine.request import NO_CAP
from nextword.errors import NextwordError
from nextword.files import naming_file, read_text
from nextword.loop.model import Model
from nextword.loop.scoring import Score, Summary, read_prompt, score
from nextword.loop.tokenizer import NO_PROMPT, Encoding
from nextword.loop.words import Word
from nextword.models.formats.csv_cells import write_word
from nextword.models.formats.csv_reader import read_lines

EOS_ADVICE = "Add --no-eos to score a fragment."
DELIMITERS = {".csv": ",", ".tsv": "\t"}
BATCH_TOKENS = 2000  # enough to keep a transformer busy, and few enough to move the progress bar

Line = tuple[int, str]  # its number in the file, and its text


@click.command("score")
@click.argument("text", required=False, callback=check_text)
@click.option(
    "--file",
    "files",
    type=INPUT_FILE,
    multiple=True,
    help="Score a whole file; - is standard input. May be repeated.",
)
@click.option("--lines", type=INPUT_FILE, help="Score each line of a file alone, and print CSV.")
@model_option
@click.option("--prompt", default="", callback=check_text, help="Context, which is not scored.")
@click.option("--bos", is_flag=True, help="Keep a transformer's start token in front.")
@click.option(
    "--eos/--no-eos",
    default=None,
    help="Score the stop token after the text.  [default: yes, but not on subword models]",
)
@click.option("--words", is_flag=True, help="Give a row for each stretch between white space.")
@encoding_option
@json_option
def command(
    text: str | None,
    files: tuple[Path, ...],
    lines: Path | None,
    model: str,
    prompt: str,
    bos: bool,
    eos: bool | None,
    words: bool,
    encoding: str,
    as_json: bool,
) -> None:
    """Say how likely a model was to write TEXT, each file, or each line. No server is needed."""
    if (text is not None) + bool(files) + bool(lines) != 1:
        raise click.UsageError("Give either TEXT or --file or --lines.")
    name, loaded = open_model(model, encoding)
    tokenizer = loaded.tokenizer
    if files and (prompt or eos == tokenizer.is_subword):
        raise click.UsageError("--prompt, --eos and --no-eos go with TEXT or --lines.")
    given, encode = read_prompt(tokenizer, prompt, bos, eos, NO_CAP)

    def report(given: Encoding, encoded: Encoding, typed: str, advice: str) -> None:
        (result,) = score(loaded, given, [encoded], advice, [typed] if words else None)
        if as_json:
            print_json({"model": name, **result})
            return
        if words or not files:
            print_table(*(_word_table(loaded, result) if words else _token_table(loaded, result)))
            click.echo()
        print_table(_summary(result), "<<")

    if text is not None:
        report(given, encode(text, NO_CAP), text, EOS_ADVICE)
    for file in files:
        with naming_file(file):
            content = read_text(file, encoding)
            encoded = tokenizer.encode_document(content)
        if len(files) > 1 and not as_json:
            click.echo(f"{printable(str(file))}:")
        report(tokenizer.with_start(NO_PROMPT) if bos else NO_PROMPT, encoded, content, "")
    if lines:
        results = _score_lines(loaded, given, encode, _read_lines(lines, encoding), words)
        if as_json:
            for (number, typed), result in results:
                print_json({"model": name, "line": number, "text": typed, **result})
        else:
            _print_csv(results, _word_columns(loaded) if words else None)


def _read_lines(path: Path, encoding: str) -> list[Line]:
    """Blank lines are left out. So is white space round a line, which would change its score."""
    with naming_file(path):
        text = read_text(path, encoding)
        lines = [line for line in enumerate(map(str.strip, text.split("\n")), 1) if line[1]]
        if delimiter := DELIMITERS.get(path.suffix.lower()):
            has_semicolons = delimiter == "," and all(";" in line for _, line in lines)
            lines = _read_column(text, ";" if has_semicolons else delimiter)
        if not lines:
            raise NextwordError("There is no text to score.")
        return lines


def _read_column(text: str, delimiter: str) -> list[Line]:
    try:
        rows = list(read_lines(text, delimiter))
        for number, cells in rows:
            if len(cells) > 1:
                raise NextwordError(f"Line {number} has {len(cells)} cells. Keep only the texts.")
    except NextwordError as error:
        error.message += " If the file is plain text, name it .txt."
        raise
    return [(number, cell) for number, (cell,) in rows]


def _score_lines(
    model: Model,
    prompt: Encoding,
    encode: Callable[[str, int], Encoding],
    lines: list[Line],
    words: bool,
) -> Iterator[tuple[Line, Score]]:
    """Many lines go to the model in each call."""
    # Rows that are printed to the terminal show the progress themselves.
    is_hidden = sys.stdout.isatty() or not sys.stderr.isatty()
    with click.progressbar(
        length=len(lines), file=sys.stderr, hidden=is_hidden, show_pos=True
    ) as bar:
        batch, texts, tokens = [], [], 0
        for line in lines:
            batch.append(line)
            texts.append(encode(line[1], NO_CAP))
            tokens += len(texts[-1].ids)
            if tokens >= BATCH_TOKENS or line is lines[-1]:
                typed = [text for _, text in batch] if words else None
                yield from zip(batch, score(model, prompt, texts, EOS_ADVICE, typed), strict=True)
                bar.update(len(batch))
                batch, texts, tokens = [], [], 0


def _print_csv(results: Iterator[tuple[Line, Score]], word_columns: Sequence[str] | None) -> None:
    """A row for each line, or for each word."""
    columns = word_columns or ["text", *Summary.__annotations__]
    sys.stdout.write("\ufeff")  # without a byte-order mark, Excel does not read UTF-8
    writer = csv.writer(sys.stdout, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow(["line", *columns])
    for (number, text), result in results:
        rows: Sequence[Any] = result["words"] if word_columns else [{"text": text, **result}]
        for row in rows:
            text_cell, *figures = (row[name] for name in columns)
            writer.writerow([number, _text_cell(text_cell), *figures])
    sys.stdout.flush()


def _text_cell(text: str) -> str:
    """An apostrophe keeps a formula or a date as text. A sentence with a number needs none."""
    cell = write_word(text)
    is_sentence = text[0].isalpha() and sum(map(str.isalpha, text.split())) > 3
    return cell.removeprefix("'") if is_sentence else cell


def _word_columns(model: Model) -> list[str]:
    is_corrected = model.tokenizer.is_subword
    return [name for name in Word.__annotations__ if is_corrected or name != "logprob_corrected"]


def _token_table(model: Model, result: Score) -> tuple[list[tuple[str, ...]], str]:
    steps = zip(result["tokens"], result["logprobs"], strict=True)
    rows = [(shown(model, token), *_figures(logprob)) for token, logprob in steps]
    return [("token", "probability", "logprob"), *rows], "<>>"


def _word_table(model: Model, result: Score) -> tuple[list[tuple[str, ...]], str]:
    def remark(word: Word) -> str:
        if model.tokenizer.is_subword:
            return f"{word['logprob_corrected']:.4f}"
        return "yes" if word["unknown"] else ""

    header = (
        "word",
        "probability",
        "logprob",
        "corrected" if model.tokenizer.is_subword else "unknown",
    )
    rows = [(word["word"], *_figures(word["logprob"]), remark(word)) for word in result["words"]]
    return [header, *rows], "<>>>"


def _figures(logprob: float) -> tuple[str, str]:
    return f"{math.exp(logprob):.4g}", f"{logprob:.4f}"


def _summary(result: Score) -> list[tuple[str, ...]]:
    def show(figure: float | None) -> str:
        return "undefined" if figure is None else f"{figure:.4f}"

    underflowed = result["probability"] == 0 and result["impossible"] is None
    lines: list[tuple[str, ...]] = [
        ("tokens", f"{result['token_count']:,}"),
        ("log-probability", show(result["logprob"])),
        ("probability", "too small for a float" if underflowed else f"{result['probability']:.4g}"),
        ("perplexity", show(result["perplexity"])),
        ("bits per token", show(result["bits_per_token"])),
    ]
    # Unknown words flatter the other figures, so this one then comes first.
    place = 0 if result["unknown"] else len(lines)
    lines.insert(place, ("bits per byte", show(result["bits_per_byte"])))
    if unknown := result["unknown"]:
        some = " ".join(word[:30] for word in unknown[:8]) + (" ..." if len(unknown) > 8 else "")
        lines.append(("unknown words", f"{result['unknown_count']:,}: {some}"))
        lines.append(("perplexity without them", show(result["perplexity_without_unknown"])))
    if impossible := result["impossible"]:
        lines.append((f"impossible at step {impossible['step']}", impossible["message"]))
    return lines
