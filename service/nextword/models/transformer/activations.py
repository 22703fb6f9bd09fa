"""The functions that make a network more than one big matrix product. All are built on exp.

They are compiled, and so make one sweep over their numbers where NumPy would make five or six.
"""

import math
from typing import Any

import numba
import numpy as np

from nextword.models.transformer.linear import Array
from nextword.models.transformer.threads import compiled

f32 = np.float32  # a plain Python number would make the arithmetic float64
TAYLOR_SERIES = tuple(f32(math.log(2) ** n / math.factorial(n)) for n in reversed(range(8)))


@compiled()
def exp(x: f32) -> Any:
    """e ** x, in steps that a processor can take for many numbers at once, unlike math.exp's."""
    power = min(max(x, f32(-60)), f32(60)) * f32(1 / math.log(2))  # e ** x is 2 ** power
    whole, two_to_the_rest = np.rint(power), f32(0)
    for coefficient in TAYLOR_SERIES:
        two_to_the_rest = two_to_the_rest * (power - whole) + coefficient
    two_to_the_whole = np.int32((np.int32(whole) + 127) << 23).view(f32)  # a float's exponent bits
    return two_to_the_whole * two_to_the_rest


@compiled(["f4(f4)"], numba.vectorize)
def silu(x: Any) -> Any:
    """x * sigmoid(x): a smooth max(x, 0)."""
    return x / (f32(1) + exp(-x))


@compiled(["f4(f4)"], numba.vectorize)
def gelu(x: Any) -> Any:
    """Another smooth max(x, 0). GPT-2's formula has 0.5 * (1 + tanh(y)), which is sigmoid(2y)."""
    y = f32(math.sqrt(2 / math.pi)) * (x + f32(0.044715) * x * x * x)
    return x / (f32(1) + exp(f32(-2) * y))


@compiled("void(f4[:, :, ::1], i8)", fastmath=True)
def causal_softmax(scores: Array, start: int) -> None:
    """Turn scores of (heads, new, all) into weights that add up to 1, in place.

    The first new token is at position `start`. No token may see one that comes after it.
    """
    heads, new, _ = scores.shape
    for head in range(heads):
        for token in range(new):
            row, seen = scores[head, token], start + token + 1
            largest, total = row[0], f32(0)
            for at in range(seen):
                largest = np.fmax(largest, row[at])
            for at in range(seen):
                row[at] = exp(row[at] - largest)
                total += row[at]
            for at in range(seen):
                row[at] /= total
            row[seen:] = 0
