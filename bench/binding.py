"""Just enough of the C API, through ctypes, to time it beside its peers.

device = Device(LIBRARY, "cpu", 2)
index = Index.create(device, 128, "l2", "IVF1024,SQ8")
index.train(base)
index.add(base)
ids, distances = index.search(queries, 10, probes=16)
"""

import ctypes as c
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

METRICS = {"l2": 0, "ip": 1, "cosine": 2, "hamming": 3}
LIBRARY = Path(__file__).parent.parent / "build" / "libraddle.so"
TYPES = {"float32": 0, "float16": 1, "uint8": 3, "int8": 4, "float64": 5, "int32": 6, "int64": 7}
FORMATS = {"raddle": 0, "faiss": 1}

Vectors = NDArray[Any]
Floats = NDArray[np.float32]
Ids = NDArray[np.int64]
Struct = TypeVar("Struct", bound=c.Structure)

SIZE = ("size", c.c_uint32)
RESERVED = ("reserved", c.c_uint32)
PROGRESS = (("progress", c.c_void_p), ("progress_context", c.c_void_p))
SETTINGS = (("probes", c.c_int64), ("breadth", c.c_int64), ("refine_factor", c.c_double))


class Array(c.Structure):
    _fields_ = (
        SIZE,
        ("type", c.c_int),
        ("data", c.c_void_p),
        ("rows", c.c_int64),
        ("columns", c.c_int64),
        ("row_bytes", c.c_int64),
    )


class DeviceInfo(c.Structure):
    _fields_ = (
        *((name, c.c_char_p) for name in ("name", "problem", "model", "vendor", "architecture", "driver")),
        ("memory_bytes", c.c_int64),
        ("compute_units", c.c_int32),
        ("is_gpu", c.c_int32),
    )


class IndexOptions(c.Structure):
    _fields_ = (
        SIZE,
        ("dim", c.c_uint32),
        ("metric", c.c_int),
        ("storage", c.c_int),
        ("capacity", c.c_int64),
        ("variant", c.c_char_p),
        ("factory", c.c_char_p),
        ("seed", c.c_uint64),
    )


class Settings(c.Structure):
    _fields_ = (SIZE, RESERVED, *SETTINGS)


class IndexInfo(c.Structure):
    _fields_ = (
        SIZE,
        ("dim", c.c_uint32),
        ("metric", c.c_int),
        ("storage", c.c_int),
        ("count", c.c_int64),
        ("memory_bytes", c.c_int64),
        ("variant", c.c_char_p),
        ("factory", c.c_char_p),
        ("mapped_bytes", c.c_int64),
        ("is_trained", c.c_int64),
        ("lists", c.c_int64),
        *SETTINGS,
    )


class IdSet(c.Structure):
    _fields_ = (
        SIZE,
        ("kind", c.c_int),
        ("data", c.c_void_p),
        ("first", c.c_int64),
        ("count", c.c_int64),
        ("complement", c.c_int64),
    )


class SearchOptions(c.Structure):
    _fields_ = (
        SIZE,
        RESERVED,
        *PROGRESS,
        ("filter", c.POINTER(IdSet)),
        ("distances_computed", c.c_void_p),
        ("settings", c.POINTER(Settings)),
    )


class SaveOptions(c.Structure):
    _fields_ = (SIZE, ("check_only", c.c_uint32), *PROGRESS, ("format", c.c_int), RESERVED)


class BuildOptions(c.Structure):
    _fields_ = (
        SIZE,
        ("format", c.c_int),
        *PROGRESS,
        ("recall", c.c_double),
        ("k", c.c_int64),
        ("memory_bytes", c.c_int64),
    )


class KmeansOptions(c.Structure):
    _fields_ = (
        SIZE,
        ("rounds", c.c_uint32),
        *PROGRESS,
        ("seed", c.c_uint64),
        ("spherical", c.c_int64),
        ("objective", c.POINTER(c.c_double)),
    )


def sized(kind: type[Struct], **fields: Any) -> "c._Pointer[Struct]":
    if unknown := fields.keys() - {field[0] for field in kind._fields_}:
        raise TypeError(f"{kind.__name__} has no {', '.join(unknown)}")
    return c.pointer(kind(size=c.sizeof(kind), **fields))


def view(rows: Vectors | None) -> "c._Pointer[Array] | None":
    """A one-dimensional array is a column."""
    if rows is None:
        return None
    columns = rows.shape[1] if rows.ndim > 1 else 1
    if rows.size and columns > 1 and rows.strides[1] != rows.itemsize:
        raise ValueError("the values of a row must be adjacent")
    shape = {"rows": len(rows), "columns": columns, "row_bytes": rows.strides[0]}
    return sized(Array, type=TYPES[rows.dtype.name], data=rows.ctypes.data, **shape)


def id_list(ids: Ids) -> "c._Pointer[IdSet]":
    if ids.dtype != np.int64 or not ids.flags.c_contiguous:
        raise ValueError("ids must be adjacent int64 values")
    return sized(IdSet, data=ids.ctypes.data, count=ids.size)


def dim_of(vectors: Vectors, metric: str) -> int:
    return int(vectors.shape[1]) * (8 if metric == "hamming" else 1)


