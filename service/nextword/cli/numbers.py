"""Kinds of number for options."""

import math
from typing import Any

import click

from nextword.loop.sampling import MAX_SEED, MIN_SEED


class Seed(click.types.IntParamType):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        # Not the option's own type, or --help would print these twenty-digit bounds.
        return click.IntRange(MIN_SEED, MAX_SEED).convert(value, param, ctx)


class Number(click.FloatRange):
    """Refuses "nan", which passes every comparison of click's own range."""

    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if not math.isfinite(number):
            self.fail(f"{value!r} is not a finite number.", param, ctx)
        return number
