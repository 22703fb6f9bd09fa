"""nextword generate"""

import sys

import click

from nextword.cli.common import (
    check_text,
    json_option,
    model_option,
    open_model,
    print_json,
    print_table,
    printable,
)
from nextword.cli.numbers import Number, Seed
from nextword.loop.completion import Completion, complete
from nextword.loop.draws import fresh_seed
from nextword.loop.filters import Filters
from nextword.loop.prompt import read_prompt
from nextword.loop.result import describe
from nextword.loop.settings import DEFAULT_MAX_TOKENS, Settings
from nextword.loop.trace import TraceEntry, trace
from nextword.models.vocabulary import END

COUNT = click.IntRange(0)
BATCH = 1024
SHOWN_ENTRIES = 5


@click.command("generate")
@click.argument("prompt", default="", callback=check_text)
@model_option
@click.option("--seed", type=Seed(), help="The same seed gives the same text.")
@click.option(
    "--decoding",
    type=click.Choice(["sample", "greedy"]),
    default="sample",
    help="Draw each token, or take the likeliest.",
)
@click.option("--max-tokens", type=COUNT, default=DEFAULT_MAX_TOKENS, help="The most steps.")
@click.option("--min-tokens", type=COUNT, default=0, help="Until then, </s> starts a new sentence.")
@click.option("--ignore-eos", is_flag=True, help="Go on after </s>, to --max-tokens.")
@click.option("--temperature", type=Number(0), default=1.0, help="Below 1 sharpens each row.")
@click.option("--top-k", type=COUNT, default=0, help="Keep the k likeliest tokens; 0 keeps all.")
@click.option("--top-p", type=Number(0, 1), default=1.0, help="Keep the fewest that sum to this.")
@click.option("--stop", multiple=True, help="Cut the text before this. May be repeated.")
@click.option("--trace", "traced", is_flag=True, help="Show each step's row and draw.")
@json_option
def command(
    prompt: str,
    model: str,
    seed: int | None,
    decoding: str,
    max_tokens: int,
    min_tokens: int,
    ignore_eos: bool,
    temperature: float,
    top_k: int,
    top_p: float,
    stop: tuple[str, ...],
    traced: bool,
    as_json: bool,
) -> None:
    """Print PROMPT and a model's continuation of it. No server is needed."""
    name, loaded = open_model(model)
    seed = fresh_seed() if seed is None else seed
    filters = Filters(0 if decoding == "greedy" else temperature, top_k, top_p)
    settings = Settings(
        seed=seed,
        max_tokens=max_tokens,
        min_tokens=min_tokens,
        ignore_eos=ignore_eos,
        stop=tuple(filter(None, stop)),
        filters=filters,
    )
    given = read_prompt(loaded, prompt)

    completion = complete(loaded, given, settings)
    steps: list[TraceEntry] = []
    while not completion.finish_reason:
        batch = completion.advance(BATCH)
        if traced:
            steps += trace(batch)

    if as_json:
        print_json(describe(completion, name, seed, len(given.tokens), steps if traced else None))
        return
    if traced:
        heading = ("step", "context", "distribution", "u", "token", "logprob")
        print_table([heading, *map(_trace_line, steps)], "><<><>")
        total, reason = sum(completion.logprobs), completion.finish_reason
        click.echo(f"\nseed {seed}, log-probability {total:.4f}, finished by {reason}\n")
    click.echo(printable(prompt + completion.text))
    if sys.stdout.isatty() and not traced:
        _advise(completion)


def _advise(completion: Completion) -> None:
    if completion.finish_reason == "length":
        click.echo(f"(Cut at {len(completion.tokens)} tokens. --max-tokens allows more.)", err=True)
    elif completion.tokens == [END]:
        click.echo("(The model ended the sentence there. --min-tokens 1 starts another.)", err=True)


def _trace_line(step: TraceEntry) -> tuple[str, ...]:
    row = step["distribution"]
    shown = sorted(row, key=lambda pair: (pair[0] != step["token"], -pair[1]))[:SHOWN_ENTRIES]
    entries = [f"{token} {p:.3g}" for token, p in row if (token, p) in shown]
    return (
        str(step["step"]),
        " ".join(step["context"]),
        " | ".join(entries + ["..."] * (len(row) > len(shown))),
        f"{step['u']:.3f}",
        step["token"],
        f"{step['logprob']:.4f}",
    )