class Device:
    def __init__(self, library: Path, name: str, threads: int) -> None:
        self.api = c.CDLL(str(library))
        self.api.raddle_last_error.restype = c.c_char_p
        self.api.raddle_search_variant.restype = c.c_char_p
        self.api.raddle_device_describe.restype = c.POINTER(DeviceInfo)
        self.handle = c.c_void_p()
        self.check(self.api.raddle_device_open(name.encode(), (c.c_uint32 * 2)(8, threads), c.byref(self.handle)))
        about = self.api.raddle_device_describe(self.handle).contents
        self.name: str = about.name.decode()
        self.model: str = about.model.decode()
        self.is_gpu = bool(about.is_gpu)
        self.best_variant: str = self.api.raddle_search_variant(self.handle, 0).decode()

    def check(self, status: int) -> None:
        if status:
            raise RuntimeError(self.api.raddle_last_error().decode())

    def kmeans(self, base: Floats, k: int, rounds: int) -> float:
        """Gives the objective."""
        objective = c.c_double()
        options = sized(KmeansOptions, rounds=rounds, objective=c.pointer(objective))
        centroids = np.zeros((k, base.shape[1]), np.float32)
        self.check(self.api.raddle_kmeans(self.handle, view(base), c.c_int64(k), view(centroids), None, options))
        return objective.value

    def close(self) -> None:
        self.api.raddle_device_close(self.handle)


class Index:
    """Settings, wherever they are taken, are `probes`, `breadth` and `refine_factor`."""

    def __init__(self, device: Device) -> None:
        """An index without a handle yet: use `create`, `of`, `build` or `open`."""
        self.device = device
        self.handle = c.c_void_p()

    @classmethod
    def create(cls, device: Device, dim: int, metric: str = "l2", factory: str = "Flat", **options: Any) -> "Index":
        """The options are `seed`, `capacity`, `variant` and `storage`, which is NumPy's name of a type."""
        index = cls(device)
        if "variant" in options:
            options["variant"] = options["variant"].encode()
        options["storage"] = TYPES[options.get("storage", "float32")]
        kind = sized(IndexOptions, dim=dim, metric=METRICS[metric], factory=factory.encode(), **options)
        device.check(device.api.raddle_index_create(device.handle, kind, c.byref(index.handle)))
        return index

    @classmethod
    def of(cls, device: Device, base: Vectors, metric: str = "l2", factory: str = "Flat", **options: Any) -> "Index":
        """Creates, trains and adds."""
        index = cls.create(device, dim_of(base, metric), metric, factory, **options)
        if factory != "Flat":
            index.train(base)
        index.add(base)
        return index

    @classmethod
    def build(cls, device: Device, base: Vectors, metric: str = "l2", factory: str = "Auto", **aims: float) -> "Index":
        """The aims are `recall`, `k` and `memory_bytes`."""
        index = cls(device)
        kind = sized(IndexOptions, dim=dim_of(base, metric), metric=METRICS[metric], factory=factory.encode())
        arguments = kind, view(base), None, sized(BuildOptions, **aims), c.byref(index.handle)
        device.check(device.api.raddle_index_build(device.handle, *arguments))
        return index

    @classmethod
    def open(cls, device: Device, path: Path | str) -> "Index":
        index = cls(device)
        device.check(device.api.raddle_index_open(device.handle, bytes(Path(path)), None, c.byref(index.handle)))
        return index

    def call(self, name: str, *arguments: Any) -> None:
        self.device.check(getattr(self.device.api, f"raddle_index_{name}")(self.handle, *arguments))

    def describe(self) -> IndexInfo:
        info = sized(IndexInfo)
        self.call("describe", info)
        return info.contents

    def train(self, vectors: Vectors) -> None:
        self.call("train", view(vectors), None)

    def add(self, vectors: Vectors, ids: Ids | None = None) -> None:
        self.call("add", view(vectors), view(ids), None)

    def remove(self, ids: Ids) -> int:
        removed = c.c_int64()
        self.call("remove", id_list(ids), c.byref(removed), None)
        return removed.value

    def configure(self, **settings: float) -> None:
        self.call("configure", sized(Settings, **settings))

    def save(self, path: Path | str, file_format: str = "raddle") -> None:
        self.call("save", bytes(Path(path)), sized(SaveOptions, format=FORMATS[file_format]))

    def reconstruct(self, ids: Ids) -> Vectors:
        info = self.describe()
        is_binary = info.metric == METRICS["hamming"]
        vectors = np.zeros((len(ids), info.dim // 8 if is_binary else info.dim), np.uint8 if is_binary else np.float32)
        self.call("reconstruct", view(ids), view(vectors), None)
        return vectors

    def search_into(
        self,
        queries: Vectors,
        ids: Ids,
        distances: Floats,
        settings: Mapping[str, float] | None = None,
        allow: Ids | None = None,
    ) -> None:
        options = None
        if settings or allow is not None:
            only = None if allow is None else id_list(allow)
            options = sized(SearchOptions, filter=only, settings=sized(Settings, **settings) if settings else None)
        self.call("search", view(queries), c.c_int64(ids.shape[1]), view(ids), view(distances), options)

    def search(self, queries: Vectors, k: int, allow: Ids | None = None, **settings: float) -> tuple[Ids, Floats]:
        ids, distances = np.zeros((len(queries), k), np.int64), np.zeros((len(queries), k), np.float32)
        self.search_into(queries, ids, distances, settings, allow)
        return ids, distances

    def close(self) -> None:
        self.device.api.raddle_index_free(self.handle)
        self.handle = c.c_void_p()
