"""Id selectors and search parameters."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._arrays import column, host_array
from .._index import Index as NativeIndex
from .._index import id_set
from .._structs import IdSet
from ._core import always_zero

__all__ = [
    "IDSelector",
    "IDSelectorAll",
    "IDSelectorAnd",
    "IDSelectorArray",
    "IDSelectorBatch",
    "IDSelectorBitmap",
    "IDSelectorNot",
    "IDSelectorOr",
    "IDSelectorRange",
    "IDSelectorXOr",
    "IVFPQSearchParameters",
    "IVFSearchParameters",
    "IndexRefineSearchParameters",
    "PyCallbackIDSelector",
    "SearchParameters",
    "SearchParametersHNSW",
    "SearchParametersIVF",
    "SearchParametersPreTransform",
]

Ids = NDArray[np.int64]
Mask = NDArray[np.bool_]


def _array_of(first: Any, second: Any) -> NDArray[Any]:
    """Faiss takes an array, or a length and a pointer."""
    return host_array(first).reshape(-1) if second is None else host_array(second).reshape(-1)[:first]


class IDSelector:
    """A subclass need only define is_member."""

    def is_member(self, i: int, /) -> bool:
        if type(self)._members is IDSelector._members:
            raise NotImplementedError(f"{type(self).__name__} must define is_member")
        return bool(self._members(np.array([i], np.int64))[0])

    def _members(self, ids: Ids) -> Mask:
        return np.array([self.is_member(i) for i in ids.tolist()], bool)

    def _set(self, index: NativeIndex) -> IdSet:
        """The library's own kinds of set need no list of the index's ids."""
        ids = index.ids()
        return id_set(ids[self._members(ids)])


class IDSelectorRange(IDSelector):
    def __init__(self, imin: int, imax: int, assume_sorted: bool = False) -> None:
        self.imin, self.imax, self.assume_sorted = imin, imax, assume_sorted

    def _members(self, ids: Ids) -> Mask:
        return (ids >= self.imin) & (ids < self.imax)

    def _set(self, index: NativeIndex) -> IdSet:
        return id_set(range(self.imin, self.imax)) if self.imax - self.imin < 2**63 else super()._set(index)


class IDSelectorBatch(IDSelector):
    def __init__(self, ids: Any, pointer: Any = None, /) -> None:
        self._ids = np.sort(column(_array_of(ids, pointer), "ids", "int64"))

    def _members(self, ids: Ids) -> Mask:
        return np.isin(ids, self._ids)

    def _set(self, _index: NativeIndex) -> IdSet:
        return id_set(self._ids)


class IDSelectorArray(IDSelectorBatch):
    pass


class IDSelectorBitmap(IDSelector):
    def __init__(self, bitmap: Any, pointer: Any = None, /) -> None:
        self._bitmap = column(_array_of(bitmap, pointer), "bitmap's bytes", "uint8")

    def _mask(self) -> Mask:
        return np.unpackbits(self._bitmap, bitorder="little").view(np.bool_)

    def _members(self, ids: Ids) -> Mask:
        return np.isin(ids, np.flatnonzero(self._mask()))

    def _set(self, _index: NativeIndex) -> IdSet:
        return id_set(self._mask())


class IDSelectorNot(IDSelector):
    def __init__(self, sel: IDSelector) -> None:
        self.sel = sel

    def _members(self, ids: Ids) -> Mask:
        return ~self.sel._members(ids)

    def _set(self, index: NativeIndex) -> IdSet:
        others = self.sel._set(index)
        others.complement = not others.complement
        return others


class IDSelectorAll(IDSelectorNot):
    def __init__(self) -> None:
        super().__init__(IDSelectorRange(0, 0))


class _Pair(IDSelector):
    _join: np.ufunc

    def __init__(self, lhs: IDSelector, rhs: IDSelector) -> None:
        self.lhs, self.rhs = lhs, rhs

    def _members(self, ids: Ids) -> Mask:
        return np.asarray(self._join(self.lhs._members(ids), self.rhs._members(ids)))


class IDSelectorAnd(_Pair):
    _join = np.logical_and


class IDSelectorOr(_Pair):
    _join = np.logical_or


class IDSelectorXOr(_Pair):
    _join = np.logical_xor


class PyCallbackIDSelector(IDSelector):
    def __init__(self, callback: Callable[[int], object]) -> None:
        self.callback = callback

    def is_member(self, i: int, /) -> bool:
        return bool(self.callback(i))


class SearchParameters:
    sel: IDSelector | None = None

    def __init__(self, **fields: Any) -> None:
        for name, value in fields.items():
            setattr(self, name, value)

    def __setattr__(self, name: str, value: Any) -> None:
        if not hasattr(type(self), name):
            raise AttributeError(f"{type(self).__name__} of raddle.faiss lacks {name}")
        super().__setattr__(name, value)

    def _settings(self) -> dict[str, Any]:
        """As Raddle's search takes them."""
        return {} if self.sel is None else {"allow": self.sel}


def _settings_of(inner: SearchParameters | None) -> dict[str, Any]:
    return inner._settings() if inner else {}


class SearchParametersIVF(SearchParameters):
    nprobe = 1
    max_codes = always_zero("max_codes")
    quantizer_params: SearchParameters | None = None

    def _settings(self) -> dict[str, Any]:
        breadth = _settings_of(self.quantizer_params).get("breadth")
        return super()._settings() | {"probes": self.nprobe, "breadth": breadth}


class SearchParametersHNSW(SearchParameters):
    efSearch = 16
    check_relative_distance = bounded_queue = True

    def _settings(self) -> dict[str, Any]:
        return super()._settings() | {"breadth": self.efSearch}


class SearchParametersPreTransform(SearchParameters):
    index_params: SearchParameters | None = None

    def _settings(self) -> dict[str, Any]:
        return super()._settings() | _settings_of(self.index_params)


class IndexRefineSearchParameters(SearchParameters):
    k_factor = 1.0
    base_index_params: SearchParameters | None = None

    def _settings(self) -> dict[str, Any]:
        return super()._settings() | _settings_of(self.base_index_params) | {"refine_factor": self.k_factor}


class Resolved(SearchParameters):
    """Another's parameters, for an index inside that numbers its vectors in its own way."""

    def __init__(self, outer: SearchParameters | None, translate: Callable[[IDSelector], IDSelector]) -> None:
        settings = _settings_of(outer)
        if "allow" in settings:
            settings["allow"] = translate(settings["allow"])
        vars(self)["settings"] = settings

    def _settings(self) -> dict[str, Any]:
        return dict(vars(self)["settings"])


def as_selector(given: Any) -> IDSelector:
    return given if isinstance(given, IDSelector) else IDSelectorBatch(given)


IVFSearchParameters = IVFPQSearchParameters = SearchParametersIVF
