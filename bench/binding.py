"""Just enough of the C API, through ctypes, to time it beside its peers."""

import ctypes as c
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

METRICS = {"l2": 0, "ip": 1, "cosine": 2}
LIBRARY = Path(__file__).parent.parent / "build" / "libraddle.so"
TYPES = {"float32": 0, "int64": 7}


class Array(c.Structure):
    _fields_ = (
        ("size", c.c_uint32),
        ("type", c.c_int),
        ("data", c.c_void_p),
        ("rows", c.c_int64),
        ("columns", c.c_int64),
        ("row_bytes", c.c_int64),
    )


class IndexOptions(c.Structure):
    _fields_ = (
        ("size", c.c_uint32),
        ("dim", c.c_uint32),
        ("metric", c.c_int),
        ("storage", c.c_int),
        ("capacity", c.c_int64),
        ("variant", c.c_char_p),
    )


class KmeansOptions(c.Structure):
    _fields_ = (
        ("size", c.c_uint32),
        ("rounds", c.c_uint32),
        ("progress", c.c_void_p),
        ("progress_context", c.c_void_p),
        ("seed", c.c_uint64),
        ("spherical", c.c_int64),
        ("objective", c.POINTER(c.c_double)),
    )


def view(rows: NDArray[np.float32] | NDArray[np.int64]) -> Array:
    return Array(c.sizeof(Array), TYPES[rows.dtype.name], rows.ctypes.data, *rows.shape, rows.strides[0])


class Device:
    def __init__(self, library: Path, name: str, threads: int) -> None:
        self.api = c.CDLL(str(library))
        self.api.raddle_last_error.restype = c.c_char_p
        self.api.raddle_search_variant.restype = c.c_char_p
        self.api.raddle_device_describe.restype = c.POINTER(c.c_char_p)
        self.handle = c.c_void_p()
        self.check(self.api.raddle_device_open(name.encode(), (c.c_uint32 * 2)(8, threads), c.byref(self.handle)))
        about = self.api.raddle_device_describe(self.handle)
        self.name: str = about[0].decode()
        self.model: str = about[2].decode()
        self.best_variant: str = self.api.raddle_search_variant(self.handle, 0).decode()

    def check(self, status: int) -> None:
        if status:
            raise RuntimeError(self.api.raddle_last_error().decode())

    def kmeans(self, base: NDArray[np.float32], k: int, rounds: int) -> float:
        """Gives the objective."""
        objective = c.c_double()
        options = KmeansOptions(size=c.sizeof(KmeansOptions), rounds=rounds, objective=c.pointer(objective))
        centroids = np.zeros((k, base.shape[1]), np.float32)
        arguments = c.byref(view(base)), c.c_int64(k), c.byref(view(centroids)), None, c.byref(options)
        self.check(self.api.raddle_kmeans(self.handle, *arguments))
        return objective.value

    def close(self) -> None:
        self.api.raddle_device_close(self.handle)


class Index:
    def __init__(self, device: Device, base: NDArray[np.float32], metric: str, variant: str) -> None:
        self.device = device
        self.handle = c.c_void_p()
        options = IndexOptions(c.sizeof(IndexOptions), base.shape[1], METRICS[metric], 0, 0, variant.encode())
        device.check(device.api.raddle_index_create(device.handle, c.byref(options), c.byref(self.handle)))
        device.check(device.api.raddle_index_add(self.handle, c.byref(view(base)), None, None))

    def search(self, queries: NDArray[np.float32], ids: NDArray[np.int64], distances: NDArray[np.float32]) -> None:
        k = c.c_int64(ids.shape[1])
        arrays = c.byref(view(queries)), k, c.byref(view(ids)), c.byref(view(distances))
        self.device.check(self.device.api.raddle_index_search(self.handle, *arrays, None))

    def close(self) -> None:
        self.device.api.raddle_index_free(self.handle)
