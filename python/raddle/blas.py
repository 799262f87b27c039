"""The common routines of the BLAS, on arrays of any library.

Types are float32, float64, complex64, complex128, float16 and bfloat16; others are promoted as NumPy would. Transposed
and sliced views are used in place. On arrays that are all on the GPU, a call is queued on the current stream. Arrays in
host memory are computed on by the CPU, unless `device` says otherwise.
"""

from collections.abc import Iterable
from ctypes import byref, c_int64, c_void_p
from typing import Any

import numpy as np

from . import _bands, _structs
from ._arrays import TYPE_BYTES, TYPE_CODES, Operand, Tensor, queue_for
from ._device import DeviceLike, device_of
from ._errors import InvalidError
from ._libraries import Shape
from ._native import Handle, check, lib

__all__ = ["asum", "axpy", "dot", "gemm", "gemv", "ger", "iamax", "nrm2", "scal", "symm", "syrk", "trsm"]

_REAL_OF = {"float32": "float32", "float64": "float64", "complex64": "float32", "complex128": "float64"}
_REAL_OF |= {"float16": "float32", "bfloat16": "float32"}
_CONJUGATE, _SYMMETRIC, _UNIT_DIAGONAL = 1, 8, 32
_SUM_OF_MAGNITUDES, _NORM, _INDEX_OF_LARGEST_MAGNITUDE = 1, 2, 3


def _scalar(value: complex) -> _structs.Scalar:
    return _structs.Scalar(complex(value).real, complex(value).imag)


def _common_type(operands: list[Operand]) -> str:
    types = {operand.type for operand in operands}
    if len(types) == 1 and types <= _REAL_OF.keys():
        return types.pop()
    for name in types:
        if not name.startswith(("bool", "int", "uint", "float", "bfloat", "complex")):
            raise InvalidError(f"an array of {name} holds no numbers")
    promoted = np.result_type(*(name.replace("bfloat16", "float32") for name in types))
    return promoted.name if promoted.name in _REAL_OF else "complex128" if promoted.kind == "c" else "float64"


