"""The matrix product, where a transformer spends nearly all its time. `linear(x, w)` is `x @ w.T`.

You can take that on trust and skip this file. It is our own, and not NumPy's, for two reasons.

Speed. Writing one token reads every weight once, so it waits for memory and not for arithmetic.
Weights of 16 bits stay as they are stored, and become float32, exactly, inside the processor.

Repeatability. Each output adds up its inputs from first to last, so a row of `x` gives the same
bits whatever rows are beside it and however many threads help. BLAS does not promise that.

A matrix is kept in panels of 16 outputs, shaped (outputs / 16, inputs, 16). A panel is read from
memory in one sweep, and its 16 sums fit the processor's vector registers.
"""

from typing import Any

import ml_dtypes
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic
from numpy.typing import NDArray

from nextword.models.transformer import threads
from nextword.models.transformer.threads import compiled

Array = NDArray[np.float32]

PANEL = 16
TILE_ROWS = 6  # this many rows share each read of a panel, which fills AVX2's 16 registers
TASK_ROWS, TASK_INPUTS = 96, 2048  # about how much of a product a thread takes at a time
PREFETCH_BYTES = 1024
SMALL=200_000

FORMATS = [np.dtype(np.float32), np.dtype(ml_dtypes.bfloat16)]
_triple, _, _features = cpu_target.target_context.codegen().magic_tuple()
if "x86" not in _triple or "+f16c" in _features:  # an old x86 cannot widen float16
    FORMATS.append(np.dtype(np.float16))


