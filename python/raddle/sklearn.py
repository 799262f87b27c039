"""A stand-in for scikit-learn's KNeighborsTransformer. This module needs scikit-learn 1.6 or later.

make_pipeline(raddle.sklearn.KNeighborsTransformer(n_neighbors=91), TSNE(metric="precomputed", init="random"))
"""

from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_is_fitted, validate_data

from ._device import Device, DeviceLike, device_of
from ._index import Index

__all__ = ["KNeighborsTransformer"]

_TYPES = [np.float64, np.float32]


class KNeighborsTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns vectors into a sparse graph of their nearest among those that were fitted.

    It takes scikit-learn's parameters, of which `algorithm` and `leaf_size` have no effect. The metrics are "euclidean"
    (or "minkowski" with p=2), "sqeuclidean" and "cosine", computed in 32 bits. `index` is a factory string or "Auto";
    with a `recall`, an approximate one is tuned to reach it.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "mode": [StrOptions({"distance", "connectivity"})],
        "n_neighbors": [Interval(Integral, 1, None, closed="left")],
        "metric": [StrOptions({"minkowski", "euclidean", "l2", "sqeuclidean", "cosine"})],
        "index": [str],
    }

    def __init__(
        self,
        *,
        mode: str = "distance",
        n_neighbors: int = 5,
        algorithm: str = "auto",
        leaf_size: int = 30,
        metric: str = "minkowski",
        p: float = 2,
        metric_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
        index: str = "Flat",
        recall: float | None = None,
        device: DeviceLike = None,
    ) -> None:
        self.mode, self.n_neighbors, self.algorithm, self.leaf_size = mode, n_neighbors, algorithm, leaf_size
        self.metric, self.p, self.metric_params, self.n_jobs = metric, p, metric_params, n_jobs
        self.index, self.recall, self.device = index, recall, device

    def _centred(self, X: NDArray[Any]) -> NDArray[Any]:
        return X if self.centre_ is None else X - self.centre_

    def fit(self, X: Any, y: Any = None) -> "KNeighborsTransformer":  # noqa: ARG002
        self._validate_params()
        if self.metric_params or (self.metric == "minkowski" and self.p != 2):
            raise ValueError("Raddle has no Minkowski distance but p=2, and takes no metric_params")
        X = validate_data(self, X, dtype=_TYPES)
        # Far from the origin, rounding to 32 bits would lose the differences between vectors.
        self.centre_ = (
            np.median(X[:: len(X) // 101 + 1], 0) if X.dtype == np.float64 and self.metric != "cosine" else None
        )
        device = device_of(self.device)
        if self.n_jobs is not None and self.n_jobs > 0:
            device = Device(device.name, self.n_jobs)
        metric, k = "cosine" if self.metric == "cosine" else "l2", self.n_neighbors + 1
        self.index_ = Index.build(self._centred(X), self.index, metric, recall=self.recall, k=k, device=device)
        self.n_samples_fit_ = self._n_features_out = len(X)
        self.effective_metric_ = "euclidean" if self.metric == "minkowski" else self.metric
        return self

    def kneighbors(self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True) -> Any:
        """Without X, each fitted vector's neighbours among the others."""
        check_is_fitted(self)
        k, is_own = self.n_neighbors if n_neighbors is None else n_neighbors, X is None
        if k + is_own > self.n_samples_fit_:
            raise ValueError(f"{k + is_own} neighbours are needed, but n_samples_fit = {self.n_samples_fit_}")
        if is_own:
            queries = self.index_.reconstruct(np.arange(self.n_samples_fit_))
        else:
            queries = self._centred(X := validate_data(self, X, dtype=_TYPES, reset=False))
        distances, ids = self.index_.search(queries, k + is_own)
        if (short := np.flatnonzero(ids[:, -1] == -1)).size:  # the probed lists held too few
            distances[short], ids[short] = self.index_.search(queries[short], k + is_own, probes=2**40, breadth=2**40)
        if (ids[:, -1] == -1).any() or not np.isfinite(distances).all():
            raise ValueError("the vectors are too large for distances of 32 bits")
        if is_own:
            is_other = ids != np.arange(len(ids))[:, None]
            is_other[is_other.all(1), -1] = False
            distances, ids = distances[is_other].reshape(-1, k), ids[is_other].reshape(-1, k)
        if not return_distance:
            return ids
        distances = distances.astype(np.float64 if is_own else X.dtype)
        if self.metric != "sqeuclidean":
            distances = 1 - distances if self.metric == "cosine" else np.sqrt(distances)
        return distances, ids

    def kneighbors_graph(self, X: Any = None, n_neighbors: int | None = None, mode: str = "connectivity") -> Any:
        if mode not in ("distance", "connectivity"):
            raise ValueError(f'mode is {mode!r}; it must be "distance" or "connectivity"')
        distances, ids = self.kneighbors(X, n_neighbors)
        values = distances.ravel() if mode == "distance" else np.ones(ids.size, distances.dtype)
        offsets = np.arange(0, ids.size + 1, ids.shape[1])
        return csr_matrix((values, ids.ravel(), offsets), shape=(len(ids), self.n_samples_fit_))

    def transform(self, X: Any) -> Any:
        """As in scikit-learn, a graph of distances has one more neighbour, since a fitted vector is its own nearest."""
        if X is None:
            raise ValueError("transform needs vectors")
        return self.kneighbors_graph(X, self.n_neighbors + (self.mode == "distance"), self.mode)
