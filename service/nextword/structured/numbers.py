"""Numbers that meet their bounds and `multipleOf`, and are from 1 to 100 where that is allowed."""

import math
import sys
from collections.abc import Iterable, Iterator
from fractions import Fraction
from random import Random

from nextword.structured.constraints import Constraints
from nextword.structured.reader import BOUNDS

SPAN = 99
MIN_INTEGER, MAX_INTEGER = -(2**63), 2**64 - 1  # what orjson writes
MAX_FLOAT = sys.float_info.max


def build_number(constraints: Constraints, rng: Random, attempt: int, is_integer: bool) -> float:
    span = SPAN * 4 ** min(attempt, 15)
    # After a few failures, try negative numbers too.
    floor = -span if attempt > 2 and rng.random() < 0.5 else 1
    if is_integer or "multipleOf" in constraints:
        number = _draw_multiple(constraints, rng, floor, span, is_integer)
    else:
        number = _draw_float(constraints, rng, floor, span)
    if number is None:
        keyword = next(keyword for keyword in ("multipleOf", *BOUNDS) if keyword in constraints)
        noun = "64-bit integer" if is_integer else "number"
        raise constraints.unsatisfiable(keyword, f"no {noun} meets it and the other bounds")
    return number


def is_multiple(number: float, step: float) -> bool:
    """True in decimal, where 0.3 is a multiple of 0.1, or in floats, for very long numbers."""
    return _divides_as_floats(number, step) or _as_decimal(number) % _as_decimal(step) == 0


def safest_multiples_first(values: Iterable[object], constraints: Constraints) -> Iterator[object]:
    """Many validators find that 0.3 / 0.1 is 2.9999999999999996, so such numbers come last."""
    steps, doubtful = constraints.each("multipleOf"), []
    for value in values:
        if isinstance(value, int | float) and not all(_divides_as_floats(value, s) for s in steps):
            doubtful.append(value)
        else:
            yield value
    yield from doubtful


def is_past_64_bits(value: object) -> bool:
    """Whether `value` holds a number that may be a long integer, rounded as the JSON was parsed."""
    if isinstance(value, dict | list):
        return any(map(is_past_64_bits, value.values() if isinstance(value, dict) else value))
    lowest = MIN_INTEGER + isinstance(value, float)  # a float this low may have been lower
    return isinstance(value, int | float) and not lowest <= value <= MAX_INTEGER


def _divides_as_floats(number: float, step: float) -> bool:
    return number % step == 0 if isinstance(step, int) else (number / step).is_integer()


def _window(low: float, high: float, floor: int, span: int) -> tuple[float, float]:
    """The part of low..high to draw from: at most `span` wide, and as near `floor` as can be."""
    start = max(low, floor if high > max(floor, 1) else high - span)
    if low == 0 or (low < 0 and high == 1):
        start = 0
    return start, min(high, start + span)


def _draw_float(constraints: Constraints, rng: Random, floor: int, span: int) -> float | None:
    above = [math.nextafter(bound, math.inf) for bound in constraints.each("exclusiveMinimum")]
    below = [math.nextafter(bound, -math.inf) for bound in constraints.each("exclusiveMaximum")]
    low = max([-MAX_FLOAT, *constraints.each("minimum"), *above])
    high = min([MAX_FLOAT, *constraints.each("maximum"), *below])
    if low > high:
        return None
    drawn = rng.uniform(*_window(low, high, floor, span))
    for number in (round(drawn, 2), drawn):
        if low <= number <= high:
            return number
    return low if MIN_INTEGER <= low <= MAX_INTEGER else float(low)


def _draw_multiple(
    constraints: Constraints, rng: Random, floor: int, span: int, is_integer: bool
) -> float | None:
    """A whole number of steps. Fractions keep it exact, where 3 * 0.1 would not be 0.3."""
    step = _common_multiple([1] * is_integer + constraints.each("multipleOf"))

    def in_steps(*keywords: str) -> list[Fraction]:
        return [_as_decimal(bound) / step for name in keywords for bound in constraints.each(name)]

    least = Fraction(MIN_INTEGER if is_integer else -MAX_FLOAT) / step
    most = Fraction(MAX_INTEGER if is_integer else MAX_FLOAT) / step
    lows = [math.ceil(bound) for bound in (least, *in_steps("minimum"))]
    lows += [math.floor(bound) + 1 for bound in in_steps("exclusiveMinimum")]
    highs = [math.floor(bound) for bound in (most, *in_steps("maximum"))]
    highs += [math.ceil(bound) - 1 for bound in in_steps("exclusiveMaximum")]
    if max(lows) > min(highs):
        return None
    start, end = _window(max(lows), min(highs), floor, max(span // 10, span // step - 1))
    number = rng.randint(int(start), int(end)) * step
    if number.denominator == 1 and MIN_INTEGER <= number <= MAX_INTEGER:
        return int(number)
    return float(number)


def _as_decimal(number: float) -> Fraction:
    """0.1 as one tenth, not as the binary fraction nearest to it."""
    return Fraction(number) if isinstance(number, int) else Fraction(repr(number))


def _common_multiple(numbers: list[float]) -> Fraction:
    step, *others = map(_as_decimal, numbers)
    for other in others:
        if step > MAX_FLOAT:  # only zero is left, whatever the others are
            break
        numerator = math.lcm(step.numerator, other.numerator)
        step = Fraction(numerator, math.gcd(step.denominator, other.denominator))
    return step
