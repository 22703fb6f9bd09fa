"""The pictures that a notebook shows for a result, as HTML with no script and no style sheet.

Every word goes through `text`. Colours are translucent, so they suit light and dark themes alike.
"""

import heapq
import html
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

MAX_TOKENS = 500
MAX_CHARACTERS = 5000
MAX_LINES = 30
MAX_ATTENDED = 16  # tokens in a picture of attention
FULL_COLOUR_BITS = 12
BLUE, ORANGE, GREY = "0,114,178", "230,120,0", "128,128,128"
CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def text(words: object) -> str:
    return html.escape(CONTROL.sub(lambda found: ascii(found[0])[1:-1], str(words)))


def token(name: str) -> str:
    """Spaces are shown, since " milk" and "milk" are different tokens."""
    return f'<bdi style="font-family:monospace">{text(name.replace(" ", "␣"))}</bdi>'


def number(value: float | None) -> str:
    return "∞" if value is None else f"{value:.4g}"


def view(*parts: str) -> str:
    # These classes stop Jupyter from typesetting what lies between two dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def paragraph(words: str) -> str:
    cut = words if len(words) <= MAX_CHARACTERS else words[:MAX_CHARACTERS] + "…"
    lines = "<br>".join(map(text, cut.split("\n")))
    return f'<div dir="auto" style="margin:.3em 0;white-space:pre-wrap">{lines}</div>'


def note(words: str) -> str:
    return f'<div style="margin:.3em 0;opacity:.75;font-size:.9em">{text(words)}</div>'


def left_out(count: int, what: str) -> str:
    return note(f"… and {count:,} more {what}") if count > 0 else ""


def grid(header: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    """A table of cells that are HTML already."""

    def line(tag: str, cells: Sequence[str]) -> str:
        style = "text-align:left;padding:.15em .6em"
        return "<tr>" + "".join(f'<{tag} style="{style}">{c}</{tag}>' for c in cells) + "</tr>"

    head = f"<thead>{line('th', header)}</thead>" if header else ""
    body = "".join(line("td", cells) for cells in lines)
    return f'<table style="margin-left:0;table-layout:auto">{head}<tbody>{body}</tbody></table>'


def surprise(tokens: Sequence[str], logprobs: Sequence[float], what: str = "tokens") -> str:
    """Tokens in a line, each the more strongly coloured the less the model expected it."""
    chips = []
    for name, logprob in zip(tokens[:MAX_TOKENS], logprobs, strict=False):
        bits = abs(logprob) / math.log(2)
        style = ";text-decoration:line-through" if math.isinf(bits) else ""
        title = f"probability {math.exp(logprob):.3g}, {bits:.2f} bits"
        chips.append(_chip(name, min(bits / FULL_COLOUR_BITS, 1), title, style))
    return f"<div>{''.join(chips)}</div>" + left_out(len(tokens) - MAX_TOKENS, what)


def _chip(name: str, strength: float, title: str, more_style: str = "") -> str:
    style = (
        "display:inline-block;margin:1px;padding:.1em .3em;border-radius:3px;"
        f"background:rgba({ORANGE},{0.05 + 0.8 * strength:.2f}){more_style}"
    )
    return f'<span style="{style}" title="{title}">{token(name)}</span>'


def bar(share: float, colour: str = BLUE) -> str:
    style = f"width:{240 * share:.1f}px;height:.9em;background:rgba({colour},.8)"
    return f'<div style="{style}"></div>'


def bars(dist: Mapping[str, float], chosen: str | None = None) -> str:
    """A short distribution in its own order. Of a long one, the likeliest and the chosen token."""
    shown = list(dist)
    if len(shown) > MAX_LINES:
        shown = heapq.nlargest(MAX_LINES, shown, key=dist.__getitem__)
    if chosen is not None and chosen in dist and chosen not in shown:
        shown.append(chosen)
    lines = [
        (token(name), number(dist[name]), bar(dist[name], ORANGE if name == chosen else BLUE))
        for name in shown
    ]
    return grid((), lines) + left_out(len(dist) - len(lines), "tokens")


def ruler(slices: Iterable[tuple[str, float, float]], u: float | None, chosen: str | None) -> str:
    """Each token's slice of the line from 0 to 1, and a mark where the draw fell."""
    parts = []
    for name, start, end in slices:
        style = (
            f"position:absolute;left:{start:.3%};width:{end - start:.3%};overflow:hidden;"
            "text-align:center;white-space:nowrap;text-overflow:ellipsis;"
            f"box-shadow:inset -1px 0 rgb({GREY});"
            f"background:rgba({ORANGE if name == chosen else BLUE},.35)"
        )
        title = f"{text(name)}: {start:.4g} to {end:.4g}"
        label = token(name) if end - start > 0.05 else "&nbsp;"
        parts.append(f'<div style="{style}" title="{title}">{label}</div>')
    if u is not None:
        style = f"position:absolute;left:{u:.3%};top:-3px;bottom:-3px;border-left:2px solid"
        parts.append(f'<div style="{style}"></div>')
    style = (
        f"position:relative;width:420px;height:1.6em;line-height:1.6em;background:rgba({GREY},.15)"
    )
    return f'<div style="{style}">{"".join(parts)}</div>'


def layers(
    tokens: Sequence[str],
    attention: Sequence[Sequence[Sequence[float]]],
    lens: Sequence[Sequence[tuple[str, float]]],
) -> str:
    """A line for each layer: where its heads look, and what it would write if it were the last."""
    totals = [sum(each) for each in zip(*chain.from_iterable(attention), strict=True)]
    shown = sorted(heapq.nlargest(MAX_ATTENDED, range(len(tokens)), key=totals.__getitem__))
    lines = []
    for number, (heads, likeliest) in enumerate(zip(attention, lens, strict=True)):
        cells = [_heads([weights[at] for weights in heads]) for at in shown]
        guesses = [_chip(name, chance, f"probability {chance:.3g}") for name, chance in likeliest]
        lines.append(
            [str(number), *cells, f'<div style="white-space:nowrap">{"".join(guesses)}</div>']
        )
    header = ["Layer", *(token(tokens[at]) for at in shown), "Logit lens"]
    key = (
        "Blue bars: how much each head attends from the last token to this one, with head 0 on "
        "the left. Orange: each layer's likeliest next tokens."
    )
    more = left_out(len(tokens) - len(shown), "tokens, which get less attention")
    return f'<div style="overflow-x:auto">{grid(header, lines)}</div>{note(key)}{more}'


def _heads(weights: Sequence[float]) -> str:
    """One bar for each head, at full height if it attends to this token alone."""
    bars = "".join(f"M{at} 1v-{weight:.2f}h.8V1" for at, weight in enumerate(weights))
    title = ", ".join(f"{weight:.2f}" for weight in weights)
    return (
        f'<svg width="48" height="20" viewBox="0 0 {len(weights)} 1" preserveAspectRatio="none" '
        f'style="display:block;background:rgba({GREY},.12)"><title>{title}</title>'
        f'<path d="{bars}" fill="rgb({BLUE})"/></svg>'
    )
