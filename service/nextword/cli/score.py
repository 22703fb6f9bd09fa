"""nextword score"""

import math
from pathlib import Path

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
from nextword.files import naming_file, read_text
from nextword.loop.model import Model
from nextword.loop.scoring import Score, score
from nextword.loop.tokenizer import Encoding

EOS_ADVICE = "Add --no-eos to score a fragment."


@click.command("score")
@click.argument("text", required=False, callback=check_text)
@click.option(
    "--file",
    "files",
    type=INPUT_FILE,
    multiple=True,
    help="Score a whole file; - is standard input. May be repeated.",
)
@model_option
@click.option("--prompt", default="", callback=check_text, help="Context, which is not scored.")
@click.option("--eos/--no-eos", default=True, help="Score the </s> that closes TEXT.")
@encoding_option
@json_option
def command(
    text: str | None,
    files: tuple[Path, ...],
    model: str,
    prompt: str,
    eos: bool,
    encoding: str,
    as_json: bool,
) -> None:
    """Say how likely a model was to write TEXT, or each file. No server is needed."""
    if (text is None) == (not files):
        raise click.UsageError("Give either TEXT or --file.")
    if files and (prompt or not eos):
        raise click.UsageError("--prompt and --no-eos go with TEXT. A file is scored as sentences.")
    name, loaded = open_model(model, encoding)
    given = loaded.tokenizer.encode(prompt, NO_CAP)
    if text is not None:
        scored = loaded.tokenizer.encode_after(given, eos)(text, NO_CAP)
        _report(name, loaded, given, scored, as_json, is_file=False)
    for file in files:
        with naming_file(file):
            scored = loaded.tokenizer.encode_document(read_text(file, encoding))
        if len(files) > 1 and not as_json:
            click.echo(f"{printable(str(file))}:")
        _report(name, loaded, given, scored, as_json, is_file=True)


def _report(
    name: str, loaded: Model, prompt: Encoding, scored: Encoding, as_json: bool, is_file: bool
) -> None:
    (result,) = score(loaded, prompt, [scored], "" if is_file else EOS_ADVICE)

    if as_json:
        print_json({"model": name, **result})
        return
    if not is_file:
        steps = zip(result["tokens"], result["logprobs"], strict=True)
        lines = [
            (shown(loaded, token), f"{math.exp(logprob):.4g}", f"{logprob:.4f}")
            for token, logprob in steps
        ]
        print_table([("token", "probability", "logprob"), *lines], "<>>")
        click.echo()
    print_table(_summary(result), "<<")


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
