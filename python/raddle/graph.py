"""Graphs, and algorithms on them.

graph = raddle.graph.Graph.open("roads.gr")
distances = graph.shortest_paths(graph.find(1)).distances
"""

import math
import operator
import warnings
from ctypes import byref, c_char_p, c_int64, pointer
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _structs
from ._arrays import (
    TYPES,
    Operand,
    Tensor,
    column,
    host_array,
    host_view,
    new_result,
    numbers,
    refuse_booleans,
    view_of,
)
from ._device import Device, DeviceLike, device_of, device_or_default
from ._errors import InvalidError
from ._index import scratch_file
from ._libraries import NUMPY, library_of
from ._long_calls import Progress, long_call
from ._native import Handle, PathLike, check, choice, handle_type, lib, text
from ._structs import sized

__all__ = ["Csr", "Graph", "Paths"]

_AS_GIVEN, _DIRECTED, _UNDIRECTED, _MATRIX = range(4)
_COLORING, _INDEPENDENT_SET, _COMPONENTS, _BFS, _SHORTEST_PATHS, _PAGERANK, _BETWEENNESS, _ALL_PAIRS = range(1, 9)
_SMALL_GRAPH = 10_000  # arcs and vertices
_GraphHandle = handle_type("raddle_graph_free")


class Paths(NamedTuple):
    distances: Tensor
    predecessors: Tensor  # the vertex before each on its path, or -1


class Csr(NamedTuple):
    offsets: NDArray[np.int64]
    neighbours: NDArray[np.int32]
    weights: NDArray[np.float64] | None


def _kind(directed: bool | None, is_matrix: bool = False) -> int:
    return _MATRIX if is_matrix else _AS_GIVEN if directed is None else _DIRECTED if directed else _UNDIRECTED


def _int64(what: str, value: int) -> c_int64:
    if c_int64(value).value != value:
        raise InvalidError(f"{what} cannot be {value}")
    return c_int64(value)


def _place_of(given: Tensor) -> str:
    return "cpu" if library_of(given) is NUMPY else Operand(given).place


def _is_on_gpu(given: Tensor, device: Device) -> bool:
    return _place_of(given) == device.name != "cpu"


def _column(given: Tensor, what: str, kind: str, device: Device) -> Operand:
    """Packed numbers. On the device's GPU they stay there, for the library to check; others become `kind`."""
    if not _is_on_gpu(given, device) or Operand(given).type == "uint64":
        values = host_array(given)  # the library refuses a whole weight that a double would round
        return Operand(column(values, what, "int64" if values.dtype.kind in "iu" else kind))
    operand = Operand(given)
    if (shape := tuple(operand.array.shape))[1:] not in ((), (1,)):
        raise InvalidError(f"the {what} have shape {shape}; they must have one dimension")
    if kind == "int64":
        refuse_booleans(operand.type, what)
    if "int" in operand.type and operand.type not in TYPES:
        return operand.packed(kind)
    return numbers(given, what).packed()


def _view(values: Operand, device: Device) -> _structs.Array:
    values.wait(device)
    return view_of(values, device, math.prod(values.array.shape), 1)


def _given_view(given: Tensor, what: str, kind: str, device: Device) -> _structs.Array | None:
    return None if given is None else _view(_column(given, what, kind, device), device)


def _pointer_to(view: _structs.Array | None) -> Any:
    return None if view is None else byref(view)


def _vertices_for(ends: Operand) -> int:
    if not math.prod(ends.array.shape):
        return 0
    with ends.library.beside(ends.array):
        highest = ends.library.usual(ends.array).max().item()
    if not math.isfinite(highest):
        raise InvalidError(f"the edges must be whole numbers, not {highest}")
    return max(int(highest), 0) + 1


