"""nextword generate"""

import sys
from contextlib import closing
from typing import Any

import click

from nextword.cli.common import (
    chat_option,
    check_text,
    json_option,
    model_option,
    open_model,
    print_json,
    print_table,
    printable,
    request_for,
    shown,
)
from nextword.cli.numbers import Number, Seed
from nextword.engine.events import Delta, Output, describe
from nextword.engine.generation import Generation
from nextword.engine.limits import NO_LIMITS
from nextword.loop.model import Model
from nextword.loop.sampling import (
    DEFAULT_MAX_TOKENS,
    PENALTY_RANGE,
    REPETITION_RANGE,
    SamplingParams,
    fresh_seed,
)
from nextword.loop.trace import TraceEntry

COUNT = click.IntRange(0)
PENALTY = Number(*PENALTY_RANGE)
SHOWN_ENTRIES = 4


@click.command("generate")
@click.argument("prompt", default="", callback=check_text)
@model_option
@chat_option
@click.option("--seed", type=Seed(), help="The same seed gives the same text.")
@click.option(
    "--decoding",
    type=click.Choice(["sample", "greedy"]),
    default="sample",
    help="Draw each token, or take the likeliest.",
)
@click.option(
    "--max-tokens",
    type=COUNT,
    show_default="20; 512 for a transformer's --chat",
    help="The most steps.",
)
@click.option("--min-tokens", type=COUNT, default=0, help="Until then, </s> starts a new sentence.")
@click.option("--ignore-eos", is_flag=True, help="Go on after </s>, to --max-tokens.")
@click.option("--temperature", type=Number(0), default=1.0, help="Below 1 sharpens the odds.")
@click.option("--top-k", type=COUNT, default=0, help="Keep the k likeliest tokens; 0 keeps all.")
@click.option("--top-p", type=Number(0, 1), default=1.0, help="Keep the fewest that sum to this.")
@click.option("--min-p", type=Number(0, 1), default=0.0, help="Keep this share of the top chance.")
@click.option("--frequency-penalty", type=PENALTY, default=0.0, help="Off a logit, for each use.")
@click.option("--presence-penalty", type=PENALTY, default=0.0, help="Off a used token's logit.")
@click.option(
    "--repetition-penalty",
    type=Number(*REPETITION_RANGE),
    default=1.0,
    help="Scales a used token's logit.",
)
@click.option("--stop", multiple=True, help="Cut the text before this. May be repeated.")
@click.option("--trace", "traced", is_flag=True, help="Show each step's distribution and draw.")
@json_option
def command(
    prompt: str,
    model: str,
    chat: bool,
    seed: int | None,
    decoding: str,
    stop: tuple[str, ...],
    traced: bool,
    as_json: bool,
    **sampling: Any,
) -> None:
    """Print PROMPT and a model's continuation of it. No server is needed."""
    name, loaded = open_model(model)
    seed = fresh_seed() if seed is None else seed
    if decoding == "greedy":
        sampling["temperature"] = 0
    if sampling["max_tokens"] is None:
        sampling["max_tokens"] = (chat and loaded.default_max_tokens) or DEFAULT_MAX_TOKENS
    params = SamplingParams(seed, stop=tuple(filter(None, stop)), **sampling)

    request = request_for(loaded, params, prompt, chat)._replace(trace_cost=traced)
    unwritten, steps = "" if chat else prompt, list[TraceEntry]()
    with closing(Generation(request, NO_LIMITS)) as generation:
        generation.start()
        for delta in (each for each in generation.events() if isinstance(each, Delta)):
            steps += delta.trace
            unwritten += "".join(delta.chunk.texts)
            if loaded.runs_in_thread and not (traced or as_json):  # slow enough to watch
                click.echo(printable(unwritten), nl=False)
                unwritten = ""
    finish = generation.finish()
    (output,) = finish.outputs

    if as_json:
        print_json(describe(finish, name, seed, steps if traced else None))
        return
    if traced:
        heading = ("step", "context", "drawn from", "u", "token", "logprob")
        print_table([heading, *(_trace_line(loaded, step) for step in steps)], "><<><>")
        total, reason = sum(step["logprob"] for step in steps), output.finish_reason
        click.echo(f"\nseed {seed}, log-probability {total:.4f}, finished by {reason}\n")
    click.echo(printable(unwritten))
    if sys.stdout.isatty() and not traced:
        _advise(output, finish.usage.completion_tokens)


def _advise(output: Output, tokens: int) -> None:
    if output.finish_reason == "length":
        click.echo(f"(Cut at {tokens} tokens. --max-tokens allows more.)", err=True)
    elif tokens == 1 and not output.text() and not output.stop_string:
        click.echo("(The model ended its text there. --min-tokens 1 makes it go on.)", err=True)


def _trace_line(model: Model, step: TraceEntry) -> tuple[str, ...]:
    """The widest slices of the ruler, and the one that `u` landed on."""
    slices = step["slices"]
    widest = sorted(slices, key=lambda each: (each[0] != step["token"], each[1] - each[2]))
    listed = [each for each in slices if each in widest[:SHOWN_ENTRIES]]
    entries = [f"{shown(model, token)} {start:.3f}-{end:.3f}" for token, start, end in listed]
    if len(slices) > len(listed):
        entries.append("...")
    return (
        str(step["step"]),
        " ".join(shown(model, token) for token in step["context"]),
        " | ".join(entries),
        f"{step['u']:.3f}",
        shown(model, step["token"]),
        f"{step['logprob']:.4f}",
    )
