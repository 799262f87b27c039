"""Raddle's BLAS and its peers, behind one interface."""

import ctypes as c
import importlib
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from blas_work import DTYPES, Work
from common import Vectors, installed

from raddle import Device
from raddle._native import check, lib
from raddle._structs import BlasOptions, Matrix, Scalar, sized

Call = Callable[[], Any]
COLUMN_MAJOR, AS_STORED = 102, 111  # in CBLAS and CLBlast alike; one more is the transpose


class UnsupportedError(Exception):
    pass


def wide(*arguments: Any) -> list[Any]:
    """Integers as 64 bits, which also serves a function that takes 32."""
    return [c.c_int64(argument) if isinstance(argument, int) else argument for argument in arguments]


def classic_arguments(work: Work, n: int, arrays: list[list[Any]], one: Any, zero: Any, as_stored: int) -> list[Any]:
    """What follows the layout or the handle in every classic interface. DOT's result is left to the caller."""
    first, second, last = arrays[0], arrays[1], arrays[-1]
    trans = as_stored + work.is_transposed
    return {
        "axpy": [n * n, one, *first, 1, *second, 1],
        "dot": [n * n, *first, 1, *second, 1],
        "gemv": [trans, n, n, one, *first, n, *second, 1, zero, *last, 1],
        "ger": [n, n, one, *first, 1, *second, 1, *last, n],
        "gemm": [trans, as_stored, n, n, n, one, *first, n, *second, n, zero, *last, n],
    }[work.routine]


def layout_of(work: Work) -> list[int]:
    return [] if work.routine in ("axpy", "dot") else [COLUMN_MAJOR]


class Contender(ABC):
    """Offsets are bytes."""

    name: str
    pause_seconds = 0.0  # before its turn

    def __init__(self) -> None:
        self.operands: list[Any] = []

    @abstractmethod
    def allocate(self, size: int) -> Any: ...

    @abstractmethod
    def free(self, memory: Any) -> None: ...

    @abstractmethod
    def write(self, memory: Any, offset: int, values: Vectors) -> None: ...

    @abstractmethod
    def read(self, values: Vectors, memory: Any, offset: int) -> None: ...

    @abstractmethod
    def prepare(self, work: Work, n: int, operands: list[Any]) -> Call: ...

    @abstractmethod
    def finish(self) -> None: ...

    def filled(self, values: Vectors, count: int) -> Any:
        self.operands.append(self.allocate(count * values.itemsize))
        for at in range(0, count, len(values)):
            self.write(self.operands[-1], at * values.itemsize, values[: count - at])
        return self.operands[-1]

    def free_operands(self) -> None:
        self.finish()
        while self.operands:
            self.free(self.operands.pop())


class Raddle(Contender):
    def __init__(self, device: Device) -> None:
        super().__init__()
        self.name, self.device, self.queue = f"raddle {device.name}", device, c.c_void_p()
        self.pause_seconds = 0 if device.info.is_gpu else 0.1  # a peer's threads spin for a while after their work
        self.call("queue_create", device._handle, c.byref(self.queue))

    def call(self, name: str, *arguments: Any) -> None:
        check(getattr(lib, f"raddle_{name}")(*wide(*arguments)))

    def allocate(self, size: int) -> Any:
        buffer = c.c_void_p()
        self.call("buffer_create", self.device._handle, size, c.byref(buffer))
        return buffer

    def free(self, memory: Any) -> None:
        lib.raddle_buffer_free(memory)

    def write(self, memory: Any, offset: int, values: Vectors) -> None:
        self.call("buffer_write", self.queue, memory, offset, values.ctypes.data, values.nbytes)

    def read(self, values: Vectors, memory: Any, offset: int) -> None:
        self.call("buffer_read", self.queue, values.ctypes.data, memory, offset, values.nbytes)

    def prepare(self, work: Work, n: int, operands: list[Any]) -> Call:
        square, column, long_column = (n, n, 1, n), (n, 1, 1, n), (n * n, 1, 1, 1)
        turned = (n, n, n, 1) if work.is_transposed else square
        shapes = {
            "axpy": [long_column, long_column],
            "dot": [(1, n * n, 1, 1), long_column, (1, 1, 1, 1)],
            "gemv": [turned, column, column],
            "ger": [column, (1, n, n, 1), square],
            "gemm": [turned, square, square],
        }[work.routine]
        kind = {"s": 0, "h": 1, "b": 2, "d": 5, "c": 8, "z": 9}[work.letter]
        *inputs, result = (
            c.pointer(Matrix(c.sizeof(Matrix), kind, None, memory, 0, *shape))
            for memory, shape in zip(operands, shapes, strict=True)
        )
        function = lib.raddle_blas_add if work.routine == "axpy" else lib.raddle_blas_multiply
        beta, options = Scalar(work.routine in ("axpy", "ger")), c.pointer(sized(BlasOptions, flags=2 * work.is_split))
        call = partial(function, self.queue, Scalar(1), *inputs, beta, result, options)
        return lambda: check(call())

    def finish(self) -> None:
        self.call("queue_finish", self.queue)


