"""Approximate indexes of Raddle, Faiss, hnswlib and USearch, behind one interface."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np
from bare_calls import search_into
from common import Floats, Ids, find_faiss, installed

from raddle import Device, Index

Settings = dict[str, float]
Search = Callable[[Floats, Ids, Floats, Settings], None]

PEER_BUILD_BREADTH = 100  # between Faiss's default of 40 and hnswlib's of 200


@dataclass
class Built:
    library: str
    factory: str
    seconds: float
    search: Search
    own_settings: Settings = field(default_factory=dict)

    @property
    def dial(self) -> str | None:
        """The setting that trades speed for recall, apart from refining."""
        return "probes" if "IVF" in self.factory else "breadth" if "HNSW" in self.factory else None

    @property
    def refines(self) -> bool:
        return "RFlat" in self.factory or "Refine" in self.factory


def build_raddle(device: Device, base: Floats, metric: str, factory: str, **aims: Any) -> Built:
    start = time.perf_counter()
    index = Index.build(base, factory, metric, device=device, **aims)
    seconds = time.perf_counter() - start
    return Built("raddle", index.factory, seconds, partial(search_into, index), index.settings)


def build_faiss(faiss: ModuleType, base: Floats, metric: str, factory: str, build_breadth: int | None = None) -> Built:
    start = time.perf_counter()
    index = faiss.index_factory(
        base.shape[1], factory, faiss.METRIC_L2 if metric == "l2" else faiss.METRIC_INNER_PRODUCT
    )
    if build_breadth and hasattr(index, "hnsw"):
        index.hnsw.efConstruction = build_breadth
    index.train(base)
    index.add(base)
    seconds = time.perf_counter() - start
    names, space = {"probes": "nprobe", "breadth": "efSearch", "refine_factor": "k_factor_rf"}, faiss.ParameterSpace()

    def search(queries: Floats, ids: Ids, distances: Floats, settings: Settings) -> None:
        for name, value in settings.items():
            space.set_index_parameter(index, names[name], value)
        index.search(queries, ids.shape[1], D=distances, I=ids)

    return Built(f"faiss {faiss.__version__}", factory, seconds, search)


def links_of(factory: str) -> int:
    return int(factory.removeprefix("HNSW").partition(",")[0])


def build_hnswlib(hnswlib: ModuleType, base: Floats, metric: str, factory: str, threads: int) -> Built:
    start = time.perf_counter()
    index = hnswlib.Index(space=metric, dim=base.shape[1])
    index.init_index(max_elements=len(base), M=links_of(factory), ef_construction=PEER_BUILD_BREADTH)
    index.add_items(base, num_threads=threads)
    seconds = time.perf_counter() - start

    def search(queries: Floats, ids: Ids, distances: Floats, settings: Settings) -> None:
        index.set_ef(int(settings["breadth"]))
        ids[:], distances[:] = index.knn_query(queries, ids.shape[1], num_threads=threads)

    return Built("hnswlib", factory, seconds, search)


def build_usearch(usearch: ModuleType, base: Floats, metric: str, factory: str, threads: int) -> Built:
    """ "HNSW16,bf16" names the type in which it keeps the vectors."""
    kind: dict[str, Any] = {"metric": "l2sq" if metric == "l2" else "ip", "dtype": factory.partition(",")[2] or "f32"}
    start = time.perf_counter()
    index = usearch.Index(ndim=base.shape[1], connectivity=links_of(factory), expansion_add=PEER_BUILD_BREADTH, **kind)
    index.add(np.arange(len(base)), base, threads=threads)
    seconds = time.perf_counter() - start

    def search(queries: Floats, ids: Ids, distances: Floats, settings: Settings) -> None:
        index.expansion_search = int(settings["breadth"])
        matches = index.search(queries, ids.shape[1], threads=threads)
        ids[:], distances[:] = matches.keys, matches.distances

    return Built("usearch", factory, seconds, search)


def build_peer(library: str, base: Floats, metric: str, factory: str, threads: int) -> Built | None:
    """None if the library is not installed."""
    if library == "faiss":
        faiss = find_faiss(False, threads)
        return build_faiss(faiss, base, metric, factory, PEER_BUILD_BREADTH) if faiss else None
    if library == "hnswlib":
        hnswlib = installed("hnswlib")
        return build_hnswlib(hnswlib, base, metric, factory, threads) if hnswlib else None
    usearch = installed("usearch.index")
    return build_usearch(usearch, base, metric, factory, threads) if usearch else None