class Graph:
    """A graph on a device. It never changes. Its vertices are numbered from 0.

    Results are arrays by vertex, of the library and on the device of the edges that it was made from, or else NumPy's.
    Those of `to_csr`, and of a graph from a pickle, are always NumPy's. Arrays on the graph's GPU are read and
    written there.

    Self-loops are dropped, and repeated arcs become one with the least weight. With `as_matrix`, each arc is an entry
    of a matrix whose columns are to be coloured.
    """

    device: Device
    vertices: int
    arcs: int  # an edge is two
    is_directed: bool
    is_weighted: bool
    _handle: Handle
    _coloured: int
    _model: Operand  # an empty array like the results

    def __init__(self) -> None:
        raise TypeError("make a Graph with open, from_edges, from_csr or from_scipy")

    @classmethod
    def _make(
        cls, function: Any, device: DeviceLike, *arguments: Any, progress: Progress, like: Tensor = (), **fields: Any
    ) -> "Graph":
        graph, options = cls.__new__(cls), sized(_structs.GraphOptions, **fields)
        graph._model = Operand(like).empty((0,), "uint8")
        graph.device, graph._handle = device_of(device, graph._model.place), _GraphHandle()
        arguments = graph.device._handle, *arguments, byref(options), byref(graph._handle)
        long_call(function, *arguments, options=options, progress=progress)
        info = lib.raddle_graph_describe(graph._handle)[0]
        graph.vertices, graph.arcs = info.vertices, info.arcs
        graph.is_directed, graph.is_weighted = info.kind == _DIRECTED, bool(info.is_weighted)
        graph._coloured = info.columns if info.kind == _MATRIX else info.vertices
        return graph

    @classmethod
    def open(
        cls,
        path: PathLike,
        *,
        directed: bool | None = None,
        as_matrix: bool = False,
        weighted: bool = True,
        format: str | None = None,  # noqa: A002
        fields: str | None = None,
        header: bool | None = None,
        names: bool = False,
        device: DeviceLike = None,
        progress: Progress = False,
    ) -> "Graph":
        """Reads any file that `raddle graph` does. The last options settle an edge list that could be read two ways."""
        return cls._make(
            lib.raddle_graph_open,
            device,
            text(path),
            progress=progress,
            kind=_kind(directed, as_matrix),
            ignores_weights=not weighted,
            format=text(format),
            fields=text(fields),
            header=None if header is None else 1 if header else 2,
            has_names=bool(names),
        )

    @classmethod
    def from_edges(
        cls,
        edges: Tensor,
        targets: Tensor = None,
        *,
        weights: Tensor = None,
        vertices: int | None = None,
        directed: bool = False,
        device: DeviceLike = None,
    ) -> "Graph":
        """From rows of (source, target), or from an array of sources and one of `targets`."""
        given, device = edges, device_of(device, _place_of(edges))
        if targets is None:
            pairs = edges if _is_on_gpu(edges, device) else host_array(edges)
            if math.prod(shape := tuple(pairs.shape)) and shape[1:] != (2,):
                raise InvalidError(f"the edges have shape {shape}; give rows of two, or sources and targets")
            pairs = pairs if shape[1:] == (2,) else pairs.reshape(0, 2)
            edges, targets = pairs[:, 0], pairs[:, 1]
        ends = _column(edges, "sources", "int64", device), _column(targets, "targets", "int64", device)
        count = max(map(_vertices_for, ends)) if vertices is None else vertices
        views = *(_view(end, device) for end in ends), _given_view(weights, "weights", "float64", device)
        return cls._make(
            lib.raddle_graph_from_arcs,
            device,
            _int64("vertices", count),
            *map(_pointer_to, views),
            progress=False,
            like=given,
            kind=_kind(directed),
        )

    @classmethod
    def from_csr(
        cls,
        offsets: Tensor,
        neighbours: Tensor,
        weights: Tensor = None,
        *,
        directed: bool = True,
        device: DeviceLike = None,
    ) -> "Graph":
        return cls._from_csr(offsets, neighbours, weights, device, kind=_kind(directed))

    @classmethod
    def _from_csr(
        cls, offsets: Tensor, neighbours: Tensor, weights: Tensor, device: DeviceLike, **fields: Any
    ) -> "Graph":
        device = device_of(device, _place_of(neighbours))
        columns = (offsets, "offsets", "int64"), (neighbours, "neighbours", "int64"), (weights, "weights", "float64")
        views = [_pointer_to(_given_view(*it, device)) for it in columns]
        return cls._make(lib.raddle_graph_from_csr, device, *views, progress=False, like=neighbours, **fields)

    @classmethod
    def from_scipy(
        cls,
        matrix: Any,
        *,
        directed: bool = True,
        weighted: bool = True,
        as_matrix: bool = False,
        device: DeviceLike = None,
    ) -> "Graph":
        """From a sparse matrix of any format. As in scipy.sparse.csgraph, each stored entry is an arc, zeros too."""
        if not hasattr(matrix, "tocsr"):
            raise InvalidError(f"{type(matrix).__name__} is no sparse matrix: convert it with scipy.sparse.csr_array")
        if matrix.ndim != 2 or (matrix.shape[0] != matrix.shape[1] and not as_matrix):
            raise InvalidError(f"the matrix has shape {matrix.shape}; that of a graph is square")
        rows = matrix.tocsr()
        if not rows.has_canonical_format:
            rows = rows.copy()
            rows.sum_duplicates()
        weights = rows.data if weighted and not as_matrix else None
        columns = matrix.shape[1] if as_matrix else None
        return cls._from_csr(
            rows.indptr, rows.indices, weights, device, kind=_kind(directed, as_matrix), columns=columns
        )

    def __repr__(self) -> str:
        return f"<raddle.graph.Graph of {self.vertices} vertices and {self.arcs} arcs, on {self.device.name}>"

    def __copy__(self) -> "Graph":
        return self

    def __deepcopy__(self, _memo: object) -> "Graph":
        return self

    def __getstate__(self) -> dict[str, Any]:
        with scratch_file() as path:
            self.save(file := path.with_suffix(".raddle"))
            return {"file": file.read_bytes(), "device": self.device.name, "limits": self.device._limits}

    def __setstate__(self, state: dict[str, Any]) -> None:
        with scratch_file() as path:
            (file := path.with_suffix(".raddle")).write_bytes(state["file"])
            vars(self).update(
                vars(Graph.open(file, device=device_or_default(state["device"], state.get("limits", ()))))
            )

    def save(self, path: PathLike, *, progress: Progress = False) -> None:
        """In the format that the name's ending asks for. It warns of anything that the format cannot hold."""
        left_out = c_char_p()
        options = sized(_structs.GraphSaveOptions, left_out=pointer(left_out))
        long_call(lib.raddle_graph_save, self._handle, text(path), byref(options), options=options, progress=progress)
        if left_out.value:
            warnings.warn(f"the file leaves out {left_out.value.decode()}", stacklevel=2)

    def to_csr(self) -> Csr:
        weights = np.empty(self.arcs) if self.is_weighted else None
        csr = Csr(np.empty(self.vertices + 1, np.int64), np.empty(self.arcs, np.int32), weights)
        check(lib.raddle_graph_to_csr(self._handle, *(None if it is None else byref(host_view(it)) for it in csr)))
        return csr

    def label(self, vertex: int) -> int | str:
        """The id or the name that the file gave a vertex."""
        number, name = c_int64(), c_char_p()
        check(lib.raddle_graph_label(self._handle, _int64("the vertex", vertex), byref(number), byref(name)))
        return number.value if name.value is None else name.value.decode(errors="surrogateescape")

    def find(self, label: int | str) -> int:
        """The vertex that has this id or name in the file."""
        vertex = c_int64()
        check(lib.raddle_graph_find(self._handle, text(str(label)), byref(vertex)))
        return vertex.value

    def _result(self, kind: str, *shape: int) -> tuple[Tensor, _structs.Array]:
        return new_result(self._model, self.device, kind, shape, shape[0], shape[1] if len(shape) > 1 else 1)

    def _run(
        self, algorithm: int, kind: str, progress: Progress, before: _structs.Array | None = None, **fields: Any
    ) -> Tensor:
        rows = self._coloured if algorithm == _COLORING else self.vertices
        values, view = self._result(kind, rows, rows) if algorithm == _ALL_PAIRS else self._result(kind, rows)
        task = sized(_structs.GraphTask, algorithm=algorithm, **fields)
        is_long = self.arcs + self.vertices > _SMALL_GRAPH or algorithm >= _PAGERANK
        arguments = self._handle, byref(task), byref(view), _pointer_to(before), None
        long_call(lib.raddle_graph_run, *arguments, options=task, progress=progress, is_long=is_long)
        return self._model.like(values)

    def _paths(self, algorithm: int, kind: str, source: int, progress: Progress) -> Paths:
        before, view = self._result("int32", self.vertices)
        return Paths(
            self._run(algorithm, kind, progress, view, source=operator.index(source)), self._model.like(before)
        )

    def color(
        self, method: str = "largest-first", *, distance: int = 1, improve: bool = False, progress: Progress = False
    ) -> Tensor:
        """Colours from 0 that differ within `distance` of 1 or 2. The other methods are "max" and "max-min"."""
        code = choice("method", method, ("largest-first", "max", "max-min"))
        return self._run(_COLORING, "int32", progress, method=code, distance=distance, improves=bool(improve))

    def independent_set(self, *, progress: Progress = False) -> Tensor:
        """Whether each vertex is in a maximal independent set."""
        return Operand(self._run(_INDEPENDENT_SET, "uint8", progress)).packed("bool").array

    def components(self, *, progress: Progress = False) -> Tensor:
        """The lowest vertex of each one's component. Direction is ignored."""
        return self._run(_COMPONENTS, "int32", progress)

    def bfs(self, source: int, *, progress: Progress = False) -> Paths:
        """The fewest arcs from the source to each vertex, or -1."""
        return self._paths(_BFS, "int32", source, progress)

    def shortest_paths(self, source: int, *, progress: Progress = False) -> Paths:
        """The distance from the source to each vertex, or infinity. Weights may be negative, but no cycle."""
        return self._paths(_SHORTEST_PATHS, "float64", source, progress)

    def pagerank(
        self,
        damping: float = 0.85,
        *,
        tolerance: float | None = None,
        most_rounds: int | None = None,
        teleports: Tensor = None,
        weighted: bool = False,
        progress: Progress = False,
    ) -> Tensor:
        """Ranks that sum to 1. `teleports` is each vertex's share of the jumps."""
        if not damping > 0:
            raise InvalidError(f"damping is {damping}; it must be above 0")
        shares = _given_view(teleports, "teleports", "float64", self.device)
        fields = {"damping": damping, "tolerance": tolerance, "most_rounds": most_rounds, "teleports": shares}
        return self._run(_PAGERANK, "float64", progress, None, is_weighted=bool(weighted), **fields)

    def betweenness(
        self, sources: Tensor = None, *, samples: int | None = None, seed: int = 0, progress: Progress = False
    ) -> Tensor:
        """Unweighted, summed over ordered pairs: from all vertices, from `sources`, or scaled up from `samples`."""
        listed = _given_view(sources, "sources", "int64", self.device)
        return self._run(_BETWEENNESS, "float64", progress, sources=listed, samples=samples, seed=seed)

    def all_pairs(self, *, progress: Progress = False) -> Tensor:
        """A row of distances from each vertex."""
        return self._run(_ALL_PAIRS, "float64", progress)
