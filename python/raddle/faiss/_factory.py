"""Faiss's nest of objects for an index of Raddle's: from a factory string or from a file."""

import re
from typing import Any, TypeVar

import numpy as np

from .._device import Device
from .._errors import InvalidError
from .._index import Index as NativeIndex
from . import _kinds as kinds
from . import _wrappers as wrappers
from ._base import OneIndex, own
from ._core import METRIC_INNER_PRODUCT, METRIC_L2, empty_native, lacks, metric_name
from ._id_map import IdMap, with_id_map
from ._turns import reads

__all__ = [
    "clone_binary_index",
    "clone_index",
    "downcast_IndexBinary",
    "downcast_VectorTransform",
    "downcast_index",
    "extract_index_ivf",
    "index_binary_factory",
    "index_factory",
    "try_extract_index_ivf",
]

Some = TypeVar("Some")


def _transform(name: str, d: int) -> wrappers.VectorTransform | None:
    if name == "L2norm":
        return wrappers.NormalizationTransform(d)
    if found := re.fullmatch(r"PCA(W?)(R?)(\d+)", name):
        return wrappers.PCAMatrix(d, int(found[3]), -0.5 if found[1] else 0, bool(found[2]))
    if found := re.fullmatch(r"OPQ(\d+)(?:_(\d+))?", name):
        return wrappers.OPQMatrix(d, int(found[1]), int(found[2] or -1))
    if found := re.fullmatch(r"RR(\d*)", name):
        return wrappers.RandomRotationMatrix(d, int(found[1] or d))
    if found := re.fullmatch(r"Pad(\d+)", name):
        return wrappers.RemapDimensionsTransform(d, max(d, int(found[1])))
    return None


def _body(text: str, d: int, lists: int, metric: int) -> OneIndex:
    links = int(found[1] or 32) if (found := re.search(r"HNSW(\d*)", text)) else 0
    scalar = re.search(r"SQ\w+", text)
    qtype = kinds.ScalarQuantizer._CODECS.index(scalar[0]) if scalar else 0
    product = re.search(r"PQ(\d+)(?:x(\d+))?(fs)?(r)?", text)
    parts, bits = (int(product[1]), int(product[2] or 8)) if product else (0, 0)
    rabitq_bits = int(found[1] or 1) if (found := re.search(r"RaBitQ(\d*)", text)) else 0
    if lists:
        quantizer = kinds.IndexHNSWFlat(d, links, metric) if links else _body("Flat", d, 0, metric)
        if product and product[3]:
            fast = kinds.IndexIVFPQFastScan(quantizer, d, lists, parts, bits, metric)
            fast.by_residual = bool(product[4])
            return fast
        if product:
            return kinds.IndexIVFPQ(quantizer, d, lists, parts, bits, metric)
        if scalar:
            return kinds.IndexIVFScalarQuantizer(quantizer, d, lists, qtype, metric)
        if rabitq_bits:
            return kinds.IndexIVFRaBitQ(quantizer, d, lists, metric, nb_bits=rabitq_bits)
        return kinds.IndexIVFFlat(quantizer, d, lists, metric)
    if links and product:
        return kinds.IndexHNSWPQ(d, parts, links, bits, metric)
    if links:
        return kinds.IndexHNSWSQ(d, qtype, links, metric) if scalar else kinds.IndexHNSWFlat(d, links, metric)
    if product:
        return (kinds.IndexPQFastScan if product[3] else kinds.IndexPQ)(d, parts, bits, metric)
    if scalar:
        return kinds.IndexScalarQuantizer(d, qtype, metric)
    if rabitq_bits:
        return kinds.IndexRaBitQ(d, metric, rabitq_bits)
    return kinds.IndexFlatL2(d) if metric == METRIC_L2 else kinds.IndexFlatIP(d)


