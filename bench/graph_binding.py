"""The C API's graphs, through ctypes."""

import ctypes as c
from pathlib import Path
from typing import Any

import numpy as np
from binding import PROGRESS, RESERVED, SIZE, Array, Device, Vectors, sized, view

ALGORITHMS = ("color", "mis", "components", "bfs", "sssp", "pagerank", "betweenness", "apsp")
DIRECTED = 1


class Info(c.Structure):
    _fields_ = (("kind", c.c_int), ("is_weighted", c.c_int32), ("vertices", c.c_int64), ("arcs", c.c_int64))


class Task(c.Structure):
    _fields_ = (
        SIZE,
        ("algorithm", c.c_int),
        *PROGRESS,
        ("method", c.c_int),
        ("distance", c.c_uint32),
        ("improves", c.c_uint32),
        ("is_weighted", c.c_uint32),
        ("damping", c.c_double),
        ("tolerance", c.c_double),
        ("most_rounds", c.c_int64),
        ("teleports", c.POINTER(Array)),
        ("source", c.c_int64),
        ("sources", c.POINTER(Array)),
        ("samples", c.c_int64),
        ("seed", c.c_uint64),
    )


class Summary(c.Structure):
    _fields_ = (SIZE, RESERVED, ("count", c.c_int64), ("seconds", c.c_double))


class Graph:
    def __init__(self, device: Device, path: Path) -> None:
        self.device, self.handle = device, c.c_void_p()
        device.check(device.api.raddle_graph_open(device.handle, bytes(path), None, c.byref(self.handle)))
        device.api.raddle_graph_describe.restype = c.POINTER(Info)
        info = device.api.raddle_graph_describe(self.handle).contents
        self.vertices: int = info.vertices
        self.arcs: int = info.arcs
        self.is_directed: bool = info.kind == DIRECTED
        self.is_weighted = bool(info.is_weighted)

    def csr(self) -> tuple[Vectors, Vectors, Vectors | None]:
        offsets, neighbours = np.empty(self.vertices + 1, np.int64), np.empty(self.arcs, np.int32)
        weights = np.empty(self.arcs) if self.is_weighted else None
        self.device.check(
            self.device.api.raddle_graph_to_csr(self.handle, view(offsets), view(neighbours), view(weights))
        )
        return offsets, neighbours, weights

    def run(self, algorithm: str, values: Vectors, verifies: bool = False, **fields: Any) -> Summary:
        task, summary = sized(Task, algorithm=ALGORITHMS.index(algorithm) + 1, **fields), sized(Summary)
        self.device.check(self.device.api.raddle_graph_run(self.handle, task, view(values), None, summary))
        if verifies:
            self.device.check(self.device.api.raddle_graph_verify(self.handle, task, view(values), None))
        return summary.contents

    def close(self) -> None:
        self.device.api.raddle_graph_free(self.handle)
