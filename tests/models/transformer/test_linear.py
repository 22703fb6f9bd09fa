"""The compiled functions, against NumPy."""

import math
import os
import subprocess
import sys

import ml_dtypes
import numpy as np
import pytest

from nextword.models.transformer.activations import causal_softmax, gelu, silu
from nextword.models.transformer.linear import Matrix, helpers, linear

DTYPES = [np.float32, np.float16, ml_dtypes.bfloat16]


def random(*shape):
    return np.random.default_rng(shape).normal(size=shape).astype(np.float32)


@pytest.mark.parametrize("dtype", DTYPES)
def test_any_shape_gives_x_times_w_transposed(dtype):
    for outputs, inputs in [(1, 1), (16, 7), (17, 64), (83, 600), (1000, 33)]:
        w, bias = random(outputs, inputs).astype(dtype), random(outputs)
        matrix, exact = Matrix(w, bias), w.astype(np.float64)
        assert np.array_equal(matrix[np.arange(outputs)], exact)
        for rows in [0, 1, 2, 3, 4, 5, 6, 7, 101]:
            x = random(inputs, rows).T
            np.testing.assert_allclose(linear(x, matrix), x @ exact.T + bias, atol=2e-4)


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_row_has_the_same_bits_in_any_batch_with_any_threads(dtype, monkeypatch):
    x, matrix = random(101, 600), Matrix(random(500, 600).astype(dtype))
    alone = np.concatenate([linear(row[None], matrix) for row in x])
    for count in (0, 1, 5):
        monkeypatch.setattr(helpers, "count", count)
        for rows in (1, 2, 3, 4, 5, 6, 101):
            assert linear(x[:rows], matrix).tobytes() == alone[:rows].tobytes()


def test_shapes_that_do_not_fit():
    with pytest.raises(ValueError, match="do not fit"):
        linear(random(2, 5), Matrix(random(3, 4)))


def test_a_plain_processor_with_nowhere_to_keep_compiled_code():
    """The one place that numba may look in is IPython's, which it takes only in a notebook."""
    settings = {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator"}
    program = """
from nextword.models.transformer.linear import Matrix, linear, ml_dtypes, np
x, w = np.arange(6, dtype="f").reshape(2, 3), np.arange(60).reshape(20, 3)
for dtype in ("f4", "f2", ml_dtypes.bfloat16):
    assert np.array_equal(linear(x, Matrix(w.astype(dtype))), x @ w.T)
"""
    subprocess.run([sys.executable, "-c", program], env=os.environ | settings, check=True)


def test_silu_and_gelu():
    x = np.concatenate([np.linspace(-30, 30, 999), [-1e6, 1e6]])
    y = math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)
    for function, angle in [(silu, x / 2), (gelu, y)]:
        expected = 0.5 * x * (1 + np.tanh(angle))
        assert function(x.astype(np.float32)) == pytest.approx(expected, rel=1e-6, abs=1e-7)


def test_the_softmax_sees_no_later_token():
    scores = 30 * random(2, 5, 48)
    expected = np.exp(scores.astype(np.float64)) * np.tri(5, 48, 40)
    causal_softmax(scores, 40)
    assert scores == pytest.approx(expected / expected.sum(-1, keepdims=True), abs=1e-6)
    assert not scores[:, 0, 41:].any()
