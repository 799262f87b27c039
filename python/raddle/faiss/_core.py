"""What stands behind Faiss's objects. Where Faiss nests indexes, they all share one of Raddle's."""

import functools
import os
from typing import Any

from .._arrays import Operand, Tensor, host_array
from .._device import Device, device_of, devices
from .._errors import InvalidError, UnavailableError
from .._index import Index as NativeIndex
from .._libraries import NUMPY
from ._turns import Turns

__all__ = [
    "METRIC_INNER_PRODUCT",
    "METRIC_L1",
    "METRIC_L2",
    "METRIC_BrayCurtis",
    "METRIC_Canberra",
    "METRIC_Jaccard",
    "METRIC_JensenShannon",
    "METRIC_Linf",
    "METRIC_Lp",
]

METRIC_INNER_PRODUCT, METRIC_L2 = 0, 1
METRIC_L1, METRIC_Linf, METRIC_Lp = 2, 3, 4
METRIC_Canberra, METRIC_BrayCurtis, METRIC_JensenShannon, METRIC_Jaccard = range(20, 24)
_FAISS_DEFAULTS: dict[str, Any] = {"probes": 1, "breadth": 16, "refine_factor": 1}
_SAMPLED_ROWS = 256


class Preferences:
    """For the whole process."""

    cpu: Device | None = None
    gives_tensors = False


class ShapeError(InvalidError, AssertionError):
    """Faiss checks shapes with assertions."""


def cpu() -> Device:
    return Preferences.cpu or device_of("cpu")


@functools.cache
def gpu_names() -> list[str]:
    """NVIDIA's if there are any, else OpenCL's; or those of the back end in $RADDLE_DEVICE, even its CPUs."""
    wanted = os.environ.get("RADDLE_DEVICE", "").partition(":")[0].lower()
    if wanted == "cpu":
        return []
    offered = [it for it in devices() if not it.problem and it.name.startswith(wanted)]
    usable = [it.name for it in offered if it.is_gpu] or [it.name for it in offered if wanted]
    return [name for name in usable if name.startswith("cuda")] or usable


def lacks(what: str) -> UnavailableError:
    return UnavailableError(f"raddle.faiss lacks {what}")


def always_zero(name: str) -> property:
    """A setting of which we have only Faiss's default."""

    def check(_owner: object, value: int) -> None:
        if value:
            raise lacks(f"{name} other than 0")

    return property(lambda _: 0, check)


def metric_name(metric: int) -> str:
    if metric not in (METRIC_INNER_PRODUCT, METRIC_L2):
        raise lacks(f"metric {metric}: it has METRIC_L2 and METRIC_INNER_PRODUCT")
    return "l2" if metric == METRIC_L2 else "ip"


def rows_of(given: Tensor, columns: int | None = None) -> Tensor:
    """Rows, in the library in which Faiss would give the results."""
    operand = Operand(given)
    array = operand.array
    if operand.library is not NUMPY and operand.place == "cpu" and not Preferences.gives_tensors:
        array = operand.library.to_host(array)
    if array.ndim == 1:
        array = array[None]
    if array.ndim != 2 or columns not in (None, array.shape[1]):
        raise ShapeError(
            f"the vectors have shape {tuple(operand.array.shape)}; they must be rows of {columns or 'numbers'}"
        )
    return array


def into(target: Tensor, result: Tensor) -> Tensor:
    """Fills the caller's array, if there is one."""
    if target is None:
        return result
    if tuple(target.shape) != tuple(result.shape):
        raise ShapeError(f"the array for the result has shape {tuple(target.shape)}, not {tuple(result.shape)}")
    to, given = Operand(target), Operand(result)
    target[...] = result if (to.library, to.place) == (given.library, given.place) else to.like(host_array(result))
    return target


def empty_native(dim: int, factory: str, metric: str, device: Device | None = None) -> NativeIndex:
    native = NativeIndex(dim, factory, metric, device=device or cpu())
    native.configure(**_FAISS_DEFAULTS)
    return native


class _Training:
    """The caller's own vectors, since a copy could be gigabytes. A sample, beside them, shows if they are changed."""

    def __init__(self, rows: Tensor) -> None:
        self.rows, self._step = rows, len(rows) // _SAMPLED_ROWS + 1
        self._library = Operand(rows).library
        with self._library.beside(rows):
            self._sample = self._library.copy(rows[:: self._step])

    def is_unchanged(self) -> bool:
        with self._library.beside(self.rows):
            now, then = self.rows[:: self._step], self._sample
            return bool(((now == then) | (then != then)).all())  # a NaN equals nothing


class Core:
    def __init__(self, dim: int, factory: str, metric: str) -> None:
        self.native = empty_native(dim, factory, metric)
        self.turns = Turns()
        self.changes = 0
        self.wrappers: list[str] = []  # what has been put round the index, from the inside out
        self.kept: _Training | None = None  # while the index is empty, in case it is yet to be wrapped
        self.quantizer: Any = None  # the caller's view of the centroids
        self.quantizer_changes: int | None = None  # when it last matched them; None if it has yet to be filled
        self.fills_quantizer = False  # at once, because the caller holds it

    def training(self) -> Tensor:
        """None if the vectors are gone or changed."""
        return self.kept.rows if self.kept and self.kept.is_unchanged() else None

    def has_learnt(self) -> bool:
        native = self.native
        return native.is_trained and not empty_native(native.dim, native.factory, native.metric).is_trained

    def remake(self, dim: int, factory: str, metric: str, training: Tensor = None) -> None:
        """Replaces the index by an empty one of another kind."""
        made, settings = empty_native(dim, factory, metric, self.native.device), dict[str, Any](self.native.settings)
        made.configure(**settings)
        if training is not None:
            made.train(training, centroids=self._given_centroids())
        self.native = made

    def _given_centroids(self) -> Tensor:
        """As in Faiss, a quantizer that is already full is not trained."""
        if self.quantizer is None or self.quantizer.ntotal != self.native._info().lists:
            return None
        return self.quantizer._as_centroids()

    def train(self, vectors: Tensor) -> None:
        if len(self.native) == 0:
            kept = _Training(vectors)
            self.native.train(vectors, centroids=(centroids := self._given_centroids()))
            self.kept = kept
            self.quantizer_changes = None if centroids is None else self.quantizer._core.changes
            if self.fills_quantizer:
                self.fill_quantizer()

    def fill_quantizer(self) -> None:
        if self.quantizer_changes is None and self.native.is_trained:
            self.quantizer._set_centroids(self.native.centroids())
            self.quantizer_changes = self.quantizer._core.changes

    def follow_quantizer(self) -> None:
        """Takes up what the caller has done to it since."""
        if self.quantizer is None:
            return
        if "hnsw" in vars(self.quantizer):
            self.native.configure(breadth=self.quantizer.hnsw.efSearch)
        if self.quantizer_changes not in (None, self.quantizer._core.changes):
            if (training := self.training()) is None or self._given_centroids() is None:
                raise lacks("a change to the quantizer of an index that is in use: fill it before training")
            self.train(training)
