"""The calls that every index takes."""

from typing import Any

import numpy as np

from .._arrays import Operand, Tensor, column, host_array
from .._errors import InvalidError
from .._index import Index as NativeIndex
from .._index import id_set
from ._core import METRIC_INNER_PRODUCT, METRIC_L2, Core, ShapeError, gpu_names, into, lacks, metric_name, rows_of
from ._selectors import Ids, IDSelector, SearchParameters, as_selector
from ._turns import Turns, changes, reads

__all__ = ["Index", "IndexBinary", "is_similarity_metric", "merge_into"]

_LARGEST = float(np.finfo(np.float32).max)


def finite(distances: Tensor) -> Tensor:
    """Where there is no result, Faiss's distance is the largest float."""
    return distances.clip(-_LARGEST, _LARGEST)


def _whole_bits(distances: Tensor) -> Tensor:
    """Hamming distances. Where there is no result it is the largest int32, which no float32 holds."""
    bits = Operand(distances.clip(0, 2**30)).packed("int32").array
    return bits + (bits >> 30) * (2**30 - 1)


class Lacking:
    """Says of an unknown attribute that it is Raddle that lacks it."""

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"{type(self).__name__} of raddle.faiss lacks {name}")


class _Pointer:
    """Programs hand SWIG's objects over to C++. Here there is nothing to hand over."""

    def disown(self) -> None:
        pass

    own = disown


