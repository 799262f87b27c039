"""Nearest-neighbour search."""

import operator
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref, c_float, c_int64
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _structs
from ._arrays import (
    NARROW_TYPES,
    Operand,
    Tensor,
    column,
    host_array,
    host_view,
    is_ready,
    new_result,
    numbers,
    quick_view,
    rows_view,
)
from ._device import Device, DeviceLike, device_of, device_or_default
from ._errors import InvalidError
from ._libraries import Shape
from ._long_calls import LONG_ON_CPU, LONG_ON_GPU, Progress, long_call
from ._native import Handle, PathLike, check, choice, handle_type, lib, text
from ._structs import sized

METRICS = ("l2", "ip", "cosine", "hamming")
_FORMATS = ("raddle", "faiss")
_LIST, _RANGE, _BITMAP = range(3)
_FEW_ROWS = 32  # so few are never a long call to lists or a graph, whatever their size
_IndexHandle = handle_type("raddle_index_free")
_Matches = handle_type("raddle_matches_free")


class Neighbours(NamedTuple):
    """A row for each query, nearest first. L2 distances are squared. A place that no vector filled has the id -1."""

    distances: Tensor
    ids: Tensor


class Matches(NamedTuple):
    """Query q's matches are entries offsets[q] up to offsets[q + 1], nearest first."""

    offsets: Tensor
    distances: Tensor
    ids: Tensor


Neighbours.__module__ = Matches.__module__ = "raddle"  # pickles name it


def id_set(ids: Any, complement: bool = False, *, is_filter: bool = False) -> _structs.IdSet:
    """From a range, from a mask with an entry for each id from 0, or from any collection of ids."""
    if isinstance(ids, _structs.IdSet):
        return ids
    if isinstance(ids, range) and ids.step == 1:
        count = max(ids.stop - ids.start, 0)
        return sized(_structs.IdSet, kind=_RANGE, first=ids.start, count=count, complement=complement)
    given = host_array(ids)
    is_mask = given.dtype == bool
    if (is_mask or is_filter) and given.squeeze().ndim > 1:
        what = "a filter is one set of ids, for all queries" if is_filter else "a mask has one entry for each id"
        raise InvalidError(f"{what}; this has shape {given.shape}")
    given = given.reshape(-1)
    members = np.packbits(given, bitorder="little") if is_mask else column(given, "ids", "int64")
    kind = _BITMAP if is_mask else _LIST
    made = sized(_structs.IdSet, kind=kind, data=members.ctypes.data, count=len(given), complement=complement)
    made.owner = members
    return made


def _settings(probes: int | None, breadth: int | None, refine_factor: float | None) -> _structs.SearchSettings | None:
    if probes is None and breadth is None and refine_factor is None:
        return None
    if 0 in (probes, breadth, refine_factor):
        raise InvalidError("probes, breadth and refine_factor must be at least 1")
    return sized(_structs.SearchSettings, probes=probes, breadth=breadth, refine_factor=refine_factor)


def _search_options(allow: Any, deny: Any, settings: _structs.SearchSettings | None) -> _structs.SearchOptions:
    if allow is not None and deny is not None:
        raise InvalidError("give allow or deny, not both")
    given = deny if allow is None else allow
    only = None if given is None else id_set(given, allow is None, is_filter=True)
    return sized(_structs.SearchOptions, filter=only, settings=settings)


def _ids_view(ids: Tensor) -> Any:
    return None if ids is None else byref(host_view(column(ids, "ids", "int64")))


def _kind(dim: int, factory: str, metric: str, storage: Any = "float32", **more: Any) -> _structs.IndexOptions:
    name = storage if isinstance(storage, str) else str(getattr(storage, "__name__", storage)).removeprefix("torch.")
    codes = {"metric": choice("metric", metric, METRICS), "storage": choice("storage", name, NARROW_TYPES)}
    return sized(_structs.IndexOptions, dim=dim, factory=text(factory), **codes, **more)


def _vectors(given: Tensor, what: str, is_binary: bool) -> Operand:
    vectors = numbers(given, what)
    if is_binary and isinstance(given, list | tuple):
        return Operand(column(vectors.array.reshape(-1), what, "uint8").reshape(vectors.array.shape))
    return vectors


