"""Faiss opens what Raddle writes, and finds the same neighbours."""

from pathlib import Path
from typing import Any

import faiss
import numpy as np
import pytest
from neighbours import (
    BASE,
    BIT_QUERIES,
    BITS,
    BREADTH,
    COUNT,
    DIM,
    IDS,
    PROBES,
    QUERIES,
    REFINE_FACTOR,
    K,
    assert_agree,
    shared_part,
)

from raddle import Device, Index

CODECS = ["Flat", "SQ8", "SQ6", "SQ4", "SQfp16", "SQbf16", "PQ4", "PQ8x5", "PQ8x4fs"]
FACTORIES = [
    *(f"{around}{codec}" for around in ["", "IVF12,"] for codec in [*CODECS, "PQ2x9"]),
    *["IVF12,PQ8x4fsr", "PCA15,IVF12,PQ5x4fsr", "IVF12_HNSW8,SQ8"],
    *["HNSW16", "HNSW16,SQ8", "HNSW16,SQfp16", "HNSW16,PQ8", "HNSW16,PQ16x4fs", "HNSW16,SQ4,RFlat"],
    *["L2norm,Flat", "PCA8,Flat", "PCAWR8,L2norm,SQ8", "RR24,Flat", "Pad20,PQ5", "OPQ4_8,IVF12,PQ4"],
    *["IVF12,PQ8,RFlat", "PQ8,Refine(SQ8)", "SQ4,Refine(PQ16x4fs)", "IDMap,Flat", "IDMap2,PCA8,IVF12,SQ4,RFlat"],
]
ONE_OF_EACH_LAYOUT = ["Flat", "SQ8", "PQ8x4fs", "IVF12,Flat", "IVF12,PQ8x4fsr", "IVF12,SQ4,RFlat", "HNSW16"]


def saved(index: Index, path: str) -> Any:
    index.save(path, "faiss")
    return (faiss.read_index_binary if index.metric == "hamming" else faiss.read_index)(path)


def trained(device: Device, factory: str, metric: str = "l2") -> Index:
    index = Index(DIM, factory, metric, device=device)
    index.train(BASE)
    index.configure(probes=PROBES, breadth=BREADTH, refine_factor=REFINE_FACTOR)
    return index


def compare(ours: Index, theirs: Any, queries: Any = QUERIES) -> None:
    assert theirs.ntotal == len(ours)
    distances, ids = theirs.search(queries, K)
    if ours.metric == "cosine":
        distances = distances.clip(-1, 1)  # a decoded vector can be longer than 1
    assert_agree(ours.factory, ours.search(queries, K)[::-1], (ids, distances))


@pytest.mark.parametrize("metric", ["l2", "ip", "cosine"])
@pytest.mark.parametrize("factory", FACTORIES)
def test_each_kind(device: Device, path: str, factory: str, metric: str) -> None:
    index = trained(device, factory, metric)
    index.add(BASE)
    compare(index, saved(index, path))


@pytest.mark.parametrize("factory", ["BFlat", "BIVF12", "BIVF12_HNSW8", "IDMap2,BIVF12"])
def test_binary_vectors(device: Device, path: str, factory: str) -> None:
    index = Index.build(BITS, factory, "hamming", device=device)
    index.configure(probes=12)  # centroids often tie, and either library may choose among them
    compare(index, saved(index, path), BIT_QUERIES)


@pytest.mark.parametrize("metric", ["l2", "cosine"])
@pytest.mark.parametrize("storage", ["float16", "uint8", "int8"])
@pytest.mark.parametrize("factory", ["Flat", "IVF12,Flat", "SQ4,RFlat"])
def test_narrow_vectors_and_queries_with_fractions(
    device: Device, path: str, factory: str, storage: str, metric: str
) -> None:
    base, queries = (x * 10 + (128 if storage == "uint8" else 0) for x in (BASE, QUERIES))
    index = Index(DIM, factory, metric, device=device, storage=storage)
    index.train(base.astype(storage))
    index.add(base.astype(storage))
    compare(index, saved(index, path), queries)


@pytest.mark.parametrize("ids", [IDS, (IDS - IDS.min()) // 7], ids=["large", "shuffled"])
@pytest.mark.parametrize("factory", ONE_OF_EACH_LAYOUT)
def test_ids_pass_before_and_after_a_removal(device: Device, path: str, factory: str, ids: Any) -> None:
    index = trained(device, factory)
    index.add(BASE, ids)
    compare(index, saved(index, path))
    index.remove(ids[::3].copy())
    compare(index, saved(index, path))


@pytest.mark.parametrize("first", [0, 1, 1000])
@pytest.mark.parametrize("factory", ONE_OF_EACH_LAYOUT)
def test_faiss_adds_more(device: Device, path: str, factory: str, first: int) -> None:
    ours = trained(device, factory)
    ours.add(BASE[:first])
    theirs = saved(ours, path)
    for index in ours, theirs:
        index.add(BASE[first:])
    compare(ours, theirs)


@pytest.mark.parametrize("factory", ["SQ8", "PQ16x4fs", "PCAR16,IVF4_HNSW8,SQ8", "RR,HNSW16,SQ8"])
def test_faiss_trains_an_untrained_index(device: Device, path: str, factory: str) -> None:
    theirs = saved(Index(DIM, factory, device=device), path)
    assert not theirs.is_trained
    theirs.train(BASE)
    theirs.add(BASE)
    assert (theirs.search(BASE, 1)[1].ravel() == np.arange(COUNT)).mean() > 0.97


@pytest.mark.parametrize(("clusters", "size"), [(6, 2), (500, 12), (40, 500)])
def test_clusters_far_apart_are_found_as_in_a_graph_of_faiss(
    device: Device, path: str, clusters: int, size: int
) -> None:
    random = np.random.default_rng(4)
    centres = random.normal(0, 30, (clusters, DIM))
    base, queries = (
        (centres[np.arange(n) % clusters] + random.normal(0, 1, (n, DIM))).astype("f4") for n in (clusters * size, 500)
    )
    truth = faiss.knn(queries, base, K)[1]
    its_own = faiss.IndexHNSWFlat(DIM, 16)
    its_own.add(base)
    effort = faiss.SearchParametersHNSW(efSearch=64)
    ours, theirs = (
        shared_part(truth, graph.search(queries, K, params=effort)[1])
        for graph in (saved(Index.build(base, "HNSW16", "l2", device=device), path), its_own)
    )
    assert ours > theirs - 0.01


def test_rabitq_is_refused_and_the_old_file_stays(device: Device, path: str) -> None:
    Path(path).write_text("old")
    with pytest.raises(RuntimeError, match="RaBitQ codes are not Raddle's"):
        Index.build(BASE, "IVF12,RaBitQ", "l2", device=device).save(path, "faiss")
    assert Path(path).read_text() == "old"