def _steps(operand: Operand) -> list[int] | None:
    """Its strides in elements, or None if the library cannot follow them."""
    shape, size = operand.array.shape, TYPE_BYTES[operand.type]
    strides = [
        step if length > 1 else size for length, step in zip(shape, operand.library.strides(operand.array), strict=True)
    ]
    if 0 in shape:
        return [1] * len(shape)
    if any(step <= 0 or step % size for step in strides):
        return None
    steps = [step // size for step in strides]
    if len(shape) < 2 or min(shape[-2:]) <= 1:
        return steps
    is_plain = (steps[-1] == 1 and steps[-2] >= shape[-1]) or (steps[-2] == 1 and steps[-1] >= shape[-2])
    return steps if is_plain else None


def _span(operand: Operand) -> range:
    """The addresses from its first element to its last."""
    shape, start = operand.array.shape, operand.library.address(operand.array)
    last = sum((length - 1) * step for length, step in zip(shape, _steps(operand) or (), strict=True))
    return range(start, start if 0 in shape else start + (last + 1) * TYPE_BYTES[operand.type])


class _Call:
    """Brings the operands to one type and within reach of one device."""

    def __init__(self, device: DeviceLike, out: Tensor, *inputs: Tensor) -> None:
        self.out = out
        given = [Operand(array) for array in (*inputs, *([] if out is None else [out]))]
        self.model = max(given, key=lambda it: (it.place != "cpu", type(it.array) is not np.ndarray))
        place = self.model.place
        self.device = device_of(device or (place if place.startswith("cuda") else "cpu"))
        self.type = _common_type(given)
        if (
            out is not None
            and (wanted := given[-1].type) in _REAL_OF
            and ("complex" in wanted) >= ("complex" in self.type)
        ):
            typed = [
                it for it, array in zip(given, inputs, strict=False) if it.type in _REAL_OF and hasattr(array, "dtype")
            ]
            self.type = _common_type([*typed, given[-1]])  # lists and integers may narrow, but no array of floats
        self.inputs = [self._usable(operand.within_reach(self.device)) for operand in given[: len(inputs)]]
        self.used: list[Operand] = []
        self._order: tuple[Handle, bool] | None = None

    def _usable(self, operand: Operand) -> Operand:
        return operand if operand.type == self.type and _steps(operand) is not None else operand.packed(self.type)

    def shapes(self, *dimensions: tuple[int, ...]) -> list[Shape]:
        for operand, allowed in zip(self.inputs, dimensions, strict=True):
            if operand.array.ndim not in allowed:
                wanted = " or ".join(map(str, allowed))
                raise InvalidError(f"an operand has shape {tuple(operand.array.shape)}, and needs {wanted} dimensions")
        return [tuple(operand.array.shape) for operand in self.inputs]

    def result(self, shape: Shape, kind: str | None = None) -> Operand:
        """The caller's array, which no input may then overlap, or a new one."""
        if self.out is None:
            is_near = self.model.place in ("cpu", self.device.name)
            self.target = (
                self.model.empty(shape, kind or self.type) if is_near else Operand(np.empty(shape, kind or self.type))
            )
            return self.target
        target = self.target = Operand(self.out)
        if not target.is_writable_in_place(self.out) or target.type != self.type or _steps(target) is None:
            raise InvalidError(
                f"the result must be a writable array of {self.type}, with its rows or columns contiguous"
            )
        if target.place not in ("cpu", self.device.name):
            raise InvalidError(f"the result is on {target.place}, and the work on {self.device.name}")
        if tuple(target.array.shape) != shape:
            raise InvalidError(f"the result has shape {tuple(target.array.shape)}, and must have {shape}")
        target.library.mark_changed(target.array)
        written = _span(target)
        for number, operand in enumerate(self.inputs):
            if (read := _span(operand)).start < written.stop and written.start < read.stop:
                self.inputs[number] = Operand(operand.library.copy(operand.array))
        return target

    def matrix(self, operand: Operand, flags: int = 0, transposed: bool = False) -> _structs.Matrix:
        """A vector is a column."""
        shape, steps = [*operand.array.shape], [*(_steps(operand) or ())]
        if len(shape) == 1:
            shape, steps = [*shape, 1], [*steps, 1]
        if transposed:
            shape[-2:], steps[-2:] = shape[:-3:-1], steps[:-3:-1]
        view = _structs.sized(_structs.Matrix, type=TYPE_CODES[operand.type], flags=flags)
        (view.rows, view.columns), (view.row_step, view.column_step) = shape[-2:], steps[-2:]
        view.batch_step = steps[0] if len(shape) == 3 and shape[0] > 1 else 0
        span = _span(operand)
        if operand.place == "cpu":
            view.data = span.start
        else:
            view.buffer = view.owner = self.device._buffer(len(span), span.start)
        view.source = operand, transposed
        self.used.append(operand)
        return view

    def order(self) -> tuple[Handle, bool]:
        """Once every matrix is made: the queue, and whether the call waits for it."""
        self._order = self._order or queue_for(self.device, self.used)
        return self._order

    def sent(self, view: _structs.Matrix) -> _structs.Matrix:
        """An input in the device's own memory, so that each band need not send it again."""
        operand, transposed = view.source
        if operand.place != "cpu" or self.device.name == "cpu":
            return view
        if len(_span(operand)) > operand.array.nbytes:
            operand = operand.packed()
        try:
            buffer = self.device._buffer(len(span := _span(operand)))
        except MemoryError:  # its bands may yet fit
            return view
        view = self.matrix(operand, view.flags, transposed)
        view.data = None
        view.buffer = view.owner = buffer
        check(lib.raddle_buffer_write(self.order()[0], buffer, c_int64(0), c_void_p(span.start), c_int64(len(span))))
        return view

    def run(self, function: Any, *arguments: Any) -> Tensor:
        return self.run_each(function, [(*arguments, 1)])

    def run_each(self, function: Any, calls: Iterable[tuple[Any, ...]]) -> Tensor:
        """A call is its arguments, and then the size of its batch."""
        queue, must_finish = self.order()
        for *arguments, batch in calls:
            passed = (byref(it) if isinstance(it, _structs.Matrix) else it for it in arguments)
            try:
                if batch:
                    check(function(queue, *passed, byref(_structs.sized(_structs.BlasOptions, batch=batch))))
            finally:  # even after Ctrl-C, since the operands may then be freed
                if must_finish:
                    check(lib.raddle_queue_finish(queue))
        return self.model.like(self.target.array) if self.out is None else self.out


def _multiply(call: _Call, alpha: complex, a: Any, b: Any, beta: complex, c: Any, batch: int = 1) -> Tensor:
    if call.out is None and beta:
        raise InvalidError("beta needs an array to add to")
    most = _bands.most_work(call.device, call.type)
    is_cut = _bands.is_long_product(most, a, b, c, batch) and call.order()[1]
    bands = _bands.of_product(most, call.sent(a), call.sent(b), c, batch) if is_cut else [(a, b, c, batch)]
    calls = ((_scalar(alpha), left, right, _scalar(beta), *rest) for left, right, *rest in bands)
    return call.run_each(lib.raddle_blas_multiply, calls)


def _triangle(lower: bool) -> int:
    return _bands.LOWER if lower else _bands.UPPER


def gemm(
    a: Tensor, b: Tensor, out: Tensor = None, *, alpha: complex = 1, beta: complex = 0, device: DeviceLike = None
) -> Tensor:
    """alpha a @ b + beta out, in `out` if it is given. Either factor may be a stack of matrices."""
    call = _Call(device, out, a, b)
    left, right = call.shapes((2, 3), (2, 3))
    try:
        stack = np.broadcast_shapes(left[:-2], right[:-2])
    except ValueError:
        raise InvalidError(f"stacks of {left[0]} and {right[0]} matrices cannot be multiplied") from None
    c = call.matrix(call.result((*stack, left[-2], right[-1])))
    return _multiply(call, alpha, call.matrix(call.inputs[0]), call.matrix(call.inputs[1]), beta, c, *stack)


def gemv(
    a: Tensor, x: Tensor, out: Tensor = None, *, alpha: complex = 1, beta: complex = 0, device: DeviceLike = None
) -> Tensor:
    """alpha a @ x + beta out, in `out` if it is given."""
    call = _Call(device, out, a, x)
    y = call.matrix(call.result(call.shapes((2,), (1,))[0][:1]))
    return _multiply(call, alpha, call.matrix(call.inputs[0]), call.matrix(call.inputs[1]), beta, y)


def ger(x: Tensor, y: Tensor, out: Tensor = None, *, alpha: complex = 1, device: DeviceLike = None) -> Tensor:
    """alpha times the outer product, added to `out` if it is given."""
    call = _Call(device, out, x, y)
    rows, columns = call.shapes((1,), (1,))
    a = call.matrix(call.result(rows + columns))
    return _multiply(call, alpha, call.matrix(call.inputs[0]), call.matrix(call.inputs[1], 0, True), out is not None, a)


def symm(
    a: Tensor,
    b: Tensor,
    out: Tensor = None,
    *,
    alpha: complex = 1,
    beta: complex = 0,
    lower: bool = False,
    device: DeviceLike = None,
) -> Tensor:
    """As gemm, for a symmetric `a` of which only one triangle is read. `b` may be a vector."""
    call = _Call(device, out, a, b)
    c = call.matrix(call.result(call.shapes((2,), (1, 2))[1]))
    symmetric = call.matrix(call.inputs[0], _triangle(lower) | _SYMMETRIC)
    return _multiply(call, alpha, symmetric, call.matrix(call.inputs[1]), beta, c)


def syrk(
    a: Tensor, out: Tensor, *, alpha: complex = 1, beta: complex = 0, lower: bool = False, device: DeviceLike = None
) -> Tensor:
    """alpha a @ a.T + beta out, in one triangle of `out`. The other is left alone."""
    if out is None:
        raise InvalidError("syrk needs an array for its result")
    call = _Call(device, out, a)
    c = call.matrix(call.result(call.shapes((2,))[0][:1] * 2), _triangle(lower) | _SYMMETRIC)
    return _multiply(call, alpha, call.matrix(call.inputs[0]), call.matrix(call.inputs[0], 0, True), beta, c)


def trsm(
    a: Tensor,
    b: Tensor,
    *,
    alpha: complex = 1,
    lower: bool = False,
    unit_diagonal: bool = False,
    device: DeviceLike = None,
) -> Tensor:
    """The x of a @ x = alpha b, for a triangular `a`. `b` is a matrix or a vector, and is left alone."""
    call = _Call(device, None, a, b)
    call.shapes((2,), (1, 2))
    call.target = Operand(call.inputs[1].library.copy(call.inputs[1].array))
    triangular = call.matrix(call.inputs[0], _triangle(lower) | (_UNIT_DIAGONAL if unit_diagonal else 0))
    sides, most = call.matrix(call.target), _bands.most_work(call.device, call.type)
    bands: Iterable[_structs.Matrix] = [sides]
    if _bands.is_long_solution(most, sides) and call.order()[1]:
        triangular, bands = call.sent(triangular), _bands.of_solution(most, sides)
    return call.run_each(lib.raddle_blas_solve, ((_scalar(alpha), triangular, band, 1) for band in bands))


def axpy(alpha: complex, x: Tensor, y: Tensor, *, device: DeviceLike = None) -> Tensor:
    """Adds alpha x to y, in place."""
    if y is None:
        raise InvalidError("axpy needs an array to add to")
    call = _Call(device, y, x)
    target = call.matrix(call.result(call.shapes((1, 2))[0]))
    return call.run(lib.raddle_blas_add, _scalar(alpha), call.matrix(call.inputs[0]), _scalar(1), target)


def scal(alpha: complex, x: Tensor, *, device: DeviceLike = None) -> Tensor:
    """Multiplies x by alpha, in place."""
    if np.ndim(x) not in (1, 2):
        raise InvalidError("scal takes a vector or a matrix")
    call = _Call(device, x)
    return call.run(lib.raddle_blas_scale, _scalar(alpha), call.matrix(call.result(tuple(np.shape(x)))))


def dot(x: Tensor, y: Tensor, *, conjugate: bool = False, device: DeviceLike = None) -> Tensor:
    """The sum of the products, with `conjugate` those of x's conjugate. Like each scalar, it stays on the GPU."""
    call = _Call(device, None, x, y)
    left, right = call.shapes((1,), (1,))
    if left != right:
        raise InvalidError(f"x has {left[0]} elements, and y has {right[0]}")
    row = call.matrix(call.inputs[0], _CONJUGATE if conjugate and "complex" in call.type else 0, True)
    return _multiply(call, 1, row, call.matrix(call.inputs[1]), 0, call.matrix(call.result((1,))))[0]


def _reduce(reduction: int, x: Tensor, device: DeviceLike) -> Tensor:
    call = _Call(device, None, x)
    call.shapes((1,))
    result = call.result((1,), "int64" if reduction == _INDEX_OF_LARGEST_MAGNITUDE else _REAL_OF[call.type])
    return call.run(lib.raddle_blas_reduce, reduction, call.matrix(call.inputs[0]), call.matrix(result))[0]


def nrm2(x: Tensor, *, device: DeviceLike = None) -> Tensor:
    """The Euclidean length, without overflow on the way."""
    return _reduce(_NORM, x, device)


def asum(x: Tensor, *, device: DeviceLike = None) -> Tensor:
    """The sum of the magnitudes. That of a complex number is |real| + |imaginary|."""
    return _reduce(_SUM_OF_MAGNITUDES, x, device)


def iamax(x: Tensor, *, device: DeviceLike = None) -> Tensor:
    """The index, from 0, of the first element of the largest magnitude; -1 for an empty vector."""
    return _reduce(_INDEX_OF_LARGEST_MAGNITUDE, x, device)
