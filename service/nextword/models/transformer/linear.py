"""The matrix product, where a transformer spends most of its time. `linear(x, w)` is `x @ w.T`.

You can take that on trust and skip this file. It is our own, and not NumPy's, for two reasons.

Speed. Writing one token reads every weight once, so it waits for memory and not for arithmetic.
Weights of 16 bits therefore stay as they are stored, and become float32 inside the processor.

Repeatability. Each output adds up its inputs from first to last, so a row of `x` gives the same
bits whatever rows are beside it and however many threads help. BLAS does not promise that.

A matrix is kept in panels of 16 outputs, shaped (outputs / 16, inputs, 16). A panel is read from
memory in one sweep, and its 16 sums are one vector, which the processor works on all at once:

    for i in range(inputs):
        sums += x[row, i] * panel[i]
"""

# mypy: disable-error-code="no-untyped-call, call-arg"

from typing import Any

import ml_dtypes
import numba
import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic
from numpy.typing import NDArray

from nextword.models.transformer import threads
from nextword.models.transformer.threads import ARGUMENTS, Board, compiled

Array = NDArray[np.float32]

PANEL = 16
TILE_ROWS = 6  # up to this many rows share each read of a panel
TASK_ROWS, TASK_INPUTS = 96, 2048  # about how much of a product a thread takes at a time
WORTH_SHARING = 200_000  # multiplications
PREFETCH_BYTES = 1024  # weights are asked for this far ahead of their use

DTYPES = [np.dtype(np.float32), np.dtype(ml_dtypes.bfloat16)]
_processor, _, _features = cpu_target.target_context.codegen().magic_tuple()
if "x86" not in _processor or "+f16c" in _features:  # an old x86 cannot widen float16
    DTYPES.append(np.dtype(np.float16))
MAX_SUMS = 24 if "+avx512f" in _features else 6  # the vectors of sums that fit in the registers


