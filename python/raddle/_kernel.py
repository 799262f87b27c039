"""Kernels of the user's own."""

import itertools
import operator
from ctypes import byref, c_int64, c_void_p
from typing import Any, NamedTuple

import numpy as np

from . import _structs
from ._arrays import Operand, queue_for
from ._device import DeviceLike, device_of
from ._errors import InvalidError
from ._native import Handle, PathLike, check, handle_type, lib, text

_KernelHandle = handle_type("raddle_kernel_free")
_MOST_QUEUED_KERNELS = 64
_TYPES = {"float": "f4", "double": "f8", "i8": "i1", "u8": "u1", "u16": "u2", "i32": "i4", "int": "i4", "u32": "u4"}
_TYPES |= {"rd_atomic": "u4", "i64": "i8", "u64": "u8"}


class _Parameter(NamedTuple):
    name: str
    type: "np.dtype[Any] | None"  # None for a type of the user's own
    is_buffer: bool
    is_const: bool


def _bytes_of(parameter: _Parameter, given: Any) -> "np.ndarray[Any, Any]":
    if parameter.type is None:
        if isinstance(given, np.generic | np.ndarray | bytes):
            return np.ascontiguousarray(given)
        raise InvalidError(f"{parameter.name} has a type of the kernel's own: give a NumPy value or bytes")
    if parameter.type.kind == "f":
        return np.array(float(given), parameter.type)
    if not np.iinfo(parameter.type).min <= operator.index(given) <= np.iinfo(parameter.type).max:
        raise InvalidError(f"{parameter.name} is {parameter.type}, which cannot hold {given}")
    return np.array(given, parameter.type)


def _array_for(parameter: _Parameter, given: Any) -> Operand:
    """An input is packed if it is not yet. A result is the caller's own memory."""
    operand, wanted = Operand(given), parameter.type
    if wanted is not None and parameter.is_const and isinstance(given, list | tuple):
        return Operand(np.array(given, wanted))
    is_bits = wanted is not None and wanted.name == "uint16" and operand.type in ("float16", "bfloat16")
    if wanted is not None and operand.type.removeprefix("u") != wanted.name.removeprefix("u") and not is_bits:
        raise InvalidError(f"{parameter.name} must be an array of {wanted}, not of {operand.type}")
    packed = Operand(np.asarray(operand.array, order="C")) if type(operand.array) is np.ndarray else operand.packed()
    if parameter.is_const:
        return packed
    is_packed = packed.library.address(packed.array) == operand.library.address(operand.array)
    if not (is_packed and operand.is_writable_in_place(given)):
        raise InvalidError(f"the kernel may write {parameter.name}, so it must be a contiguous, writable array")
    operand.library.mark_changed(operand.array)
    return packed


class Kernel:
    """A kernel in Raddle's dialect of C, compiled with its tuned values for a cuda or opencl device.

        kernel = raddle.Kernel("row_norms", path="row_norms.cl")
        kernel(groups, len(x), x.shape[1], x, norms)

    Give the file's `path`, or its `source`. `size_class` says whose tuned values to use.
    """

    def __init__(
        self,
        name: str,
        source: str | None = None,
        *,
        path: PathLike | None = None,
        size_class: str | None = None,
        device: DeviceLike = None,
    ) -> None:
        if source is None and path is None:
            raise InvalidError("give the kernel's source, or the path of its file")
        self.name, self.device, self._handle = name, device_of(device), _KernelHandle()
        options = _structs.sized(_structs.KernelOptions, size_class=text(size_class), text=text(source))
        file = text(path or f"{name}.cl")
        check(lib.raddle_kernel_create(self.device._handle, file, text(name), byref(options), byref(self._handle)))
        declared = itertools.takewhile(bool, (lib.raddle_kernel_argument(self._handle, n) for n in itertools.count()))
        self._parameters = [
            _Parameter(it.name.decode(), it.type and np.dtype(_TYPES[it.type.decode()]), it.is_buffer, it.is_const)
            for it in (pointer[0] for pointer in declared)
        ]

    def parameter(self, name: str) -> int:
        """The value in use of an RD_TUNE or RD_SETTING parameter."""
        value = c_int64()
        check(lib.raddle_kernel_parameter(self._handle, text(name), byref(value)))
        return value.value

    def __call__(self, groups: int, *arguments: Any) -> None:
        """Runs so many groups. Numbers take their parameters' types, and None is a null pointer.

        Arrays on the kernel's GPU are used in place, and if all are there it is only queued, on the current stream.
        Others are copied there, and back unless they are const.
        """
        if len(arguments) != len(self._parameters):
            raise TypeError(f"{self.name} takes groups, then {', '.join(it.name for it in self._parameters)}")
        if not 0 <= operator.index(groups) < 2**63:
            raise InvalidError(f"groups cannot be {groups}")
        pairs = list(zip(self._parameters, arguments, strict=True))
        arrays = {n: _array_for(it, given) for n, (it, given) in enumerate(pairs) if it.is_buffer and given is not None}
        values = {n: _bytes_of(it, given) for n, (it, given) in enumerate(pairs) if not it.is_buffer}
        for number, array in arrays.items():
            if array.place not in ("cpu", self.device.name):
                raise InvalidError(f"{pairs[number][0].name} is on {array.place}, and the kernel on {self.device.name}")
        queue, must_finish = queue_for(self.device, list(arrays.values()))
        buffers = {number: self._place(queue, array) for number, array in arrays.items()}
        passed = (_structs.Argument * len(pairs))()
        for number, buffer in buffers.items():
            passed[number].buffer = buffer
        for number, value in values.items():
            passed[number].value, passed[number].bytes = value.ctypes.data, value.nbytes
        try:
            check(lib.raddle_kernel_launch(queue, self._handle, c_int64(groups), passed, len(pairs)))
            for number, array in arrays.items():
                if array.place == "cpu" and not pairs[number][0].is_const:
                    address, size = c_void_p(array.library.address(array.array)), c_int64(array.array.nbytes)
                    check(lib.raddle_buffer_read(queue, address, buffers[number], c_int64(0), size))
        finally:
            queued = vars(queue).setdefault("kernels", {})  # each must outlive its work
            queued[self._handle.value] = self._handle
            if must_finish or len(queued) > _MOST_QUEUED_KERNELS:
                check(lib.raddle_queue_finish(queue))
                queued.clear()

    def _place(self, queue: Handle, array: Operand) -> Handle:
        address, size = array.library.address(array.array), int(array.array.nbytes)
        if array.place != "cpu":
            return self.device._buffer(size, address)
        buffer = self.device._buffer(size)
        check(lib.raddle_buffer_write(queue, buffer, c_int64(0), c_void_p(address), c_int64(size)))
        return buffer
