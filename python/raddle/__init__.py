"""Nearest-neighbour search, a BLAS, graph algorithms and particle tracking, on any CPU or GPU.

distances, ids = raddle.knn(base, queries, 10)
"""

import importlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import blas, faiss, graph, track
    from ._cluster import Clusters, kmeans, knn_graph
    from ._device import Device, DeviceInfo, devices
    from ._errors import Error, UnavailableError
    from ._index import Index, Matches, Neighbours, knn
    from ._kernel import Kernel
    from ._tune import Tuned, tune, tuning

    __version__: str

# Nothing is loaded before it is used, so that the `raddle` command starts without NumPy.
_HOMES = {
    "._cluster": ("Clusters", "kmeans", "knn_graph"),
    "._device": ("Device", "DeviceInfo", "devices"),
    "._errors": ("Error", "UnavailableError"),
    "._index": ("Index", "Matches", "Neighbours", "knn"),
    "._kernel": ("Kernel",),
    "._native": ("__version__",),
    "._tune": ("Tuned", "tune", "tuning"),
}

__all__ = [
    "Clusters",
    "Device",
    "DeviceInfo",
    "Error",
    "Index",
    "Kernel",
    "Matches",
    "Neighbours",
    "Tuned",
    "UnavailableError",
    "blas",
    "devices",
    "faiss",
    "graph",
    "kmeans",
    "knn",
    "knn_graph",
    "track",
    "tune",
    "tuning",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in ("blas", "faiss", "graph", "sklearn", "track"):
            return importlib.import_module(f".{name}", __name__)
        for home, names in _HOMES.items():
            if name in names:
                return globals().setdefault(name, getattr(importlib.import_module(home, __name__), name))
        raise AttributeError(f"module 'raddle' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