def _dim_of(vectors: Operand, metric: str) -> int:
    if vectors.array.ndim not in (1, 2):
        raise InvalidError(f"the vectors have shape {tuple(vectors.array.shape)}; they must be a vector in each row")
    return int(vectors.array.shape[-1]) * (8 if choice("metric", metric, METRICS) == METRICS.index("hamming") else 1)


@contextmanager
def scratch_file() -> Iterator[Path]:
    import tempfile  # here, since it would be a third of the time to import this module

    with tempfile.TemporaryDirectory(prefix="raddle-") as folder:
        yield Path(folder, "index")


class Index:
    """Vectors that can be searched: exactly, or by the approximate method that one of Faiss's factory strings names.

    `metric` is "l2", "ip", "cosine" or "hamming". For the last, `dim` counts bits, and a vector is dim / 8 bytes.
    A `storage` of "float16", "bfloat16", "uint8" or "int8" saves memory, and takes vectors of that type only.
    Many threads may search an index while another changes it.
    """

    __module__ = "raddle"  # pickles name it
    device: Device
    dim: int
    metric: str
    factory: str
    storage: str
    _handle: Handle
    _is_binary: bool
    _many_queries: float

    def __init__(
        self,
        dim: int,
        factory: str = "Flat",
        metric: str = "l2",
        *,
        device: DeviceLike = None,
        storage: Any = "float32",
        capacity: int = 0,
        seed: int = 0,
    ) -> None:
        kind = _kind(dim, factory, metric, storage, capacity=capacity, seed=seed)
        device, handle = device_of(device), _IndexHandle()
        check(lib.raddle_index_create(device._handle, byref(kind), byref(handle)))
        self._take(device, handle)

    def _take(self, device: Device, handle: Handle) -> "Index":
        vars(self).update(device=device, _handle=handle)
        info = self._info()
        vars(self).update(dim=info.dim, metric=METRICS[info.metric], factory=info.factory.decode())
        vars(self).update(storage=NARROW_TYPES[info.storage], _is_binary=self.metric == "hamming")
        return self

    def __setattr__(self, name: str, value: Any) -> None:
        if name in vars(self) or type(self) is Index:
            raise AttributeError(f"{name} of an Index cannot be set; `configure` changes its settings")
        super().__setattr__(name, value)

    @classmethod
    def build(
        cls,
        vectors: Tensor,
        factory: str = "Auto",
        metric: str = "l2",
        *,
        ids: Tensor = None,
        recall: float | None = None,
        k: int | None = None,
        memory_bytes: int | None = None,
        queries: Tensor = None,
        device: DeviceLike = None,
        storage: Any = "float32",
        seed: int = 0,
        progress: Progress = False,
    ) -> "Index":
        """Creates, trains and adds. "Auto" chooses the kind by measuring, for a recall of 0.95 unless one is given.

        With a `recall`, the index gets the cheapest settings that reach it for `k` neighbours of such `queries`.
        """
        if 0 in (recall, k, memory_bytes):
            raise InvalidError("recall, k and memory_bytes must be above 0")
        base = _vectors(vectors, "vectors", metric == "hamming")
        device, sample = device_of(device, base.place), None
        if queries is not None:
            asked = _vectors(queries, "queries", metric == "hamming")
            shares_stream = (asked.library, asked.place) == (base.library, base.place)
            sample = rows_view(asked, "queries", device, waits=not shares_stream)
        options = sized(_structs.BuildOptions, recall=recall, k=k, memory_bytes=memory_bytes, queries=sample)
        kind = _kind(_dim_of(base, metric), factory, metric, storage, seed=seed)
        return cls._built(device, kind, rows_view(base, "vectors", device), options, ids, progress)

    @classmethod
    def _built(
        cls,
        device: Device,
        kind: _structs.IndexOptions,
        view: _structs.Array,
        options: _structs.BuildOptions,
        ids: Tensor = None,
        progress: Progress = False,
        is_long: bool = True,
    ) -> "Index":
        handle = _IndexHandle()
        arguments = device._handle, byref(kind), byref(view), _ids_view(ids), byref(options), byref(handle)
        long_call(lib.raddle_index_build, *arguments, options=options, progress=progress, is_long=is_long)
        return cls.__new__(cls)._take(device, handle)

    @classmethod
    def open(cls, path: PathLike, *, device: DeviceLike = None, progress: Progress = False) -> "Index":
        """Opens a file of Raddle's or of Faiss's. The host uses one of Raddle's in place, so do not write into it."""
        device, handle, options = device_of(device), _IndexHandle(), sized(_structs.IndexOpenOptions)
        arguments = device._handle, text(path), byref(options), byref(handle)
        long_call(lib.raddle_index_open, *arguments, options=options, progress=progress)
        return cls.__new__(cls)._take(device, handle)

    def save(self, path: PathLike, format: str | None = None, *, progress: Progress = False) -> None:  # noqa: A002
        """`format` is "raddle" or "faiss"; by default the second for a name that ends with .faiss.

        Any old file stays whole until the new one is complete.
        """
        by_name = "faiss" if (text(path) or b"").lower().endswith(b".faiss") else "raddle"
        self._save(path, progress, format=choice("format", by_name if format is None else format, _FORMATS))

    def _save(self, path: PathLike, progress: Progress = False, **fields: Any) -> None:
        options = sized(_structs.IndexSaveOptions, **fields)
        long_call(lib.raddle_index_save, self._handle, text(path), byref(options), options=options, progress=progress)

    def copy(self, device: DeviceLike = None) -> "Index":
        """A copy on another device, or by default on this one. It passes through a temporary file."""
        with scratch_file() as path:
            self.save(path)
            return self.open(path, device=device or self.device)

    def __copy__(self) -> "Index":
        return self.copy()

    def __deepcopy__(self, _memo: object) -> "Index":
        return self.copy()

    def __getstate__(self) -> dict[str, Any]:
        with scratch_file() as path:
            self.save(path)
            return {"file": path.read_bytes(), "device": self.device.name, "limits": self.device._limits}

    def __setstate__(self, state: dict[str, Any]) -> None:
        device = device_or_default(state["device"], state.get("limits", ()))
        with scratch_file() as path:
            path.write_bytes(state["file"])
            self._take(device, Index.open(path, device=device)._handle)

    def _info(self) -> _structs.IndexInfo:
        info = sized(_structs.IndexInfo)
        check(lib.raddle_index_describe(self._handle, byref(info)))
        long_work = LONG_ON_GPU if self.device.info.is_gpu else LONG_ON_CPU
        fewest = _FEW_ROWS if info.probes or info.breadth else 0
        vars(self)["_many_queries"] = max(fewest, long_work / (info.count * info.dim + 1))
        return info

    def _is_long(self, queries: int, k: int) -> bool:
        return queries > self._many_queries or queries * int(k) ** 2 > LONG_ON_CPU  # merging takes as long as that

    def __len__(self) -> int:
        return int(self._info().count)

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return f"<raddle.Index {self.factory}, {self.metric}, {len(self)} x {self.dim}, on {self.device.name}>"

    @property
    def is_trained(self) -> bool:
        return bool(self._info().is_trained)

    @property
    def memory_bytes(self) -> int:
        return int(self._info().memory_bytes)

    @property
    def is_on_host(self) -> bool:
        """Whether it lives in the host's memory, since its device had no room."""
        return bool(self._info().is_on_host)

    @property
    def settings(self) -> dict[str, float]:
        """Those of `probes`, `breadth` and `refine_factor` that this kind of index has."""
        info = self._info()
        return {name: value for name in ("probes", "breadth", "refine_factor") if (value := getattr(info, name))}

    def configure(
        self, *, probes: int | None = None, breadth: int | None = None, refine_factor: float | None = None
    ) -> None:
        """Sets how hard searches look: Faiss's nprobe, efSearch and k_factor. They are saved with the index."""
        if settings := _settings(probes, breadth, refine_factor):
            check(lib.raddle_index_configure(self._handle, byref(settings)))

    def train(self, vectors: Tensor, *, centroids: Tensor = None, progress: Progress = False) -> None:
        """Learns centroids, codebooks and transforms. Given `centroids`, the inverted lists take those."""
        view = rows_view(_vectors(vectors, "vectors", self._is_binary), "vectors", self.device)
        given = None if centroids is None else rows_view(numbers(centroids, "centroids").packed("float32"), "centroids")
        options = sized(_structs.TrainOptions, centroids=given)
        long_call(lib.raddle_index_train, self._handle, byref(view), byref(options), options=options, progress=progress)

    def add(self, vectors: Tensor, ids: Tensor = None, *, progress: Progress = False) -> None:
        """Without `ids`, a vector's id is the number of vectors added before it, removed ones included."""
        given = _vectors(vectors, "vectors", self._is_binary)
        view, options = rows_view(given, "vectors", self.device), sized(_structs.ChangeOptions)
        is_long = view.rows > (LONG_ON_CPU / 1000 / self.dim if self.factory == "Flat" else _FEW_ROWS)
        arguments = self._handle, byref(view), _ids_view(ids), byref(options)
        long_call(lib.raddle_index_add, *arguments, options=options, progress=progress, is_long=is_long)
        self._info()

    def remove(self, ids: Any, *, progress: Progress = False) -> int:
        """Takes ids as a search's `allow` does, and gives how many vectors went. The others keep their ids."""
        return self._remove(id_set(ids), progress)

    def _remove(self, ids: _structs.IdSet, progress: Progress = False) -> int:
        removed, options = c_int64(), sized(_structs.ChangeOptions)
        arguments = self._handle, byref(ids), byref(removed), byref(options)
        is_long = len(self) * self.dim > LONG_ON_CPU / 1000
        long_call(lib.raddle_index_remove, *arguments, options=options, progress=progress, is_long=is_long)
        return removed.value

    def merge(self, other: "Index", *, progress: Progress = False) -> None:
        """Adds the other's vectors, with their ids. The two must have the same training, as copies of one index do."""
        options = sized(_structs.ChangeOptions)
        long_call(
            lib.raddle_index_merge, self._handle, other._handle, byref(options), options=options, progress=progress
        )
        self._info()

    def ids(self) -> NDArray[np.int64]:
        """Every vector's id. Until a removal they are in the order of adding."""
        ids, count = np.empty(0, np.int64), c_int64(len(self) + 1)
        while len(ids) < count.value:  # another thread may be adding
            ids = np.empty(count.value + count.value // 8, np.int64)
            check(lib.raddle_index_ids(self._handle, byref(host_view(ids)), byref(count)))
        return ids[: count.value]

    def set_ids(self, ids: Tensor) -> None:
        """Replaces every id, in the order that `ids` gives them."""
        check(lib.raddle_index_set_ids(self._handle, _ids_view(ids)))

    def centroids(self) -> NDArray[np.float32]:
        """Those of the inverted lists, after any transforms."""
        info = self._info()
        centroids = np.empty((info.lists, info.centroid_dim), np.float32)
        check(lib.raddle_index_centroids(self._handle, byref(host_view(centroids))))
        return centroids

    def reconstruct(self, ids: Tensor) -> Tensor:
        """The best copy that the index has of each vector, in an array with one more dimension than `ids`."""
        wanted = host_array(ids)
        return self._reconstruct(column(wanted.reshape(-1), "ids", "int64"), wanted.shape, Operand(ids))

    def _reconstruct(self, flat: NDArray[np.int64], shape: Shape, model: Operand) -> Tensor:
        columns, kind = (self.dim // 8, "uint8") if self._is_binary else (self.dim, "float32")
        options = sized(_structs.ReconstructOptions)
        vectors, view = new_result(model, self.device, kind, (*shape, columns), len(flat), columns)
        arguments = self._handle, byref(host_view(flat)), byref(view), byref(options)
        is_long = len(flat) * columns > LONG_ON_CPU / 1000
        long_call(lib.raddle_index_reconstruct, *arguments, options=options, is_long=is_long)
        return model.like(vectors)

    def search(
        self,
        queries: Tensor,
        k: int = 10,
        *,
        allow: Any = None,
        deny: Any = None,
        probes: int | None = None,
        breadth: int | None = None,
        refine_factor: float | None = None,
        progress: Progress = False,
    ) -> Neighbours:
        """The k nearest to each query, as arrays of the queries' library and device. One vector gives one dimension.

        `allow` or `deny` filters by id. Each is a range, a collection of ids, or a mask with an entry for each id.
        """
        if operator.index(k) < 1:
            raise InvalidError(f"k is {k}; it must be at least 1")
        settings = _settings(probes, breadth, refine_factor)
        is_plain = allow is None and deny is None and not (settings or progress)
        if is_plain and is_ready(queries) and not self._is_long(len(queries), k):  # where microseconds count
            distances, ids = np.empty((len(queries), k), np.float32), np.empty((len(queries), k), np.int64)
            views = (
                quick_view(queries, "float32"),
                c_int64(k),
                quick_view(ids, "int64"),
                quick_view(distances, "float32"),
            )
            check(lib.raddle_index_search(self._handle, *views, None))
            return Neighbours(distances, ids)
        asked = _vectors(queries, "queries", self._is_binary)
        view = rows_view(asked, "queries", self.device, waits=False)
        rows = view.rows
        shape = (rows, k) if asked.array.ndim == 2 else (k,)
        ids, ids_view = new_result(asked, self.device, "int64", shape, rows, k, waits=False)
        distances, distances_view = new_result(asked, self.device, "float32", shape, rows, k, waits=False)
        asked.wait(self.device)
        results = byref(ids_view), byref(distances_view)
        is_long = self._is_long(rows, k)
        if is_plain and not is_long:
            check(lib.raddle_index_search(self._handle, byref(view), c_int64(k), *results, None))
        else:
            options = _search_options(allow, deny, settings)
            arguments = self._handle, byref(view), c_int64(k), *results, byref(options)
            long_call(lib.raddle_index_search, *arguments, options=options, progress=progress, is_long=is_long)
        return Neighbours(asked.like(distances), asked.like(ids))

    def search_range(
        self,
        queries: Tensor,
        radius: float,
        *,
        allow: Any = None,
        deny: Any = None,
        probes: int | None = None,
        breadth: int | None = None,
        refine_factor: float | None = None,
        progress: Progress = False,
    ) -> Matches:
        """Every vector whose squared distance is below `radius`, or whose similarity is above it."""
        asked, found = _vectors(queries, "queries", self._is_binary), _Matches()
        view = rows_view(asked, "queries", self.device)
        options = _search_options(allow, deny, _settings(probes, breadth, refine_factor))
        arguments = self._handle, byref(view), c_float(radius), byref(options), byref(found)
        is_long = view.rows > self._many_queries
        long_call(lib.raddle_index_search_range, *arguments, options=options, progress=progress, is_long=is_long)
        offsets = np.ctypeslib.as_array(lib.raddle_matches_offsets(found), (view.rows + 1,)).copy()
        distances, ids = np.empty(offsets[-1], np.float32), np.empty(offsets[-1], np.int64)
        if len(ids):
            distances[:] = np.ctypeslib.as_array(lib.raddle_matches_distances(found), ids.shape)
            ids[:] = np.ctypeslib.as_array(lib.raddle_matches_ids(found), ids.shape)
        return Matches(asked.like(offsets), asked.like(distances), asked.like(ids))


def knn(
    base: Tensor,
    queries: Tensor,
    k: int = 10,
    metric: str = "l2",
    *,
    device: DeviceLike = None,
    progress: Progress = False,
) -> Neighbours:
    """The k rows of `base` that are nearest each query, exactly. To search one base again, make an Index."""
    vectors = _vectors(base, "vectors", metric == "hamming")
    storage = vectors.type if vectors.type in NARROW_TYPES and metric.lower() != "hamming" else "float32"
    place = max(vectors.place, Operand(queries).place, key=lambda name: name.startswith("cuda"))
    device = device_of(device, place)
    view = rows_view(vectors, "vectors", device)  # which the index may use until it goes
    options = sized(_structs.BuildOptions, borrows=metric.lower() != "hamming")
    kind = _kind(_dim_of(vectors, metric), "Flat", metric, storage)
    index = Index._built(device, kind, view, options, is_long=view.rows * view.columns > LONG_ON_CPU / 1000)
    return index.search(queries, k, progress=progress)
