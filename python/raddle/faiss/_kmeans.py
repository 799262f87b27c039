"""k-means, under Faiss's two interfaces."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from .._arrays import Tensor, host_array
from .._cluster import Clusters, kmeans
from .._device import Device
from .._errors import InvalidError
from ._base import Lacking
from ._core import METRIC_INNER_PRODUCT, METRIC_L2, cpu, lacks, rows_of
from ._gpu import get_num_gpus, gpu, index_cpu_to_gpu
from ._groups import Group
from ._kinds import IndexFlat
from ._tools import ClusteringParameters, Vector

__all__ = ["Clustering", "Kmeans"]


def _best_of(settings: ClusteringParameters, rows: Tensor, k: int, device: Device) -> Clusters:
    """As in Faiss, only so many vectors for each centroid are used, and the objective is theirs."""
    if settings.frozen_centroids:
        raise lacks("frozen_centroids")
    if len(rows) > (most := k * settings.max_points_per_centroid):
        rows = rows[np.sort(np.random.default_rng(settings.seed % 2**32).choice(len(rows), most, replace=False))]
    options: dict[str, Any] = {"rounds": settings.niter, "spherical": settings.spherical, "device": device}
    seeds = (seed % 2**64 for seed in range(settings.seed, settings.seed + max(settings.nredo, 1)))
    tries = (kmeans(rows, k, seed=seed, progress=bool(settings.verbose), **options) for seed in seeds)
    best = min(tries, key=lambda found: -found.objective if settings.spherical else found.objective)
    centroids = host_array(best.centroids)
    return best._replace(centroids=centroids.round() if settings.int_centroids else centroids)


class Kmeans(Lacking):
    """`obj` and `iteration_stats` have one entry, for the end. With `gpu`, the first GPU does the work."""

    def __init__(self, d: int, k: int, gpu: bool | int = False, **settings: Any) -> None:
        self.d, self.gpu, self.cp = d, gpu, ClusteringParameters(**settings)
        self.reset(k)

    def reset(self, k: int | None = None) -> None:
        self.k: int = self.k if k is None else int(k)
        self.centroids: Any = None
        self.obj: Any = None
        self.iteration_stats: Any = None

    def train(self, x: Tensor, weights: Tensor = None, init_centroids: Tensor = None) -> float:
        if weights is not None or init_centroids is not None:
            raise lacks("k-means with weights or from given centroids")
        uses_gpu = self.gpu and (self.gpu is not True or get_num_gpus())
        found = _best_of(self.cp, rows_of(x, self.d), self.k, gpu(0) if uses_gpu else cpu())
        self.centroids, self.obj = found.centroids, np.array([found.objective])
        self.iteration_stats = [{"obj": found.objective}]
        index = IndexFlat(self.d, METRIC_INNER_PRODUCT if self.cp.spherical else METRIC_L2)
        self.index = index_cpu_to_gpu(None, 0, index) if uses_gpu else index
        self.index.add(self.centroids)
        return found.objective

    def assign(self, x: Tensor) -> tuple[Tensor, Tensor]:
        if self.centroids is None:
            raise InvalidError("call train before assign")
        self.index.reset()
        self.index.add(self.centroids)
        distances, labels = self.index.search(x, 1)
        return distances.ravel(), labels.ravel()


class Clustering(ClusteringParameters, Lacking):
    def __init__(self, d: int, k: int, cp: ClusteringParameters | None = None) -> None:
        super().__init__(**vars(cp) if cp else {})
        self.d, self.k = d, k
        self.centroids, self.iteration_stats = Vector(np.empty(0, np.float32)), Vector([])

    def train(self, x: Tensor, index: Any) -> None:
        """Works on the index's device, or the first of a group's, and leaves the centroids in it."""
        first = index.at(0) if isinstance(index, Group) else index
        found = _best_of(self, rows_of(x, self.d), self.k, first._native().device)
        self.centroids = Vector(found.centroids.reshape(-1))
        self.iteration_stats = Vector([SimpleNamespace(obj=found.objective)])
        index._set_centroids(found.centroids)
