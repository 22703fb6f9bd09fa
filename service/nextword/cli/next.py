"""nextword next"""

import click

from nextword.cli.common import (
    chat_option,
    check_text,
    json_option,
    model_option,
    open_model,
    print_json,
    print_table,
    request_for,
    shown,
)
from nextword.engine.limits import NO_LIMITS
from nextword.engine.prompts import read_prompts
from nextword.loop.generate import distribution
from nextword.loop.logprobs import describe_distribution
from nextword.loop.sampling import SamplingParams

BAR_WIDTH = 40  # characters, for a probability of 1
EIGHTHS = " ▏▎▍▌▋▊▉"


@click.command("next")
@click.argument("prompt", default="", callback=check_text)
@model_option
@click.option("--top", type=click.IntRange(1), default=10, help="How many tokens to list.")
@chat_option
@json_option
def command(prompt: str, model: str, top: int, chat: bool, as_json: bool) -> None:
    """List the likeliest tokens after PROMPT. No server is needed."""
    _, loaded = open_model(model)
    [given], _ = read_prompts(request_for(loaded, SamplingParams(), prompt, chat), NO_LIMITS)
    loaded.check_prompt(given)
    described = describe_distribution(loaded, distribution(loaded, loaded.context(given)), top)
    if as_json:
        print_json(described)
        return
    pairs = described["distribution"]
    shares = [(shown(loaded, token), share) for token, share in pairs]
    if (rest := 1 - sum(share for _, share in pairs)) >= 0.0005:
        shares.append(("(all others)", rest))
    print_table([(label, f"{share:.3f}", _bar(share)) for label, share in shares], "<><")


def _bar(share: float) -> str:
    whole, part = divmod(round(share * BAR_WIDTH * 8), 8)
    return "█" * whole + EIGHTHS[part]