def _float_nest(native: NativeIndex, parts: list[str]) -> OneIndex:
    metric = METRIC_L2 if native.metric == "l2" else METRIC_INNER_PRODUCT
    parts = ["L2norm"] * (native.metric == "cosine") + parts
    refiner = parts.pop() if parts[-1].startswith(("RFlat", "Refine")) else None
    chain: list[wrappers.VectorTransform] = []
    d = native.dim
    while transform := _transform(parts[0], d):
        chain, d, parts = [*chain, transform], transform.d_out, parts[1:]
    index = _body(",".join(parts), d, native._info().lists, metric)
    if chain:
        index = outer = wrappers.IndexPreTransform(index)
        for transform in reversed(chain):
            outer.prepend_transform(transform)
    if refiner == "RFlat":
        return wrappers.IndexRefineFlat(index)
    return wrappers.IndexRefine(index, _body(refiner[7:-1], native.dim, 0, metric)) if refiner else index


def nest_of(native: NativeIndex) -> OneIndex:
    """Without any IndexIDMap."""
    index: OneIndex
    if native.metric == "hamming":
        index = kinds.IndexBinaryFlat(native.dim)
        if lists := native._info().lists:
            index = kinds.IndexBinaryIVF(index, native.dim, lists)
    else:
        index = _float_nest(native, wrappers.without_id_map(native.factory).split(","))
    core = index._core
    core.native, core.fills_quantizer = native, False
    if hasattr(core.quantizer, "hnsw"):
        core.quantizer.hnsw.efSearch = int(native.settings["breadth"])
    return index


def _id_map_in(factory: str) -> int:
    return 2 if "IDMap2" in factory else int("IDMap" in factory)


def index_of(native: NativeIndex) -> Any:
    """With an IndexIDMap if it names one, or has ids that Faiss would need one for."""
    index, version, ids = nest_of(native), _id_map_in(native.factory), native.ids()
    if not (version or index._holds_ids or np.array_equal(np.sort(ids), np.arange(len(ids)))):
        version = 2
    if version or not index._holds_ids:
        native.set_ids(np.arange(len(ids)) if version else ids)  # so that the next vector is numbered ntotal
    return with_id_map(index, version, ids) if version else index


def _made(d: int, description: str, metric: str) -> Any:
    """The id map is left out of Raddle's index, so that what is inside it can be written alone."""
    description = re.sub(r"(?i)(?<=HNSW)\d+", lambda links: str(min(int(links[0]), kinds.MOST_LINKS)), description)
    description = re.sub(r"(?i)(.+),\s*(IDMap2?)\b(.*)", r"\2,\1\3", description)  # wherever it stands, it is outermost
    name = empty_native(d, description, metric).factory
    index = nest_of(empty_native(d, wrappers.without_id_map(name), metric))
    return with_id_map(index, version, np.empty(0, np.int64)) if (version := _id_map_in(name)) else index


def index_factory(d: int, description: str, metric: int = METRIC_L2) -> Any:
    return _made(d, description, metric_name(metric))


def index_binary_factory(d: int, description: str) -> Any:
    return _made(d, description, "hamming")


@reads
def copy_of(index: Any, device: Device | None = None) -> Any:
    if isinstance(index, IdMap):
        return with_id_map(copy_of(index.index, device), index._version, index._ids())
    if not isinstance(index, OneIndex):
        raise lacks(f"copying an {type(index).__name__}: call index_gpu_to_cpu first")
    index._core.follow_quantizer()
    copy = nest_of(index._native().copy(device))
    copy._holds_ids = index._holds_ids
    if not copy.is_trained and index._core.quantizer is not None:  # which may be full
        copy._core.quantizer = copy_of(index._core.quantizer)
    return copy


def clone_index(index: Any) -> Any:
    return copy_of(own(index))


def downcast_index(index: Some) -> Some:
    """Every object already has its own class."""
    return index


def try_extract_index_ivf(index: Any) -> Any:
    while isinstance(index, wrappers.Wrapper | IdMap):
        index = index._inner
    return index if isinstance(index, kinds.Lists) else None


def extract_index_ivf(index: Any) -> Any:
    if (lists := try_extract_index_ivf(index)) is None:
        raise InvalidError(f"the {type(index).__name__} has no inverted lists")
    return lists


clone_binary_index = clone_index
downcast_IndexBinary = downcast_VectorTransform = downcast_index