class Matrix:
    """Weights of the shape (outputs, inputs), in panels. The last is filled up with zeros."""

    def __init__(self, weights: NDArray[Any], bias: Array | None = None) -> None:
        self.outputs, self.inputs = weights.shape
        self.bias = bias
        dtype = weights.dtype if weights.dtype in FORMATS else np.float32
        self.panels = np.zeros((1, -(-self.outputs // PANEL), self.inputs, PANEL), dtype)
        for at, panel in zip(range(0, self.outputs, PANEL), self.panels[0], strict=True):
            rows = weights[at : at + PANEL]
            panel[:, : len(rows)] = rows.T
        self.format = FORMATS.index(dtype)
        self.bits = self.panels.view(np.uint16) if self.format else self.panels

    def __getitem__(self, rows: NDArray[np.int_]) -> Array:
        """Some rows, such as the embeddings of some tokens."""
        return self.panels[0, rows // PANEL, :, rows % PANEL].astype(np.float32)


def linear(x: Array, weight: Matrix) -> Array:
    """(rows, inputs) -> (rows, outputs)"""
    out = matmul(x[None], weight.bits, weight.format)[0, :, : weight.outputs]
    if weight.bias is not None:
        out += weight.bias
    return out


def matmul(x: Array, panels: NDArray[Any], format: int = 0) -> Array:
    """A stack of products: (n, rows, inputs) by (n, panels, inputs, 16) -> (n, rows, outputs)."""
    n, rows, _ = x.shape
    x, out = np.ascontiguousarray(x), np.empty((n, rows, panels.shape[1] * PANEL), np.float32)
    if rows * panels.size < SMALL:
        _multiply(np.empty(64, np.int64), x, panels, out, format)
    else:
        with team.lock:
            team.wake()
            _multiply(team.job, x, panels, out, format)
    return out


@intrinsic
def _tile(_: Any, args: Any) -> Any:
    def emit(_: Any, code: Any, __: Any, values: Any) -> None:
        dtype, rows, *rest = cgutils.unpack_tuple(code, values[0])
        done = code.append_basic_block()
        switch = code.switch(code.add(code.mul(dtype, I64(TILE_ROWS)), rows), done)
        for at, each in enumerate(FORMATS):
            for count in range(1, TILE_ROWS + 1):
                case = code.append_basic_block()
                switch.add_case(at * TILE_ROWS + count, case)
                code.position_at_end(case)
                _emit_tile(code, each, count, *rest)
                code.branch(done)
        code.position_at_end(done)

    return types.void(args), emit


I16, I32, I64, F32 = ir.IntType(16), ir.IntType(32), ir.IntType(64), ir.FloatType()
SUMS = ir.VectorType(F32, PANEL)


def _emit_tile(code, dtype, rows, inputs, x, out, out_row, w, w_panel, w_input, count):
    def pointer(kind, base, *steps):
        base = code.inttoptr(base, ir.IntType(8).as_pointer())
        for index, stride in steps:
            base = code.gep(base, [code.mul(index, stride)])
        return code.bitcast(base, kind.as_pointer())

    def shuffle(a, b, order):
        return code.shuffle_vector(a, b, ir.VectorType(I32, PANEL)(list(order)))

    def call(name, returns, *args):
        kind = ir.FunctionType(returns, [each.type for each in args])
        return code.call(cgutils.get_or_insert_function(code.module, kind, name), args)

    def load(*at):
        ahead = pointer(ir.IntType(8), w, *at, (I64(1), I64(PREFETCH_BYTES)))
        call("llvm.prefetch.p0", ir.VoidType(), ahead, I32(0), I32(3), I32(1))
        if dtype == np.float32:
            return code.load(pointer(SUMS, w, *at), align=4)
        if dtype == np.float16:
            return code.fpext(code.load(pointer(ir.VectorType(ir.HalfType(), PANEL), w, *at), align=2), SUMS)
        pairs = code.load(pointer(ir.VectorType(I32, PANEL // 2), w, *at), align=2)
        even, odd = code.shl(pairs, pairs.type(16)), code.and_(pairs, pairs.type(-(2**16)))
        return code.bitcast(shuffle(even, odd, range(PANEL)), SUMS)

    order = np.arange(PANEL).reshape(2 if dtype == ml_dtypes.bfloat16 else 1, -1).T.ravel().tolist()
    x_row = code.mul(inputs, I64(4))
    width = {1: 4, 2: 2, 3: 2}.get(rows, 1)
    last = code.sub(count, I64(1))
    with cgutils.for_range_slice(code, I64(0), count, I64(width)) as (first, _):
        panels = [call("llvm.smin.i64", I64, code.add(first, I64(j)), last) for j in range(width)]
        sums = {(r, j): cgutils.alloca_once(code, SUMS) for r in range(rows) for j in range(width)}
        for each in sums.values():
            code.store(SUMS(0.0), each)
        with cgutils.for_range(code, inputs) as loop:
            weights = [load((panel, w_panel), (loop.index, w_input)) for panel in panels]
            for (r, j), total in sums.items():
                one = code.load(pointer(F32, x, (I64(r), x_row), (loop.index, I64(4))))
                one = code.insert_element(SUMS(None), one, I32(0))
                product = shuffle(one, one, [0] * PANEL), weights[j]
                code.store(call("llvm.fmuladd.v16f32", SUMS, *product, code.load(total)), total)
        for (r, j), total in sums.items():
            to = pointer(SUMS, out, (I64(r), out_row), (panels[j], I64(4 * PANEL)))
            code.store(shuffle(code.load(total), SUMS(None), order), to, align=4)


@compiled
def _work(job):
    while True:
        task = threads.take(job)
        if task < 0:
            return
        dtype, rows, inputs, panels, step, x, out, w, w_matrix, w_panel, w_input = job[threads.ARGS : threads.ARGS + 11]
        task, panel = divmod(task, -(-panels // step))
        matrix, row = divmod(task, -(-rows // TASK_ROWS))
        panel, row, out_row = panel * step, row * TASK_ROWS, 4 * PANEL * panels
        for first in range(row, min(row + TASK_ROWS, rows), TILE_ROWS):
            at = matrix * rows + first
            _tile((dtype, min(TILE_ROWS, rows - first), inputs, x + at * inputs * 4,
                  out + at * out_row + panel * PANEL * 4, out_row,
                  w + matrix * w_matrix + panel * w_panel, w_panel, w_input, min(step, panels - panel)))
        threads.finish(job)


@compiled
def _help(job):
    while threads.wait_for_tasks(job):
        _work(job)


def _array(dtype, ndim, layout):
    return types.Array(dtype, ndim, layout, readonly=True)


@compiled([f"void(i8[::1], f4[:, :, ::1], {each}[:, :, :, :], f4[:, :, ::1], i8)" for each in ("f4", "u2")])
def _multiply(job, x, w, out, dtype):
    (n, rows, inputs), panels = x.shape, w.shape[1]
    step = 4 * max(1, TASK_INPUTS // (4 * inputs))
    args = (dtype, rows, inputs, panels, step, np.int64(x.ctypes.data), np.int64(out.ctypes.data), np.int64(w.ctypes.data), *w.strides[:3])
    for at, each in enumerate(args):
        job[threads.ARGS + at] = each
    threads.start(job, n * -(-rows // TASK_ROWS) * -(-panels // step))
    _work(job)
    threads.join(job)


team = threads.Team(_help)
_help(team.job)
