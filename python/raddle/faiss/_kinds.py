"""Faiss's index classes, each as a factory string."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._base import Index, IndexBinary, Lacking, OneIndex
from ._core import METRIC_INNER_PRODUCT, METRIC_L2, Core, ShapeError, always_zero, lacks, metric_name
from ._tools import ClusteringParameters

__all__ = [
    "HNSW",
    "DirectMap",
    "IndexBinaryFlat",
    "IndexBinaryIVF",
    "IndexFlat",
    "IndexFlatCodes",
    "IndexFlatIP",
    "IndexFlatL2",
    "IndexHNSW",
    "IndexHNSWFlat",
    "IndexHNSWPQ",
    "IndexHNSWSQ",
    "IndexIVF",
    "IndexIVFFlat",
    "IndexIVFPQ",
    "IndexIVFPQFastScan",
    "IndexIVFRaBitQ",
    "IndexIVFScalarQuantizer",
    "IndexPQ",
    "IndexPQFastScan",
    "IndexRaBitQ",
    "IndexScalarQuantizer",
    "ProductQuantizer",
    "ScalarQuantizer",
]

MOST_LINKS = 128  # a graph's M, of which programs ask for up to 512


class ScalarQuantizer(Lacking):
    QT_8bit, QT_4bit, QT_8bit_uniform, QT_4bit_uniform, QT_fp16, QT_8bit_direct, QT_6bit, QT_bf16 = range(8)
    QT_8bit_direct_signed = 8
    # A range for each component is never worse than one for all, and 16-bit floats hold every byte exactly.
    _CODECS = ("SQ8", "SQ4", "SQ8", "SQ4", "SQfp16", "SQfp16", "SQ6", "SQbf16", "SQfp16")
    _BITS = (8, 4, 8, 4, 16, 16, 6, 16, 16)

    def __init__(self, d: int, qtype: int) -> None:
        if qtype not in range(len(self._CODECS)):
            raise lacks(f"scalar quantisers of type {qtype}")
        self.d, self.qtype, self.code_size = d, qtype, (d * self._BITS[qtype] + 7) // 8
        self._codec = self._CODECS[qtype]


class ProductQuantizer(Lacking):
    """Only describes one."""

    def __init__(self, d: int, M: int, nbits: int) -> None:
        self.d, self.M, self.nbits, self.ksub, self.dsub = d, M, nbits, 2**nbits, d // max(M, 1)
        self.code_size, self.cp = (M * nbits + 7) // 8, ClusteringParameters()
        self._codec = f"PQ{M}x{nbits}"


class HNSW(Lacking):
    efConstruction = 40  # Raddle builds its graph in another way, which has no such setting

    def __init__(self, core: Core) -> None:
        self._core = core

    @property
    def efSearch(self) -> int:
        return int(self._core.native.settings["breadth"])

    @efSearch.setter
    def efSearch(self, value: int) -> None:
        self._core.native.configure(breadth=value)


class DirectMap:
    NoMap, Array, Hashtable = range(3)


class _Floats(OneIndex, Index):
    def __init__(self, d: int, factory: str, metric: int) -> None:
        self._start(Core(d, factory, metric_name(metric)), d)

    def sa_code_size(self) -> int:
        return int(self.code_size)


class IndexFlatCodes(_Floats):
    pass


class IndexFlat(IndexFlatCodes):
    def __init__(self, d: int, metric: int = METRIC_L2) -> None:
        super().__init__(d, "Flat", metric)
        self.code_size = 4 * d

    def get_xb(self) -> NDArray[np.float32]:
        """A copy."""
        return np.asarray(self.reconstruct_n()).reshape(-1)

    @property
    def codes(self) -> NDArray[np.uint8]:
        return self.get_xb().view(np.uint8)


class IndexFlatL2(IndexFlat):
    def __init__(self, d: int) -> None:
        super().__init__(d, METRIC_L2)


class IndexFlatIP(IndexFlat):
    def __init__(self, d: int) -> None:
        super().__init__(d, METRIC_INNER_PRODUCT)


class IndexScalarQuantizer(IndexFlatCodes):
    def __init__(self, d: int, qtype: int, metric: int = METRIC_L2) -> None:
        self.sq = ScalarQuantizer(d, qtype)
        super().__init__(d, self.sq._codec, metric)
        self.code_size = self.sq.code_size


class _Polysemous:
    do_polysemous_training = False  # it only orders the codes, which matters to no search that we have
    polysemous_ht = always_zero("polysemous_ht")


class IndexPQ(IndexFlatCodes, _Polysemous):
    def __init__(self, d: int, M: int, nbits: int, metric: int = METRIC_L2) -> None:
        self.pq = ProductQuantizer(d, M, nbits)
        super().__init__(d, self.pq._codec, metric)
        self.code_size = self.pq.code_size


class IndexPQFastScan(_Floats):
    def __init__(self, d: int, M: int, nbits: int, metric: int = METRIC_L2, bbs: int = 32) -> None:
        self.pq, self.M, self.bbs = ProductQuantizer(d, M, nbits), M, bbs
        super().__init__(d, self.pq._codec + "fs", metric)
        self.code_size = self.pq.code_size


class IndexRaBitQ(IndexFlatCodes):
    def __init__(self, d: int, metric: int = METRIC_L2, nb_bits: int = 1) -> None:
        super().__init__(d, f"RaBitQ{nb_bits}", metric)
        self.nb_bits = nb_bits


class IndexHNSW(_Floats):
    def __init__(self, d: int, M: int, codec: str, metric: int) -> None:
        M = min(M, MOST_LINKS)
        super().__init__(d, f"HNSW{M},{codec}", metric)
        self.hnsw, self._links = HNSW(self._core), M


class IndexHNSWFlat(IndexHNSW):
    def __init__(self, d: int, M: int, metric: int = METRIC_L2) -> None:
        super().__init__(d, M, "Flat", metric)


class IndexHNSWSQ(IndexHNSW):
    def __init__(self, d: int, qtype: int, M: int, metric: int = METRIC_L2) -> None:
        super().__init__(d, M, ScalarQuantizer(d, qtype)._codec, metric)


class IndexHNSWPQ(IndexHNSW):
    def __init__(self, d: int, pq_m: int, M: int, pq_nbits: int = 8, metric: int = METRIC_L2) -> None:
        super().__init__(d, M, ProductQuantizer(d, pq_m, pq_nbits)._codec, metric)


class Lists(OneIndex):
    """Inverted lists, of floats or of bits."""

    _holds_ids = True
    _needs_only_centroids = False
    # These choose between ways to the same results.
    parallel_mode = use_precomputed_table = 0
    use_heap = True
    clustering_index: Any = None
    max_codes = always_zero("max_codes")
    _nprobe = 1  # as it was set, which may be more than there are lists

    def _start_lists(self, quantizer: OneIndex, d: int, nlist: int, codec: str, metric: int) -> None:
        if not isinstance(quantizer, OneIndex):
            raise lacks(f"an {type(quantizer).__name__} as a quantizer")
        if quantizer.d != d:
            raise ShapeError(f"the quantizer has {quantizer.d} dimensions, and the index {d}")
        lists = f"IVF{nlist}_HNSW{quantizer._links}" if isinstance(quantizer, IndexHNSW) else f"IVF{nlist}"
        core = Core(d, f"B{lists}", "hamming") if self._is_binary else Core(d, f"{lists},{codec}", metric_name(metric))
        core.quantizer, core.fills_quantizer = quantizer, True
        self._start(core, d)
        self.nlist, self.cp = nlist, ClusteringParameters(niter=10)
        self._train_on_centroids()

    def _train_on_centroids(self) -> None:
        if self._needs_only_centroids and self._core.quantizer.ntotal == self.nlist:
            self.train(self._core.quantizer.reconstruct_n(0, 1))

    @property
    def quantizer(self) -> Any:
        """Its vectors are a copy of the centroids."""
        self._core.fill_quantizer()
        return self._core.quantizer

    @property
    def nprobe(self) -> int:
        probes = int(self._core.native.settings["probes"])
        return max(probes, self._nprobe) if probes == self.nlist else probes

    @nprobe.setter
    def nprobe(self, value: int) -> None:
        self._core.native.configure(probes=value)
        self._nprobe = int(value)

    def setNumProbes(self, value: int) -> None:
        self.nprobe = value

    def make_direct_map(self, _wanted: bool = True, /) -> None:
        """Raddle reconstructs without one."""

    def set_direct_map_type(self, _kind: int, /) -> None:
        """Likewise."""


class IndexIVF(Lists, Index):
    _by_residual = True

    @property
    def by_residual(self) -> bool:
        return self._by_residual

    @by_residual.setter
    def by_residual(self, value: bool) -> None:
        if bool(value) != self._by_residual:
            raise lacks(f"{type(self).__name__} with by_residual {value}")

    def sa_code_size(self) -> int:
        return int(self.code_size) + (int(self.nlist - 1).bit_length() + 7) // 8


class IndexIVFFlat(IndexIVF):
    _needs_only_centroids, _by_residual = True, False

    def __init__(self, quantizer: OneIndex, d: int, nlist: int, metric: int = METRIC_L2) -> None:
        self._start_lists(quantizer, d, nlist, "Flat", metric)
        self.code_size = 4 * d


class IndexIVFScalarQuantizer(IndexIVF):
    """It takes `by_residual` as advice: only 16-bit floats stand for whole vectors."""

    def __init__(
        self, quantizer: OneIndex, d: int, nlist: int, qtype: int, metric: int = METRIC_L2, by_residual: bool = True
    ) -> None:
        self.sq, self._by_residual = ScalarQuantizer(d, qtype), bool(by_residual)
        self._start_lists(quantizer, d, nlist, self.sq._codec, metric)
        self.code_size = self.sq.code_size


class IndexIVFPQ(IndexIVF, _Polysemous):
    def __init__(self, quantizer: OneIndex, d: int, nlist: int, M: int, nbits: int, metric: int = METRIC_L2) -> None:
        self.pq = ProductQuantizer(d, M, nbits)
        self._start_lists(quantizer, d, nlist, self.pq._codec, metric)
        self.code_size = self.pq.code_size


class IndexIVFPQFastScan(IndexIVF):
    _by_residual = False

    def __init__(
        self, quantizer: OneIndex, d: int, nlist: int, M: int, nbits: int, metric: int = METRIC_L2, bbs: int = 32
    ) -> None:
        self.pq, self.M, self.bbs = ProductQuantizer(d, M, nbits), M, bbs
        self._start_lists(quantizer, d, nlist, self.pq._codec + "fs", metric)
        self.code_size = self.pq.code_size

    @property
    def by_residual(self) -> bool:
        return self._by_residual

    @by_residual.setter
    def by_residual(self, value: bool) -> None:
        if bool(value) != self._by_residual:
            if self.is_trained:
                raise lacks("a change of by_residual after training")
            native, (old, new) = self._core.native, ("x4fs", "x4fsr") if value else ("x4fsr", "x4fs")
            self._core.remake(native.dim, native.factory.replace(old, new, 1), native.metric)
            self._by_residual = bool(value)


class IndexIVFRaBitQ(IndexIVF):
    def __init__(
        self, quantizer: OneIndex, d: int, nlist: int, metric: int = METRIC_L2, _own: bool = True, nb_bits: int = 1
    ) -> None:
        self._start_lists(quantizer, d, nlist, f"RaBitQ{nb_bits}", metric)
        self.nb_bits = nb_bits


class IndexBinaryFlat(OneIndex, IndexBinary):
    use_heap = True

    def __init__(self, d: int) -> None:
        self._start(Core(d, "BFlat", "hamming"), d)
        self.code_size = d // 8


class IndexBinaryIVF(Lists, IndexBinary):
    _needs_only_centroids = True

    def __init__(self, quantizer: OneIndex, d: int, nlist: int) -> None:
        self._start_lists(quantizer, d, nlist, "", METRIC_L2)
        self.code_size = d // 8
