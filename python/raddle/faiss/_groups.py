"""Indexes that work side by side: replicas, which share the queries, and shards, which share the vectors."""

import itertools
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .._arrays import Operand, Tensor, host_array
from .._device import device_of
from .._errors import InvalidError
from .._long_calls import together
from ._base import Index, OneIndex, is_similarity_metric, ranks
from ._core import METRIC_L2, ShapeError, into, lacks
from ._selectors import Ids, IDSelector, IDSelectorBatch, Resolved, SearchParameters, as_selector
from ._turns import Turns, changes, reads

__all__ = ["IndexReplicas", "IndexShards"]


def _share(count: int, number: int, parts: int) -> slice:
    return slice(count * number // parts, count * (number + 1) // parts)


def _settle(array: Tensor) -> None:
    """Each thread has its own current stream, so an array on a GPU is waited for before another thread gets it."""
    if (operand := Operand(array)).place != "cpu":
        operand.wait(device_of(operand.place))


class Group(Index):
    def __init__(self, d: int) -> None:
        self.d, self._turns = d, Turns()
        self._parts: list[Any] = []

    def addIndex(self, index: Any) -> None:
        if self.d not in (0, index.d) or (self._parts and index.metric_type != self.metric_type):
            raise ShapeError("every index of a group must have the same dimension and metric")
        vars(self).update(d=index.d, _is_binary=index._is_binary, _holds_ids=index._holds_ids)
        self._parts.append(index)

    def removeIndex(self, index: Any) -> None:
        self._parts.remove(index)

    def count(self) -> int:
        return len(self._parts)

    def at(self, i: int) -> Any:
        return self._parts[i]

    def syncWithSubIndexes(self) -> None:
        """Nothing is kept that could fall behind."""

    def _check_parts(self) -> None:
        if not self._parts:
            raise InvalidError(f"the {type(self).__name__} has no indexes")

    def _each(self, work: Callable[[int, Any], Any]) -> list[Any]:
        self._check_parts()
        return together([partial(work, number, part) for number, part in enumerate(self._parts)])

    def _is_on(self, place: str) -> bool:
        return any(part._is_on(place) for part in self._parts)

    def _each_with(self, rows: Tensor, work: Callable[[int, Any, Tensor], Any]) -> list[Any]:
        """Parts on the GPU that holds the rows get them in place. The others share one copy on the host."""
        given = Operand(rows)
        near = [given.place != "cpu" and part._is_on(given.place) for part in self._parts]
        on_host = None if all(near) else host_array(rows)
        if any(near):
            _settle(rows)

        def run(number: int, part: Any) -> Any:
            with given.library.beside(rows):
                return work(number, part, rows if near[number] else on_host)

        return self._each(run)

    def _add_or_undo(self, rows: Tensor, ids: Ids | None, add: Callable[[int, Any, Tensor], Any]) -> None:
        """If one part fails, the others give their vectors back, unless older ones have the same ids."""
        counts = [part.ntotal for part in self._parts]
        try:
            self._each_with(rows, add)
        except BaseException:
            for part, count in zip(self._parts, counts, strict=True):
                added = np.arange(count, part.ntotal) if ids is None else ids
                if part.ntotal > count and np.isin(part._ids(), added).sum() == part.ntotal - count:
                    part.remove_ids(added)
            raise

    @property
    def metric_type(self) -> int:
        return int(self._parts[0].metric_type) if self._parts else METRIC_L2

    @property
    def is_trained(self) -> bool:
        return all(part.is_trained for part in self._parts)

    @property
    def nprobe(self) -> int:
        return int(self._parts[0].nprobe)

    @nprobe.setter
    def nprobe(self, value: int) -> None:
        for part in self._parts:
            part.nprobe = value

    def train(self, x: Tensor) -> None:
        """One seed gives every device the same centroids."""
        self._each_with(self._rows(x), lambda _, part, rows: part.train(rows))

    @changes
    def reset(self) -> None:
        self._each(lambda _, part: part.reset())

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
        distances, ids = self._search(Operand(self._rows(x)), k, params)
        return into(D, distances), into(I, ids)


class IndexReplicas(Group):
    _may_differ = False  # a change that failed may have reached some of them

    def __init__(self, d: int = 0, _threaded: bool = True, /) -> None:
        super().__init__(0 if isinstance(d, bool) else d)

    def addIndex(self, index: Any) -> None:
        if self._parts and index.ntotal != self.ntotal:
            raise InvalidError(f"a replica holds {index.ntotal} vectors, and the others {self.ntotal}")
        super().addIndex(index)

    add_replica, remove_replica = addIndex, Group.removeIndex

    def _check_parts(self) -> None:
        super()._check_parts()
        if self._may_differ and len(set(counts := [part.ntotal for part in self._parts])) > 1:
            raise InvalidError(
                f"a change that failed or was interrupted left the replicas with {counts} vectors; "
                "reset them, or remove those that differ"
            )
        self._may_differ = False

    def _each(self, work: Callable[[int, Any], Any]) -> list[Any]:
        try:
            return super()._each(work)
        except BaseException:
            self._may_differ = True
            raise

    @changes
    def reset(self) -> None:
        self._may_differ = False
        super().reset()

    @property
    def ntotal(self) -> int:
        return int(self._parts[0].ntotal) if self._parts else 0

    @changes
    def add(self, x: Tensor) -> None:
        self._add_or_undo(self._rows(x), None, lambda _, part, rows: part.add(rows))

    @changes
    def add_with_ids(self, x: Tensor, ids: Tensor) -> None:
        given, ids = self._rows_and_ids(x, ids)
        self._add_or_undo(given, ids, lambda _, part, rows: part.add_with_ids(rows, ids))

    @changes
    def remove_ids(self, x: IDSelector | Tensor) -> int:
        return int(self._each(lambda _, part: part.remove_ids(x))[0])

    def _nearest(self, place: str) -> Any:
        """The replica that answers for them all."""
        self._check_parts()
        return next((part for part in self._parts if part._is_on(place)), self._parts[0])

    @reads
    def _reconstruct(self, keys: Ids, model: Operand) -> Tensor:
        return self._nearest(model.place)._reconstruct(keys, model)

    def _ids(self) -> Ids:
        return np.asarray(self._parts[0]._ids())

    def _renumber(self) -> None:
        self._each(lambda _, part: part._renumber())

    @reads
    def range_search(self, x: Tensor, thresh: float, *, params: SearchParameters | None = None) -> Any:
        return self._nearest(Operand(x).place).range_search(x, thresh, params=params)

    def _search(self, queries: Operand, k: int, params: SearchParameters | None) -> tuple[Tensor, Tensor]:
        def search(number: int, part: Any, rows: Tensor) -> Any:
            share = _share(len(rows), number, self.count())
            if share.start == share.stop < len(rows):
                return None
            found = part.search(rows[share], k, params=params)
            _settle(found[0])
            return found

        pieces = list(filter(None, self._each_with(queries.array, search)))
        distances, ids = (
            queries.library.joined([queries.like(it) for it in arrays]) for arrays in zip(*pieces, strict=True)
        )
        if self._is_on(queries.place):
            _settle(ids)  # or the other threads' stream could reuse the pieces' memory before they are read
        return distances, ids


class IndexShards(Group):
    """With `successive_ids`, each shard numbers its own vectors, and its numbers follow those of the shard before."""

    successive_ids = True

    def __init__(self, *arguments: int, successive_ids: bool = True) -> None:
        """Takes (d, threaded, successive_ids), with or without the first."""
        has_dimension = bool(arguments) and not isinstance(arguments[0], bool)
        super().__init__(arguments[0] if has_dimension else 0)
        self.successive_ids = (
            bool(arguments[has_dimension + 1]) if len(arguments) > has_dimension + 1 else successive_ids
        )

    add_shard, remove_shard = Group.addIndex, Group.removeIndex

    @property
    def ntotal(self) -> int:
        return sum(part.ntotal for part in self._parts)

    @changes
    def add(self, x: Tensor) -> None:
        rows, first = self._rows(x), self.ntotal
        if not self.successive_ids:
            self._add(rows, first + np.arange(len(rows)))
        elif first:
            self._parts[-1].add(rows)  # anywhere else, they would change other vectors' numbers
        else:
            self._spread(rows, None, [_share(len(rows), n, self.count()) for n in range(self.count())])

    @changes
    def add_with_ids(self, x: Tensor, ids: Tensor) -> None:
        if self.successive_ids:
            raise InvalidError("shards with successive_ids take no ids")
        self._add(*self._rows_and_ids(x, ids))

    def _add(self, rows: Tensor, ids: Ids) -> None:
        """The emptiest shard gets the largest share, so that even single vectors spread."""
        each, more = divmod(len(rows), self.count() or 1)
        starts = [rank * each + min(rank, more) for rank in range(self.count() + 1)]
        order = ranks(np.array([part.ntotal for part in self._parts], np.int64))
        self._spread(rows, ids, [slice(starts[rank], starts[rank + 1]) for rank in order])

    def _spread(self, rows: Tensor, ids: Ids | None, shares: list[slice]) -> None:
        def add(number: int, part: Any, its_rows: Tensor) -> None:
            if (share := shares[number]).start == share.stop:
                return
            if ids is None:
                part.add(its_rows[share])
            else:
                part.add_with_ids(its_rows[share], ids[share])

        self._add_or_undo(rows, ids, add)

    def _ids(self) -> Ids:
        return np.concatenate([self._held(n) + first for n, first in enumerate(self._first_ids()[:-1])])

    def _renumber(self) -> None:
        if self.successive_ids or not all(isinstance(part, OneIndex) for part in self._parts):
            raise lacks("renumbering shards of this kind")
        everything = np.sort(self._ids())
        self._each(lambda _, part: part._native().set_ids(np.searchsorted(everything, part._ids())))

    def _first_ids(self) -> list[int]:
        counts = (part.ntotal if self.successive_ids else 0 for part in self._parts)
        return list(itertools.accumulate(counts, initial=0))

    def _held(self, number: int) -> Ids:
        part = self._parts[number]
        return np.arange(part.ntotal) if self.successive_ids else np.asarray(part._ids())

    def _selection(self, selector: IDSelector, number: int, first: int) -> IDSelector:
        if not first:
            return selector
        held = self._held(number)
        return IDSelectorBatch(held[selector._members(held + first)])

    @changes
    def remove_ids(self, x: IDSelector | Tensor) -> int:
        selector, firsts = as_selector(x), self._first_ids()
        if self.successive_ids and any(part._holds_ids for part in self._parts):
            raise lacks("removal from shards that hold ids and have successive_ids")
        try:
            return sum(self._each(lambda n, part: part.remove_ids(self._selection(selector, n, firsts[n]))))
        finally:
            if not (self.successive_ids or self._holds_ids):  # they are shards of an index that numbers its own
                self._renumber()

    @reads
    def _reconstruct(self, keys: Ids, model: Operand) -> Tensor:
        firsts = self._first_ids()
        masks = [np.isin(keys - firsts[n], self._held(n)) for n in range(self.count())]
        if not (is_held := np.any(masks, axis=0)).all():
            raise InvalidError(f"no shard has a vector with id {keys[~is_held][0]}")
        pieces = self._each(lambda n, part: part.reconstruct_batch(keys[masks[n]] - firsts[n]))
        vectors = np.empty((len(keys), pieces[0].shape[1]), pieces[0].dtype)
        for mask, piece in zip(masks, pieces, strict=True):
            vectors[mask] = piece
        return model.like(vectors)

    def _search(self, queries: Operand, k: int, params: SearchParameters | None) -> tuple[Tensor, Tensor]:
        firsts = self._first_ids()

        def search(number: int, part: Any, rows: Tensor) -> tuple[Tensor, Tensor]:
            resolved = Resolved(params, lambda selector: self._selection(selector, number, firsts[number]))
            distances, ids = map(host_array, part.search(rows, k, params=resolved))
            return distances, np.where(ids == -1, -1, ids.astype(np.int64) + firsts[number])

        distances, ids = (np.hstack(arrays) for arrays in zip(*self._each_with(queries.array, search), strict=True))
        order = np.lexsort((ids, -distances if is_similarity_metric(self.metric_type) else distances, ids == -1))[:, :k]
        return queries.like(np.take_along_axis(distances, order, 1)), queries.like(np.take_along_axis(ids, order, 1))