class Matrix:
    """Weights of the shape (outputs, inputs), in panels. The last is filled up with zeros."""

    def __init__(self, weights: NDArray[Any], bias: Array | None = None) -> None:
        (self.outputs, self.inputs), self.bias = weights.shape, bias
        self.dtype_id = DTYPES.index(weights.dtype) if weights.dtype in DTYPES else 0
        shape = (-(-self.outputs // PANEL), self.inputs, PANEL)
        self.panels = np.zeros(shape, DTYPES[self.dtype_id])
        for at, panel in enumerate(self.panels):
            rows = weights[at * PANEL : (at + 1) * PANEL]
            panel[:, : len(rows)] = rows.T
        self.bits = self.panels[None].view("u2" if self.dtype_id else "f4")  # types numba knows

    def __getitem__(self, rows: NDArray[np.int_]) -> Array:
        """Some rows, such as the embeddings of some tokens."""
        return self.panels[rows // PANEL, :, rows % PANEL].astype(np.float32)


def linear(x: Array, weight: Matrix) -> Array:
    """(rows, inputs) -> (rows, outputs)"""
    out = matmul(x[None], weight.bits, weight.dtype_id)[0, :, : weight.outputs]
    if weight.bias is not None:
        out += weight.bias
    return out


def matmul(x: Array, panels: NDArray[Any], dtype_id: int = 0) -> Array:
    """A stack of products: (n, rows, inputs) by (n, panels, inputs, 16) -> (n, rows, outputs)."""
    n, rows, _ = x.shape
    x, out = np.ascontiguousarray(x), np.empty((n, rows, panels.shape[1] * PANEL), np.float32)
    if rows * panels.size < WORTH_SHARING:
        _multiply(np.empty(threads.BOARD_SIZE, np.int64), x, panels, out, dtype_id)
    else:
        with helpers.lock:
            helpers.wake()
            _multiply(helpers.board, x, panels, out, dtype_id)
    return out


# The innermost loops are written as LLVM's instructions, since numba has no vectors of its own.
# LLVM turns a vector of 16 into whatever the processor has: AVX2, AVX-512 or NEON.

BYTE, I32, I64, F32 = ir.IntType(8), ir.IntType(32), ir.IntType(64), ir.FloatType()
VECTOR = ir.VectorType(F32, PANEL)


def _emit_tile(code: Any, dtype: np.dtype[Any], rows: int, arguments: list[Any]) -> None:
    """The code that multiplies a few rows by `count` panels. Addresses and strides are in bytes."""
    inputs, count, x, out, out_stride, w, panel_stride, input_stride = arguments

    def pointer(kind: Any, base: Any, *steps: tuple[Any, Any]) -> Any:
        address = code.inttoptr(base, BYTE.as_pointer())
        for index, stride in steps:
            address = code.gep(address, [code.mul(index, stride)])
        return code.bitcast(address, kind.as_pointer())

    def call(name: str, returns: Any, *args: Any) -> Any:
        kind = ir.FunctionType(returns, [each.type for each in args])
        return code.call(cgutils.get_or_insert_function(code.module, kind, name), args)

    def shuffle(a: Any, b: Any, order: Any) -> Any:
        return code.shuffle_vector(a, b, ir.VectorType(I32, PANEL)(list(order)))

    def load_weights(*steps: tuple[Any, Any]) -> Any:
        ahead = pointer(BYTE, w, *steps, (I64(PREFETCH_BYTES), I64(1)))
        call("llvm.prefetch.p0", ir.VoidType(), ahead, I32(0), I32(3), I32(1))
        if dtype == np.float32:
            return code.load(pointer(VECTOR, w, *steps), align=4)
        if dtype == np.float16:
            halves = code.load(pointer(ir.VectorType(ir.HalfType(), PANEL), w, *steps), align=2)
            return code.fpext(halves, VECTOR)
        # A bfloat16 is the top half of a float32, so a shift and a mask widen a pair of them.
        pairs = code.load(pointer(ir.VectorType(I32, PANEL // 2), w, *steps), align=2)
        evens, odds = code.shl(pairs, pairs.type(16)), code.and_(pairs, pairs.type(-(2**16)))
        return code.bitcast(shuffle(evens, odds, range(PANEL)), VECTOR)

    evens_and_odds = [at // 2 + at % 2 * PANEL // 2 for at in range(PANEL)]
    order = evens_and_odds if dtype == ml_dtypes.bfloat16 else range(PANEL)
    width = max(each for each in (1, 2, 4) if each * rows <= MAX_SUMS)  # panels at once
    x_stride, last = code.mul(inputs, I64(4)), code.sub(count, I64(1))
    with cgutils.for_range_slice(code, I64(0), count, I64(width)) as (first, _):
        panels = [call("llvm.smin.i64", I64, code.add(first, I64(p)), last) for p in range(width)]
        sums = {at: cgutils.alloca_once(code, VECTOR) for at in np.ndindex(rows, width)}
        for total in sums.values():
            code.store(VECTOR(0.0), total)
        with cgutils.for_range(code, inputs) as i:
            weights = [load_weights((p, panel_stride), (i.index, input_stride)) for p in panels]
            for (r, p), total in sums.items():  # sums += x[r, i] * panel[i]
                number = code.load(pointer(F32, x, (I64(r), x_stride), (i.index, I64(4))))
                number = code.insert_element(VECTOR(None), number, I32(0))
                terms = shuffle(number, number, [0] * PANEL), weights[p], code.load(total)
                code.store(call("llvm.fmuladd.v16f32", VECTOR, *terms), total)
        for (r, p), total in sums.items():
            target = pointer(VECTOR, out, (I64(r), out_stride), (panels[p], I64(4 * PANEL)))
            code.store(shuffle(code.load(total), VECTOR(None), order), target, align=4)


@intrinsic
def _tile(_: Any, arguments: Any) -> Any:
    """There is a version of the loops for each dtype and number of rows. This picks one."""

    def emit(context: Any, code: Any, signature: Any, args: Any) -> None:
        dtype_id, rows, *rest = cgutils.unpack_tuple(code, args[0])
        for at, dtype in enumerate(DTYPES):
            with code.if_then(code.icmp_signed("==", dtype_id, I64(at))):
                for count in range(1, TILE_ROWS + 1):
                    with code.if_then(code.icmp_signed("==", rows, I64(count))):
                        _emit_tile(code, dtype, count, rest)

    return numba.void(arguments), emit


@compiled()
def _do_tasks(board: Board) -> None:
    """A task is up to TASK_ROWS rows by `step` panels, in one product of the stack."""
    task = threads.take(board)
    while task >= 0:
        dtype_id, rows, inputs, panels, step, x, out, w = board[ARGUMENTS : ARGUMENTS + 8]
        product_stride, panel_stride, input_stride = board[ARGUMENTS + 8 : ARGUMENTS + 11]
        task, panel = divmod(task, -(-panels // step))
        product, row = divmod(task, -(-rows // TASK_ROWS))
        panel, row, out_stride = panel * step, row * TASK_ROWS, 4 * PANEL * panels
        w += product * product_stride + panel * panel_stride
        for first in range(row, min(row + TASK_ROWS, rows), TILE_ROWS):
            at = product * rows + first
            sizes = min(TILE_ROWS, rows - first), inputs, min(step, panels - panel)
            addresses = x + at * 4 * inputs, out + at * out_stride + panel * 4 * PANEL
            _tile((dtype_id, *sizes, *addresses, out_stride, w, panel_stride, input_stride))
        threads.mark_done(board)
        task = threads.take(board)


@compiled([f"void(i8[::1], f4[:,:,::1], {w}[:,:,:,:], f4[:,:,::1], i8)" for w in ("f4", "u2")])
def _multiply(board: Board, x: Array, w: NDArray[Any], out: Array, dtype_id: int) -> None:
    (n, rows, inputs), panels = x.shape, w.shape[1]
    if w.shape != (n, panels, inputs, PANEL):  # nothing below checks its bounds
        raise ValueError("The shapes of this product do not fit.")
    step = 4 * max(TASK_INPUTS // (4 * inputs), 1)
    addresses = np.int64(x.ctypes.data), np.int64(out.ctypes.data), np.int64(w.ctypes.data)
    tasks = n * -(-rows // TASK_ROWS) * -(-panels // step)
    threads.post(board, tasks, (dtype_id, rows, inputs, panels, step, *addresses, *w.strides))
    _do_tasks(board)
    threads.wait_until_done(board)


@compiled("void(i8[::1])")
def _help(board: Board) -> None:
    while threads.wait_for_tasks(board):
        _do_tasks(board)


helpers = threads.Helpers(_help)
