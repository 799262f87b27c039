"""Faiss's free functions, and the helpers for its C++ vectors and pointers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._arrays import Tensor
from .._device import Device
from .._errors import InvalidError
from .._index import knn as native_knn
from ._base import finite
from ._core import METRIC_L2, Preferences, cpu, metric_name, rows_of

__all__ = [
    "ClusteringParameters",
    "get_compile_options",
    "knn",
    "normalize_L2",
    "omp_get_max_threads",
    "omp_set_num_threads",
    "rev_swig_ptr",
    "swig_ptr",
    "vector_float_to_array",
    "vector_to_array",
]

_PIECE_VALUES = 1 << 16


class Vector:
    """Reads as a std::vector does."""

    def __init__(self, values: Any) -> None:
        self._values = values

    def size(self) -> int:
        return len(self._values)

    def at(self, i: int) -> Any:
        value = self._values[i]
        return value.item() if isinstance(value, np.generic) else value

    def data(self) -> Any:
        return self._values


def vector_to_array(v: Any) -> NDArray[Any]:
    return np.array(v.data() if isinstance(v, Vector) else v)


def swig_ptr(array: Tensor) -> Tensor:
    """An array stands for its own address."""
    return array


def rev_swig_ptr(array: Tensor, count: int) -> Tensor:
    return array.reshape(-1)[:count]


def normalize_L2(x: NDArray[np.floating[Any]]) -> None:
    """Scales each row to length 1, in place. Rows of zeros stay, and no length overflows or underflows."""
    if not isinstance(x, np.ndarray) or x.dtype.kind != "f" or x.ndim != 2:
        raise InvalidError("normalize_L2 works in place, on a NumPy array of floats with a vector in each row")
    step = _PIECE_VALUES // max(x.shape[1], 1) + 1
    for first in range(0, len(x), step):
        wide = x[first : first + step].astype(np.float64)
        lengths = np.sqrt(np.einsum("ij,ij->i", wide, wide))[:, None]
        x[first : first + step] = wide / np.where(lengths > 0, lengths, 1)


def knn_on(device: Device, xq: Tensor, xb: Tensor, k: int, metric: int) -> tuple[Tensor, Tensor]:
    base = rows_of(xb)
    distances, ids = native_knn(base, rows_of(xq, base.shape[1]), k, metric_name(metric), device=device)
    return finite(distances), ids


def knn(xq: Tensor, xb: Tensor, k: int, metric: int = METRIC_L2) -> tuple[Tensor, Tensor]:
    return knn_on(cpu(), xq, xb, k, metric)


def omp_set_num_threads(num_threads: int) -> None:
    """For indexes that are made or read from now on."""
    Preferences.cpu = Device("cpu", num_threads)


def omp_get_max_threads() -> int:
    return cpu().info.compute_units


def get_compile_options() -> str:
    return f"RADDLE {cpu().info.architecture.upper()}"


class ClusteringParameters:
    """An inverted list's `cp` is accepted, and has no effect."""

    niter, nredo, seed = 25, 1, 1234
    verbose = spherical = update_index = int_centroids = frozen_centroids = False
    min_points_per_centroid, max_points_per_centroid = 39, 256

    def __init__(self, **fields: Any) -> None:
        for name, value in fields.items():
            if not hasattr(ClusteringParameters, name):
                raise AttributeError(f"ClusteringParameters of raddle.faiss lacks {name}")
            setattr(self, name, value)


vector_float_to_array = vector_to_array