class OpenBlas(Contender):
    pause_seconds = 0.1

    def __init__(self, threads: int) -> None:
        """NumPy's wheel has a newer one than most systems do, under other names."""
        super().__init__()
        bundled = next((Path(np.__file__).parents[1] / "numpy.libs").glob("libscipy_openblas64_*"), None)
        self.api = c.CDLL(str(bundled or "libopenblas.so.0"))
        self.spelling = "scipy_{}64_" if bundled else "{}"
        self.function("openblas_set_num_threads")(threads)
        version = self.function("openblas_get_config", c.c_char_p)().split()[1].decode()
        self.name = f"openblas {version} {self.function('openblas_get_corename', c.c_char_p)().decode()}"

    def function(self, name: str, result: Any = None) -> Any:
        function = getattr(self.api, self.spelling.format(name))
        function.restype = result
        return function

    def allocate(self, size: int) -> Any:
        memory = np.empty(size + 127, np.uint8)
        return memory[-memory.ctypes.data % 128 :]

    def free(self, memory: Any) -> None:
        """Python does."""

    def write(self, memory: Any, offset: int, values: Vectors) -> None:
        memory[offset : offset + values.nbytes] = values.view(np.uint8)

    def read(self, values: Vectors, memory: Any, offset: int) -> None:
        values.view(np.uint8)[:] = memory[offset : offset + values.nbytes]

    def prepare(self, work: Work, n: int, operands: list[Any]) -> Call:
        if work.letter in "hb":
            raise UnsupportedError("no 16-bit results")
        real = c.c_float if work.letter in "sc" else c.c_double
        one, zero = ((real * 2)(value) if work.letter in "cz" else real(value) for value in (1, 0))
        arrays = [[memory.ctypes.data] for memory in operands]
        function = self.function(f"cblas_{work.letter}{work.routine}", real if work.routine == "dot" else None)
        call: Call = partial(
            function, *wide(*layout_of(work), *classic_arguments(work, n, arrays, one, zero, AS_STORED))
        )
        store = partial(operands[-1][: c.sizeof(real)].view(real).put, 0)
        return (lambda: store(call())) if work.routine == "dot" else call

    def finish(self) -> None:
        """Calls return when they are done."""


class CuBlas(Contender):
    def __init__(self, cupy: ModuleType, number: int) -> None:
        super().__init__()
        self.cuda, self.card = cupy.cuda, cupy.cuda.Device(number)
        self.api = importlib.import_module("cupy_backends.cuda.libs.cublas")
        self.card.use()
        self.handle = self.api.create()
        self.name = f"cublas {self.api.getVersion(self.handle)}"

    def allocate(self, size: int) -> Any:
        self.card.use()
        return self.cuda.runtime.malloc(size)

    def free(self, memory: Any) -> None:
        self.cuda.runtime.free(memory)

    def write(self, memory: Any, offset: int, values: Vectors) -> None:
        self.cuda.runtime.memcpy(memory + offset, values.ctypes.data, values.nbytes, self.cuda.runtime.memcpyDefault)

    def read(self, values: Vectors, memory: Any, offset: int) -> None:
        self.cuda.runtime.memcpy(values.ctypes.data, memory + offset, values.nbytes, self.cuda.runtime.memcpyDefault)

    def prepare(self, work: Work, n: int, operands: list[Any]) -> Call:
        self.scalars = np.array([1, 0], DTYPES["s" if work.letter in "hb" else work.letter])
        one, zero = self.scalars.ctypes.data, self.scalars[1:].ctypes.data
        is_dot = work.routine == "dot"  # whose result stays on the device
        self.api.setPointerMode(self.handle, int(is_dot))
        if work.letter not in "hb":
            arguments = classic_arguments(work, n, [[memory] for memory in operands], one, zero, 0)
            function = getattr(self.api, work.letter + work.routine)
            return partial(function, self.handle, *arguments, *operands[2:] * is_dot)
        kind, in_f32, any_algorithm = {"h": 2, "b": 14}[work.letter], 68, -1
        arguments = classic_arguments(work, n, [[memory, kind] for memory in operands], one, zero, 0)
        return partial(self.api.gemmEx, self.handle, *arguments, in_f32, any_algorithm)

    def finish(self) -> None:
        self.card.synchronize()


