"""The functions that make a network more than one big matrix product. All three are built on exp.

They are compiled, which makes one sweep over the numbers where NumPy would make five or six.
"""

import math

import numba
import numpy as np

from nextword.models.transformer.linear import Array
from nextword.models.transformer.threads import compiled

f32 = np.float32  # a plain Python number would make the arithmetic float64
TAYLOR = tuple(f32(math.log(2) ** n / math.factorial(n)) for n in range(6, -1, -1))

@compiled
def exp(x):
    power = min(max(x, f32(-60)), f32(60)) * f32(1 / math.log(2))
    whole = np.rint(power)
    result = f32(0)
    for coefficient in TAYLOR:
        result = result * (power - whole) + coefficient
    return result * np.int32((np.int32(whole) + 127) << 23).view(f32)


@numba.vectorize(["f4(f4)"], cache=True)
def silu(x):
    return x / (f32(1) + exp(-x))


@numba.vectorize(["f4(f4)"], cache=True)
def gelu(x):
    return x / (f32(1) + exp(f32(-2 * math.sqrt(2 / math.pi)) * (x + f32(0.044715) * x * x * x)))


@numba.njit("void(f4[:, :, ::1], i8)", cache=True, nogil=True, fastmath=True, error_model="numpy")
def causal_softmax(scores, start):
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