class AnyIndex(Lacking):
    """What indexes of floats and of bits, and groups of them, have in common."""

    d: int
    metric_arg = 0.0
    verbose = own_fields = thisown = False
    this = _Pointer()
    referenced_objects: Any = None
    _is_binary = False
    _holds_ids = False  # the caller's own, so that a removal renumbers nothing

    def __setattr__(self, name: str, value: Any) -> None:
        """Refuses what would have no effect. A subclass of the caller's may have what attributes it likes."""
        is_new_field = name in _FIELDS and (name not in vars(self) or vars(self)[name] == value)
        is_free = name.startswith("_") or name == "cp" or hasattr(type(self), name)
        if not (is_new_field or is_free) and type(self).__module__.startswith(__package__):
            raise AttributeError(
                f"{type(self).__name__} of raddle.faiss lacks {'a way to set ' * (name in _FIELDS)}{name}"
            )
        super().__setattr__(name, value)

    # These import on use, since copies are made of every class.

    def __reduce__(self) -> tuple[Any, ...]:
        from ._files import pickled

        return pickled(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Takes a pickle of Faiss's own."""
        from ._files import deserialize_index, deserialize_index_binary

        made = (deserialize_index_binary if self._is_binary else deserialize_index)(state["this"])
        object.__setattr__(self, "__class__", type(made))
        vars(self).update(vars(made))

    def __deepcopy__(self, _memo: object = None) -> Any:
        from ._factory import clone_index

        return clone_index(self)

    __copy__ = __deepcopy__

    def _rows(self, x: Tensor) -> Tensor:
        return rows_of(x, self.d // 8 if self._is_binary else self.d)

    def _rows_and_ids(self, x: Tensor, ids: Tensor) -> tuple[Tensor, Ids]:
        if not self._holds_ids:
            raise InvalidError("add_with_ids not implemented for this type of index: wrap it in an IndexIDMap")
        rows, ids = self._rows(x), column(ids, "ids", "int64")
        if len(ids) != len(rows):
            raise ShapeError(f"there are {len(rows)} vectors and {len(ids)} ids")
        return rows, ids

    def _as_centroids(self) -> Tensor:
        vectors = self.reconstruct_n()
        return np.unpackbits(vectors, axis=1, bitorder="little") if self._is_binary else vectors

    def _set_centroids(self, centroids: Tensor) -> None:
        rows = np.packbits(centroids > 0, axis=1, bitorder="little") if self._is_binary else centroids
        self.reset()
        if not self.is_trained:
            self.train(rows)
        self.add(rows)

    def assign(self, x: Tensor, k: int, labels: Tensor = None) -> Tensor:
        return into(labels, self.search(x, k)[1])

    def reconstruct(self, key: int, x: Tensor = None) -> Tensor:
        return into(x, self.reconstruct_batch([int(key)])[0])

    def reconstruct_batch(self, key: Tensor, x: Tensor = None) -> Tensor:
        return into(x, self._reconstruct(column(key, "ids", "int64"), Operand(rows_of(key) if x is None else x)))

    @reads
    def reconstruct_n(self, n0: int = 0, ni: int = -1, x: Tensor = None) -> Tensor:
        return self.reconstruct_batch(np.arange(n0, self.ntotal if ni == -1 else n0 + ni), x)

    @reads
    def search_and_reconstruct(
        self,
        x: Tensor,
        k: int,
        *,
        params: SearchParameters | None = None,
        D: Tensor = None,
        I: Tensor = None,  # noqa: E741
        R: Tensor = None,
    ) -> tuple[Tensor, Tensor, Tensor]:
        distances, ids = self.search(x, k, params=params, D=D, I=I)
        listed = host_array(ids)
        if self._holds_ids and np.isin(self._ids(), listed).sum() > len(np.unique(listed[listed != -1])):
            raise lacks("search_and_reconstruct of vectors that share an id: put an IndexIDMap round the index")
        if (listed != -1).all():
            found = self._reconstruct(column(listed.reshape(-1), "ids", "int64"), Operand(ids))
            return distances, ids, into(R, found.reshape(*listed.shape, found.shape[1]))
        found = self.reconstruct_batch(listed[listed != -1])
        vectors = np.full((*listed.shape, found.shape[1]), 255 if self._is_binary else np.nan, found.dtype)
        vectors[listed != -1] = found
        return distances, ids, into(R, Operand(ids).like(vectors))


def own(index: Any) -> Any:
    if not isinstance(index, AnyIndex):
        raise InvalidError(f"{type(index).__module__}.{type(index).__name__} is no index of raddle.faiss")
    return index


_FIELDS = {"d", "M", "nlist", "code_size", "pq", "sq", "hnsw", "index", "base_index", "nb_bits", "bbs"}


def ranks(ids: Ids) -> Ids:
    order = np.empty_like(ids)
    order[np.argsort(ids, kind="stable")] = np.arange(len(ids))
    return order


class OneIndex(AnyIndex):
    """An index, or one layer of a nest of them."""

    def _start(self, core: Core, d: int) -> None:
        self._core, self._layer = core, len(core.wrappers)
        vars(self)["d"] = int(d)

    @property
    def _turns(self) -> Turns:
        return self._core.turns

    def _native(self, *allowed: str) -> NativeIndex:
        """The shared index, if what is round this layer leaves the call's meaning whole."""
        for wrapper in self._core.wrappers[self._layer :]:
            if wrapper not in allowed:
                raise lacks(f"this call on an index that is inside an {wrapper}: make it on the outer one")
        return self._core.native

    def _ids(self) -> Ids:
        return self._core.native.ids()

    def _is_on(self, place: str) -> bool:
        return self._core.native.device.name == place

    def _renumber(self) -> None:
        self._core.native.set_ids(ranks(self._ids()))

    @property
    def ntotal(self) -> int:
        return len(self._core.native)

    @property
    def metric_type(self) -> int:
        return METRIC_L2 if self._core.native.metric in ("l2", "hamming") else METRIC_INNER_PRODUCT

    @metric_type.setter
    def metric_type(self, metric: int) -> None:
        if metric != self.metric_type:
            training = self._core.training()
            if self.ntotal or self._is_binary or (training is None and self._core.has_learnt()):
                raise lacks("a change of metric_type once an index is in use: give it when the index is made")
            self._core.remake(self._core.native.dim, self._core.native.factory, metric_name(metric), training)

    @property
    def is_trained(self) -> bool:
        return self._core.native.is_trained

    @is_trained.setter
    def is_trained(self, value: bool) -> None:
        if value and not self.is_trained:
            self._train_on_centroids()
        if value != self.is_trained:
            raise lacks("a way to set is_trained: call train")

    def _train_on_centroids(self) -> None:
        """Some kinds need nothing more than a full quantizer."""

    def getDevice(self) -> int:
        """-1 for the CPU."""
        name = self._core.native.device.name
        return -1 if name == "cpu" else gpu_names().index(name) if name in gpu_names() else 0

    def train(self, x: Tensor) -> None:
        self._native("IndexRefine")
        self._core.train(self._rows(x))

    def add(self, x: Tensor) -> None:
        self._add(self._rows(x), None)

    def add_with_ids(self, x: Tensor, ids: Tensor) -> None:
        self._add(*self._rows_and_ids(x, ids))

    def _add(self, rows: Tensor, ids: Ids | None) -> None:
        with self._turns.lock:
            self._core.follow_quantizer()
            if ids is None and self._holds_ids:
                ids = self.ntotal + np.arange(len(rows))
            self._core.kept = None
            self._native().add(rows, ids)
            self._core.changes += 1

    def _settings(self, params: SearchParameters | None) -> dict[str, Any]:
        settings = params._settings() if params else {}
        self._core.follow_quantizer()
        if not self.is_trained:
            raise InvalidError(f"the {type(self).__name__} is not trained: call train first")
        if "IndexRefine" in self._core.wrappers[self._layer :]:
            settings["refine_factor"] = 1
        if selector := settings.get("allow"):
            settings["allow"] = selector._set(self._core.native)
        return settings

    @reads
    def search(
        self,
        x: Tensor,
        k: int,
        *,
        params: SearchParameters | None = None,
        D: Tensor = None,
        I: Tensor = None,  # noqa: E741
    ) -> tuple[Tensor, Tensor]:
        settings = self._settings(params)
        distances, ids = self._native("IndexRefine").search(self._rows(x), k, **settings)
        return into(D, (_whole_bits if self._is_binary else finite)(distances)), into(I, ids)

    @reads
    def range_search(
        self, x: Tensor, thresh: float, *, params: SearchParameters | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        settings = self._settings(params)
        offsets, distances, ids = self._native("IndexRefine").search_range(self._rows(x), thresh, **settings)
        return offsets.astype(np.uint64) if isinstance(offsets, np.ndarray) else offsets, distances, ids

    @reads
    def _reconstruct(self, keys: Ids, model: Operand) -> Tensor:
        return self._native("IndexRefine")._reconstruct(keys, keys.shape, model)

    @changes
    def remove_ids(self, x: IDSelector | Tensor) -> int:
        native, before = self._native(), self.ntotal
        try:
            return native._remove(as_selector(x)._set(native))
        finally:  # even after Ctrl-C
            if self.ntotal < before:
                self._core.changes += 1
                if not self._holds_ids:
                    self._renumber()

    @changes
    def reset(self) -> None:
        self._core.native._remove(id_set((), complement=True))
        self._core.changes += 1
        self._renumber()

    def check_compatible_for_merge(self, other: AnyIndex) -> None:
        if not isinstance(other, OneIndex) or other._core is self._core or other._holds_ids != self._holds_ids:
            raise InvalidError(f"this {type(other).__name__} cannot be merged into an {type(self).__name__}")

    def merge_from(self, other: "OneIndex", add_id: int = 0) -> None:
        """Moves the other's vectors here."""
        self.check_compatible_for_merge(other)
        if add_id and not self._holds_ids:
            raise InvalidError("add_id needs an index that holds ids")
        with self._turns.lock:
            other._move_into(self._native(), add_id if self._holds_ids else self.ntotal)
            self._core.kept = None
            self._core.changes += 1

    @changes
    def _move_into(self, target: NativeIndex, add_id: int) -> None:
        native, ids = self._native(), self._ids()
        try:
            native.set_ids(ids + add_id)
            target.merge(native)
        finally:
            native.set_ids(ids)
        self.reset()


class Index(AnyIndex):
    """The class of every index of floats."""


class IndexBinary(AnyIndex):
    """The class of every index of bits."""

    _is_binary = True


def merge_into(index0: Any, index1: Any, shift_ids: bool) -> None:
    index0.merge_from(index1, index0.ntotal if shift_ids else 0)


def is_similarity_metric(metric: int) -> bool:
    return metric == METRIC_INNER_PRODUCT