class ClBlast(Contender):
    name = "clblast"

    def __init__(self, model: str) -> None:
        super().__init__()
        self.api, self.cl = c.CDLL("libclblast.so.1"), c.CDLL("libOpenCL.so.1")
        device = self.device_called(model)
        self.context = self.create("Context", None, 1, c.byref(device), None, None)
        self.queue = self.create("CommandQueue", self.context, device, 0)

    def call(self, name: str, *arguments: Any) -> None:
        if error := getattr(self.cl, f"cl{name}")(*wide(*arguments)):
            raise RuntimeError(f"cl{name} gave error {error}")

    def create(self, what: str, *arguments: Any) -> c.c_void_p:
        function, error = getattr(self.cl, f"clCreate{what}"), c.c_int()
        function.restype = c.c_void_p
        handle = function(*wide(*arguments), c.byref(error))
        if error:
            raise RuntimeError(f"clCreate{what} gave error {error.value}")
        return c.c_void_p(handle)

    def device_called(self, model: str) -> c.c_void_p:
        every_type, name_property, most = 0xFFFFFFFF, 0x102B, 64
        platforms, name = (c.c_void_p * most)(), c.create_string_buffer(256)
        self.call("GetPlatformIDs", most, platforms, None)
        for platform in filter(None, platforms):
            devices = (c.c_void_p * most)()
            self.cl.clGetDeviceIDs(*wide(platform, every_type, most), devices, None)  # a platform may have none
            for device in filter(None, devices):
                self.call("GetDeviceInfo", device, name_property, len(name), name, None)
                if name.value.decode().rstrip() == model:
                    return c.c_void_p(device)
        raise RuntimeError(f"OpenCL has no {model}")

    def allocate(self, size: int) -> Any:
        return self.create("Buffer", self.context, 0, size, None)

    def free(self, memory: Any) -> None:
        self.call("ReleaseMemObject", memory)

    def write(self, memory: Any, offset: int, values: Vectors) -> None:
        self.call("EnqueueWriteBuffer", self.queue, memory, 1, offset, values.nbytes, values.ctypes.data, 0, None, None)

    def read(self, values: Vectors, memory: Any, offset: int) -> None:
        self.call("EnqueueReadBuffer", self.queue, memory, 1, offset, values.nbytes, values.ctypes.data, 0, None, None)

    def prepare(self, work: Work, n: int, operands: list[Any]) -> Call:
        if work.letter == "b" or work.is_split:
            raise UnsupportedError("no bfloat16 and no split products")
        real = c.c_float if work.letter in "sc" else c.c_double
        pair = type("Pair", (c.Structure,), {"_fields_": (("real", real), ("imaginary", real))})
        scalar = pair if work.letter in "cz" else real
        one, zero = (0x3C00, 0) if work.letter == "h" else (scalar(1), scalar(0))
        arguments = classic_arguments(work, n, [[memory, 0] for memory in operands], one, zero, AS_STORED)
        if work.routine == "dot":
            arguments[1:1] = operands[-1], 0
        function = getattr(self.api, f"CLBlast{work.letter.upper()}{work.routine}")
        queue_it = partial(function, *wide(*layout_of(work), *arguments), c.byref(self.queue), None)

        def call() -> None:
            if status := queue_it():
                raise UnsupportedError(f"{function.__name__} gave status {status}")

        return call

    def finish(self) -> None:
        self.call("Finish", self.queue)


def peers(device: Device, threads: int) -> list[Contender]:
    backend, _, number = device.name.partition(":")
    if backend == "cuda":
        return [CuBlas(cupy, int(number))] if (cupy := installed("cupy")) else []
    try:
        return [OpenBlas(threads) if backend == "cpu" else ClBlast(device.info.model)]
    except OSError as absence:
        print(f"a peer is not timed: {absence}", file=sys.stderr)
        return []
