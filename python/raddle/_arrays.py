"""Turns the arrays that people have into the library's views, copying only where it must."""

from collections.abc import Set, ValuesView
from ctypes import sizeof
from struct import Struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._device import Device
from ._errors import InvalidError
from ._libraries import NUMPY, Shape, address_of, library_of, name_of
from ._native import Handle, check, lib
from ._structs import Array

# A NumPy, PyTorch, CuPy or JAX array, or anything that NumPy can read. A result is of the same library, and device.
Tensor = Any

TYPES = ("float32", "float16", "bfloat16", "uint8", "int8", "float64", "int32", "int64", "complex64", "complex128")
TYPE_CODES = {name: code for code, name in enumerate(TYPES)}
TYPE_BYTES = dict(zip(TYPES, (4, 2, 2, 1, 1, 8, 4, 8, 8, 16), strict=True))
NARROW_TYPES = TYPES[:5]
_REAL_TYPES = TYPES[:8]
_ARRAY_BYTES = sizeof(Array)
_pack_array = Struct("IiPqqqPq").pack
_FLOAT32 = np.dtype(np.float32)


class Operand:
    """An array of any library."""

    __slots__ = ("array", "library", "place", "type")

    def __init__(self, given: Tensor) -> None:
        self.library = library = library_of(given)
        self.array = array = library.adopt(given)
        self.place = library.place(array)
        self.type = library.type(array)

    def packed(self, kind: str | None = None) -> "Operand":
        return Operand(self.library.packed(self.array, kind or self.type))

    def on_host(self) -> "Operand":
        return self if self.place == "cpu" else Operand(self.library.to_host(self.array))

    def within_reach(self, device: Device | None) -> "Operand":
        """Itself if it is on the host or the device, and otherwise a copy on the host."""
        return self if device and self.place == device.name else self.on_host()

    def is_writable_in_place(self, given: Tensor) -> bool:
        """Whether writing to it changes the array that it was made from."""
        if isinstance(given, np.ndarray):
            return given.flags.writeable and given.flags.aligned and given.dtype.isnative
        is_own = self.library is not NUMPY and self.library.is_mutable
        return is_own and self.library.address(self.array) == self.library.address(given)

    def empty(self, shape: Shape, kind: str) -> "Operand":
        """A new array beside this one."""
        return Operand(self.library.empty(self.array, shape, kind))

    def like(self, result: Tensor) -> Tensor:
        """Brings a result that was made in NumPy to this array's library and place."""
        if self.library is NUMPY:
            return result
        return self.library.usual(self.library.from_host(self.array, result) if type(result) is np.ndarray else result)

    def queue(self, device: Device) -> Handle | None:
        """The queue on which other work with this array is ordered, if there is one."""
        stream = self.library.stream(self.array) if self.place != "cpu" else None
        return device._queue(*stream) if stream else None

    def wait(self, device: Device) -> None:
        """For the work on its stream, if it is on this device."""
        if self.place == device.name and (queue := self.queue(device)):
            check(lib.raddle_queue_finish(queue))


def numbers(given: Tensor, what: str) -> Operand:
    """Real numbers, of a type that the library has."""
    operand = Operand(given)
    if operand.type in _REAL_TYPES:
        return operand
    if operand.type == "bool":
        return operand.packed("uint8")
    if not operand.type.startswith(("int", "uint", "float", "object")):
        raise InvalidError(f"the {what} are {operand.type}; they must be real numbers")
    if hasattr(given, "toarray"):
        raise InvalidError(f"the {what} are a sparse matrix; make them dense with toarray()")
    return operand.packed("float64")


def view_of(operand: Operand, device: Device | None, rows: int, columns: int) -> Array:
    """A view of memory that is within reach. In a buffer, it must be packed."""
    address = operand.library.address(operand.array)
    if device and operand.place != "cpu":
        buffer = device._buffer(rows * columns * TYPE_BYTES[operand.type], address)
        view = Array(_ARRAY_BYTES, TYPE_CODES[operand.type], None, rows, columns, 0, buffer)
        view.owner = operand, buffer
    else:
        view = Array(_ARRAY_BYTES, TYPE_CODES[operand.type], address, rows, columns)
        view.owner = operand
    return view


