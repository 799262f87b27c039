"""The structure of one set of vectors: its clusters, and its graph of nearest neighbours."""

import operator
from ctypes import byref, c_double, c_int64, pointer
from typing import NamedTuple

from . import _structs
from ._arrays import Tensor, new_result, numbers, rows_view
from ._device import DeviceLike, device_of
from ._errors import InvalidError
from ._index import METRICS, Neighbours
from ._long_calls import Progress, long_call
from ._native import choice, lib
from ._structs import sized


class Clusters(NamedTuple):
    centroids: Tensor
    labels: Tensor
    objective: float  # the sum of the vectors' squared distances from, or products with, their centroids


Clusters.__module__ = "raddle"  # pickles name it


def kmeans(
    vectors: Tensor,
    k: int,
    *,
    rounds: int = 25,
    seed: int = 0,
    spherical: bool = False,
    device: DeviceLike = None,
    progress: Progress = False,
) -> Clusters:
    """Lloyd's k-means. No cluster is empty, and a seed gives the same result on every device."""
    given, objective = numbers(vectors, "vectors"), c_double()
    device = device_of(device, given.place)
    view = rows_view(given, "vectors", device, waits=False)
    if not 1 <= operator.index(k) <= view.rows:
        raise InvalidError(f"k is {k}; it must be from 1 to the number of vectors, {view.rows}")
    if rounds < 1:
        raise InvalidError(f"rounds is {rounds}; it must be at least 1")
    centroids, centroids_view = new_result(given, device, "float32", (k, view.columns), k, view.columns, waits=False)
    labels, labels_view = new_result(given, device, "int64", (view.rows,), view.rows, 1, waits=False)
    given.wait(device)
    options = sized(
        _structs.KmeansOptions, rounds=rounds, seed=seed, spherical=bool(spherical), objective=pointer(objective)
    )
    arguments = byref(view), c_int64(k), byref(centroids_view), byref(labels_view), byref(options)
    long_call(lib.raddle_kmeans, device._handle, *arguments, options=options, progress=progress)
    return Clusters(given.like(centroids), given.like(labels), objective.value)


def knn_graph(
    vectors: Tensor, k: int, metric: str = "l2", *, device: DeviceLike = None, progress: Progress = False
) -> Neighbours:
    """The k nearest other rows of each row, exactly."""
    given = numbers(vectors, "vectors")
    device = device_of(device, given.place)
    view = rows_view(given, "vectors", device, waits=False)
    options = sized(_structs.KnnGraphOptions, metric=choice("metric", metric, METRICS))
    if operator.index(k) < 1:
        raise InvalidError(f"k is {k}; it must be at least 1")
    ids, ids_view = new_result(given, device, "int64", (view.rows, k), view.rows, k, waits=False)
    distances, distances_view = new_result(given, device, "float32", (view.rows, k), view.rows, k, waits=False)
    given.wait(device)
    arguments = byref(view), c_int64(k), byref(ids_view), byref(distances_view), byref(options)
    long_call(lib.raddle_knn_graph, device._handle, *arguments, options=options, progress=progress)
    return Neighbours(given.like(distances), given.like(ids))
