"""Faiss's file format."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._arrays import host_view
from .._errors import BadFileError
from .._index import Index as NativeIndex
from .._index import scratch_file
from .._native import PathLike
from ._base import OneIndex, own
from ._core import cpu, lacks
from ._factory import index_of, nest_of
from ._id_map import IdMap, with_id_map
from ._selectors import Ids

__all__ = [
    "IO_FLAG_MMAP",
    "IO_FLAG_MMAP_IFC",
    "IO_FLAG_ONDISK_SAME_DIR",
    "IO_FLAG_READ_ONLY",
    "IO_FLAG_SKIP_PRECOMPUTE_TABLE",
    "BufferedIOReader",
    "BufferedIOWriter",
    "PyCallbackIOReader",
    "PyCallbackIOWriter",
    "deserialize_index",
    "deserialize_index_binary",
    "read_index",
    "read_index_binary",
    "serialize_index",
    "serialize_index_binary",
    "write_index",
    "write_index_binary",
]

IO_FLAG_READ_ONLY, IO_FLAG_ONDISK_SAME_DIR, IO_FLAG_SKIP_PRECOMPUTE_TABLE = 2, 4, 16
IO_FLAG_MMAP, IO_FLAG_MMAP_IFC = 0x646F0008, 512
_PIECE_BYTES = 1 << 20
_FAISS_FORMAT = 1


class PyCallbackIOWriter:
    def __init__(self, callback: Callable[[bytes], object], bs: int = _PIECE_BYTES) -> None:
        self.callback, self.bs = callback, bs


class PyCallbackIOReader:
    """The index must be the last thing in its stream."""

    def __init__(self, callback: Callable[[int], bytes], bs: int = _PIECE_BYTES) -> None:
        self.callback, self.bs = callback, bs


def BufferedIOWriter(writer: PyCallbackIOWriter, _size: int = 0, /) -> PyCallbackIOWriter:
    return writer


def BufferedIOReader(reader: PyCallbackIOReader, _size: int = 0, /) -> PyCallbackIOReader:
    return reader


def _parts(index: Any) -> tuple[NativeIndex, int, Ids | None]:
    """Raddle's index, and the version and content of any IndexIDMap."""
    inner, version, ids = (index.index, index._version, index._ids()) if isinstance(index, IdMap) else (index, 0, None)
    if not isinstance(inner, OneIndex):
        raise lacks(f"saving an {type(inner).__name__}: call index_gpu_to_cpu first")
    inner._core.follow_quantizer()
    return inner._native(), version, ids


def _unpickle(native: NativeIndex, version: int, ids: Ids | None) -> Any:
    """Pickles name this function, so it and its arguments are kept for good."""
    return nest_of(native) if ids is None else with_id_map(nest_of(native), version, ids)


_unpickle.__module__ = __package__


class _Snapshot:
    """Unpickles as the index now is. Pickle would save it later, when it may no longer match its ids."""

    def __init__(self, native: NativeIndex) -> None:
        self.state = native.__getstate__()

    def __reduce__(self) -> tuple[Any, ...]:
        return object.__new__, (NativeIndex,), self.state


def pickled(index: Any) -> tuple[Any, ...]:
    with index._turns.lock:
        native, version, ids = _parts(index)
        return _unpickle, (_Snapshot(native), version, ids)


def _write_file(index: Any, path: PathLike) -> None:
    with own(index)._turns.lock:
        native, version, ids = _parts(index)
        if not version and "IDMap" in native.factory:  # it is the inside of one
            raise lacks("writing the index inside an IndexIDMap that was read from a file: write the outer one")
        native._save(path, format=_FAISS_FORMAT, id_map=version, mapped_ids=None if ids is None else host_view(ids))


def write_index(index: Any, fname: PathLike | PyCallbackIOWriter) -> None:
    if isinstance(fname, PyCallbackIOWriter):
        data = serialize_index(index)
        for start in range(0, len(data), fname.bs):
            fname.callback(data[start : start + fname.bs].tobytes())
    else:
        _write_file(index, fname)


def _read(source: PathLike | PyCallbackIOReader, is_binary: bool) -> Any:
    if isinstance(source, PyCallbackIOReader):
        return _deserialize(b"".join(iter(lambda: source.callback(source.bs), b"")), is_binary)
    native = NativeIndex.open(source, device=cpu())
    if (native.metric == "hamming") != is_binary:
        raise BadFileError(f"the file holds {native}: use read_index{'' if is_binary else '_binary'}")
    return index_of(native)


def _deserialize(data: Any, is_binary: bool) -> Any:
    with scratch_file() as path:
        path.write_bytes(np.ascontiguousarray(data).data if isinstance(data, np.ndarray) else data)
        return _read(path, is_binary)


def read_index(fname: PathLike | PyCallbackIOReader, io_flags: int = 0) -> Any:  # noqa: ARG001
    """Raddle's own files open too, and those are always mapped."""
    return _read(fname, False)


def read_index_binary(fname: PathLike | PyCallbackIOReader, io_flags: int = 0) -> Any:  # noqa: ARG001
    return _read(fname, True)


def serialize_index(index: Any) -> NDArray[np.uint8]:
    with scratch_file() as path:
        write_index(index, path)
        return np.fromfile(path, np.uint8)


def deserialize_index(data: Any, io_flags: int = 0) -> Any:  # noqa: ARG001
    return _deserialize(data, False)


def deserialize_index_binary(data: Any) -> Any:
    return _deserialize(data, True)


write_index_binary, serialize_index_binary = write_index, serialize_index