def rows_view(vectors: Operand, what: str, device: Device | None = None, *, waits: bool = True) -> Array:
    """A view of one vector or of rows of them. If they are on `device` they stay there, and are waited for.

    A call with several arrays on one stream turns `waits` off, and waits once when it has them all.
    """
    if vectors.place != "cpu":
        vectors = vectors.within_reach(device)
    shape = vectors.array.shape
    if len(shape) not in (1, 2):
        raise InvalidError(f"the {what} have shape {tuple(shape)}; they must be one vector, or a vector in each row")
    rows, columns = shape if len(shape) == 2 else (1, shape[0])
    if device and vectors.place != "cpu":
        vectors = vectors.packed(None if vectors.type in NARROW_TYPES else "float32")
        if waits:
            vectors.wait(device)
        return view_of(vectors, device, rows, columns)
    strides, size = vectors.library.strides(vectors.array), TYPE_BYTES[vectors.type]
    if strides[-1] != size or (rows > 1 and strides[0] < columns * size):
        return view_of(vectors.packed(), None, rows, columns)
    view = view_of(vectors, None, rows, columns)
    if rows > 1:
        view.row_bytes = strides[0]
    return view


def new_result(
    model: Operand, device: Device, kind: str, shape: Shape, rows: int, columns: int, *, waits: bool = True
) -> tuple[Tensor, Array]:
    """An array and a view of it: beside `model` if that is on the GPU `device`, and else in NumPy."""
    if model.place == "cpu" or model.place != device.name:
        array = np.empty(shape, kind)
        return array, host_view(array.reshape(rows, columns))
    made = model.empty(shape, kind)
    if waits:
        model.wait(device)  # earlier work on the stream may still use its memory
    return made.array, view_of(made, device, rows, columns)


def host_view(array: NDArray[Any]) -> Array:
    """A view of a packed NumPy array. A one-dimensional one is a column."""
    columns = array.shape[1] if array.ndim > 1 else 1
    view = Array(_ARRAY_BYTES, TYPE_CODES[name_of(array.dtype)], address_of(array), len(array), columns)
    view.owner = array
    return view


def quick_view(rows: NDArray[Any], kind: str) -> bytes:
    """host_view's bytes, which are much quicker to make and to pass. They do not keep the rows alive."""
    return _pack_array(_ARRAY_BYTES, TYPE_CODES[kind], address_of(rows), *rows.shape, 0, 0, 0)


def is_ready(given: Tensor) -> bool:
    """Whether it is rows that quick_view can take as they are."""
    return type(given) is np.ndarray and given.dtype is _FLOAT32 and given.ndim == 2 and given.flags.c_contiguous


def host_array(given: Tensor) -> NDArray[Any]:
    operand = Operand(list(given) if isinstance(given, Set | ValuesView) else given)
    array = operand.library.to_host(operand.array)
    is_boxed = operand.type == "object" and all(isinstance(it, bool | np.bool_) for it in array.flat)
    return array.astype(bool) if is_boxed else array  # as pandas keeps a column of booleans that once had a gap


def refuse_booleans(kind: str, what: str) -> None:
    """A mask would pass for the numbers 0 and 1."""
    if kind == "bool":
        raise InvalidError(f"the {what} are booleans; they must be whole numbers, such as numpy.flatnonzero gives")


def column(given: Tensor, what: str, kind: str) -> NDArray[Any]:
    """Packed values of this type, on the host. Whole numbers must arrive unchanged."""
    array = host_array(given)
    if array.ndim > 2 or (array.ndim == 2 and array.shape[1] != 1):
        raise InvalidError(f"the {what} have shape {array.shape}; they must have one dimension")
    if array.dtype.kind in "cUSMm":
        raise InvalidError(f"the {what} are {array.dtype}; they must be real numbers")
    if kind == "int64" and array.size:
        refuse_booleans(name_of(array.dtype), what)
    with np.errstate(invalid="ignore"):
        converted = np.asarray(array.reshape(-1), kind, order="C")
    if converted.dtype.kind in "iu" and array.dtype != kind and not np.array_equal(converted, array.reshape(-1)):
        raise InvalidError(f"the {what} must be whole numbers that fit {kind}")
    return converted


def queue_for(device: Device, operands: list[Operand]) -> tuple[Handle, bool]:
    """The queue for work on these arrays, and whether to wait for it: yes, unless one stream orders them all."""
    queues = [operand.queue(device) for operand in operands]
    first = next((queue for queue in queues if queue), device._queue())
    for other in queues:
        if other and other is not first:
            check(lib.raddle_queue_finish(other))
    return first, not queues or any(queue is not first for queue in queues)
