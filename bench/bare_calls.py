"""The calls that are timed, with results in arrays that are made beforehand, as a C program would have them."""

from collections.abc import Mapping
from ctypes import Structure, byref, c_double, c_int64, c_uint32
from typing import Any

from common import Floats, Ids, Vectors

from raddle import Index, _structs
from raddle._arrays import host_view
from raddle._native import check, lib
from raddle._structs import sized
from raddle.graph import Graph

ALGORITHMS = ("color", "mis", "components", "bfs", "sssp", "pagerank", "betweenness", "apsp")


class Summary(Structure):
    _fields_ = (("size", c_uint32), ("reserved", c_uint32), ("count", c_int64), ("seconds", c_double))


def search_into(
    index: Index, queries: Vectors, ids: Ids, distances: Floats, settings: Mapping[str, float] | None = None
) -> None:
    options = sized(_structs.SearchOptions, settings=sized(_structs.SearchSettings, **settings)) if settings else None
    arrays = byref(host_view(queries)), c_int64(ids.shape[1]), byref(host_view(ids)), byref(host_view(distances))
    check(lib.raddle_index_search(index._handle, *arrays, options and byref(options)))


def run_graph(graph: Graph, algorithm: str, values: Vectors, verifies: bool = False, **fields: Any) -> Summary:
    task, summary = sized(_structs.GraphTask, algorithm=ALGORITHMS.index(algorithm) + 1, **fields), sized(Summary)
    check(lib.raddle_graph_run(graph._handle, byref(task), byref(host_view(values)), None, byref(summary)))
    if verifies:
        check(lib.raddle_graph_verify(graph._handle, byref(task), byref(host_view(values)), None))
    return summary
