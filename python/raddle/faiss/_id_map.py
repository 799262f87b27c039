"""The caller's ids, kept beside an index that numbers its vectors by their places."""

from typing import Any

import numpy as np

from .._arrays import Operand, Tensor
from .._errors import InvalidError
from ._base import AnyIndex, Index, IndexBinary
from ._core import into
from ._selectors import Ids, IDSelector, IDSelectorBatch, Resolved, SearchParameters, as_selector
from ._tools import Vector
from ._turns import Turns, changes, reads

__all__ = ["IndexBinaryIDMap", "IndexBinaryIDMap2", "IndexIDMap", "IndexIDMap2"]


class IdMap(AnyIndex):
    _holds_ids = True
    _version = 1

    def __init__(self, index: Any) -> None:
        if index.ntotal:
            raise InvalidError("the index must be empty before it is wrapped")
        self._start(index, np.empty(0, np.int64))

    @classmethod
    def _round(cls, index: Any, ids: Ids) -> "IdMap":
        """Round an index that is already filled."""
        made = cls.__new__(cls)
        made._start(index, ids)
        return made

    def _start(self, index: Any, ids: Ids) -> None:
        self.index = self._inner = index
        self.d, self._turns = index.d, Turns()
        self._set(ids)

    def _set(self, ids: Ids) -> None:
        """The room ends in -1, which is what place -1 stands for."""
        self._room, self._count = np.append(ids, -1), len(ids)
        self._derived: dict[Any, Any] = {}

    @changes
    def _append(self, ids: Ids, add: Any, *arguments: Any) -> None:
        if (ids == -1).any():
            raise InvalidError("the id -1 stands for no result")
        count = len(self._ids()) + len(ids)
        if count >= len(self._room):
            self._room = np.concatenate([self._room, np.full(count, -1)])
        self._room[self._count : count] = ids
        try:
            add(*arguments)
        finally:  # even after Ctrl-C
            self._count, self._derived = count if self.ntotal == count else self._count, {}

    def _ids(self) -> Ids:
        if self._count != self.ntotal:
            raise InvalidError("the index inside this IndexIDMap was changed without it")
        return self._room[: self._count]

    def _is_on(self, place: str) -> bool:
        return bool(self.index._is_on(place))

    def _ids_at(self, places: Tensor) -> Tensor:
        if isinstance(places, np.ndarray):
            return self._room[places]
        operand, derived = Operand(places), self._derived
        if (key := (operand.library, operand.place)) not in derived:
            derived[key] = operand.like(self._room)
        return derived[key][places]

    def _places(self, selector: IDSelector) -> IDSelector:
        return IDSelectorBatch(np.flatnonzero(selector._members(self._room[: self._count])))

    @property
    def id_map(self) -> Vector:
        return Vector(self._ids())

    @property
    def ntotal(self) -> int:
        return int(self.index.ntotal)

    @property
    def is_trained(self) -> bool:
        return bool(self.index.is_trained)

    @property
    def metric_type(self) -> int:
        return int(self.index.metric_type)

    def train(self, x: Tensor) -> None:
        self.index.train(x)

    def add(self, _x: Tensor) -> None:
        raise InvalidError("add does not make sense with an IndexIDMap: use add_with_ids")

    def add_with_ids(self, x: Tensor, ids: Tensor) -> None:
        rows, ids = self._rows_and_ids(x, ids)
        self._append(ids, self.index.add, rows)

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
        distances, places = self.index.search(x, k, params=params and Resolved(params, self._places), D=D)
        return distances, into(I, self._ids_at(places))

    @reads
    def range_search(
        self, x: Tensor, thresh: float, *, params: SearchParameters | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        offsets, distances, places = self.index.range_search(x, thresh, params=Resolved(params, self._places))
        return offsets, distances, self._ids_at(places)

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
        distances, places, vectors = self.index.search_and_reconstruct(
            x, k, params=Resolved(params, self._places), D=D, R=R
        )
        return distances, into(I, self._ids_at(places)), vectors

    @reads
    def _reconstruct(self, keys: Ids, model: Operand) -> Tensor:
        """Of vectors that share an id, the last."""
        ids, derived = self._ids(), self._derived
        if "order" not in derived:
            derived["order"] = np.argsort(ids, kind="stable")
        first, last = (
            np.searchsorted(ids, keys, "left", derived["order"]),
            np.searchsorted(ids, keys, "right", derived["order"]),
        )
        if (first == last).any():
            raise InvalidError(f"the index has no vector with id {keys[first == last][0]}")
        return self.index._reconstruct(derived["order"][last - 1], model)

    @changes
    def remove_ids(self, x: IDSelector | Tensor) -> int:
        ids = self._ids()
        goes = as_selector(x)._members(ids)
        try:
            return int(self.index.remove_ids(np.flatnonzero(goes)))
        finally:  # even after Ctrl-C
            if self.ntotal < len(ids):
                self._set(ids[~goes])
                if self.index._holds_ids:
                    self.index._renumber()

    @changes
    def reset(self) -> None:
        self.index.reset()
        self._set(np.empty(0, np.int64))

    def check_compatible_for_merge(self, other: AnyIndex) -> None:
        if not isinstance(other, IdMap):
            raise InvalidError(f"an {type(other).__name__} cannot be merged into an {type(self).__name__}")
        self.index.check_compatible_for_merge(other.index)

    @changes
    def merge_from(self, other: "IdMap", add_id: int = 0) -> None:
        self.check_compatible_for_merge(other)
        other._move_into(self, add_id)

    @changes
    def _move_into(self, target: "IdMap", add_id: int) -> None:
        first_place = target.ntotal * target.index._holds_ids
        target._append(self._ids() + add_id, target.index.merge_from, self.index, first_place)
        self.reset()

    def construct_rev_map(self) -> None:
        """It is made when it is needed."""


class IndexIDMap(IdMap, Index):
    pass


class IndexIDMap2(IndexIDMap):
    _version = 2


class IndexBinaryIDMap(IdMap, IndexBinary):
    pass


class IndexBinaryIDMap2(IndexBinaryIDMap):
    _version = 2


def with_id_map(index: Any, version: int, ids: Ids) -> Any:
    kinds = (IndexBinaryIDMap, IndexBinaryIDMap2) if index._is_binary else (IndexIDMap, IndexIDMap2)
    return kinds[version - 1]._round(index, ids)
