"""Raddle opens what Faiss writes, and finds the same neighbours."""

import re
from typing import Any

import faiss
import numpy as np
import pytest
from neighbours import (
    BASE,
    BIT_QUERIES,
    BITS,
    BREADTH,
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

METRICS = {"l2": faiss.METRIC_L2, "ip": faiss.METRIC_INNER_PRODUCT}

# Faiss's string, and Raddle's name for the result where that is more than the string without its "np".
FACTORIES = {
    **dict.fromkeys(["Flat", "SQ8", "SQ6", "SQ4", "SQfp16", "SQbf16", "PQ4np", "PQ8x5np", "PQ2x9np", "PQ8x4fs"]),
    **dict.fromkeys(f"IVF12,{codec}" for codec in ["Flat", "SQ8", "SQ6", "SQ4", "PQ4np", "PQ8x3np", "PQ8x4fs"]),
    **dict.fromkeys(["IVF12,PQ8x4fsr", "IVF12_HNSW8,SQ8", "HNSW16", "HNSW16,SQ8", "HNSW16,PQ8np", "HNSW16,RFlat"]),
    **dict.fromkeys(["PCA8,Flat", "PCAWR8,SQ8", "RR24,Flat", "Pad20,PQ5np", "PCA8,L2norm,IVF12,Flat"]),
    **dict.fromkeys(["L2norm,PCA8,Flat", "L2norm,PCAW8,Flat"]),  # whose products are no cosines
    **dict.fromkeys(["OPQ4_8,IVF12,PQ4np", "IVF12,PQ8np,RFlat", "L2norm,SQ8,RFlat", "PQ8np,Refine(SQ8)"]),
    **dict.fromkeys(["IDMap,Flat", "IDMap2,HNSW16", "IDMap,PCA8,IVF12,SQ4,RFlat"]),
    "PCA15,PQ5x4fs_64": "PCA15,PQ5x4fs",
    "IVF12,PQ8x4fsr_96": "IVF12,PQ8x4fsr",
    "IVF12(SQ8),Flat": "IVF12,Flat",
    "IVF12,SQfp16": "IVF12,Flat",
}


def set_effort(index: Any, factory: str) -> None:
    for word, setting, value in [
        ("IVF", "nprobe", PROBES),
        ("^(IDMap2?,)?HNSW", "efSearch", BREADTH),
        ("RFlat|Refine", "k_factor_rf", REFINE_FACTOR),
    ]:
        if re.search(word, factory):
            faiss.ParameterSpace().set_index_parameter(index, setting, value)


def filled(index: Any, base: Any = BASE) -> Any:
    index.train(base)
    if "IDMap" in type(index).__name__:
        index.add_with_ids(base, IDS)
    else:
        index.add(base)
    return index


def opened(device: Device, index: Any, path: str) -> Index:
    (faiss.write_index_binary if isinstance(index, faiss.IndexBinary) else faiss.write_index)(index, path)
    return Index.open(path, device=device)


def check(device: Device, index: Any, path: str, factory: str = "", queries: Any = QUERIES) -> Index:
    ours = opened(device, index, path)
    assert_agree(factory, ours.search(queries, K)[::-1], index.search(queries, K)[::-1])
    assert len(ours) == index.ntotal
    return ours


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("factory", FACTORIES)
def test_each_kind(device: Device, path: str, factory: str, metric: str) -> None:
    index = faiss.index_factory(DIM, factory, METRICS[metric])
    if "OPQ" in factory:
        faiss.downcast_VectorTransform(index.chain.at(0)).niter = 2
    set_effort(filled(index), factory)
    assert check(device, index, path, factory).factory == (FACTORIES[factory] or factory.replace("np", ""))


@pytest.mark.parametrize("factory", ["BFlat", "BIVF12", "BIVF12_HNSW8"])
@pytest.mark.parametrize("has_id_map", [False, True])
def test_binary_vectors(device: Device, path: str, factory: str, has_id_map: bool) -> None:
    body = faiss.index_binary_factory(8 * BITS.shape[1], factory)
    if factory != "BFlat":
        body.nprobe = body.nlist  # centroids often tie, and either library may choose among them
    check(device, filled(faiss.IndexBinaryIDMap2(body) if has_id_map else body, BITS), path, queries=BIT_QUERIES)


@pytest.mark.parametrize("kind", ["8bit_uniform", "4bit_uniform", "8bit_direct", "8bit_direct_signed"])
def test_scalar_quantisers_with_one_range(device: Device, path: str, kind: str) -> None:
    base, queries = (np.rint(x * 10) + (0 if "signed" in kind else 128) for x in (BASE, QUERIES))
    index = faiss.IndexScalarQuantizer(DIM, getattr(faiss.ScalarQuantizer, f"QT_{kind}"))
    check(device, filled(index, base), path, queries=queries)


@pytest.mark.parametrize("factory", ["IVF12,SQ8", "IVF12,SQfp16", "IVF12,PQ4np"])
def test_lists_without_residuals(device: Device, path: str, factory: str) -> None:
    index = faiss.index_factory(DIM, factory)
    index.by_residual = False
    check(device, filled(index), path)


@pytest.mark.parametrize("direct_map", [faiss.DirectMap.NoMap, faiss.DirectMap.Hashtable])
def test_lists_with_ids_and_removals(device: Device, path: str, direct_map: int) -> None:
    index = faiss.index_factory(DIM, "IVF12,Flat")
    index.train(BASE)
    index.set_direct_map_type(direct_map)
    index.add_with_ids(BASE, IDS)
    index.remove_ids(faiss.IDSelectorArray(IDS[40:]))
    check(device, index, path)


def test_products_under_a_coarse_quantiser_for_l2(device: Device, path: str) -> None:
    check(device, filled(faiss.IndexIVFFlat(faiss.IndexFlatL2(DIM), DIM, 12, faiss.METRIC_INNER_PRODUCT)), path)


@pytest.mark.parametrize("factory", ["Flat", "RR24,IVF12,SQ8"])
def test_products_of_unit_vectors_are_cosines(device: Device, path: str, factory: str) -> None:
    ours = check(device, filled(faiss.index_factory(DIM, f"L2norm,{factory}", faiss.METRIC_INNER_PRODUCT)), path)
    assert (ours.metric, ours.factory) == ("cosine", factory)


def test_centring_and_remapping(device: Device, path: str) -> None:
    index = faiss.IndexPreTransform(faiss.RemapDimensionsTransform(DIM, 6, True), faiss.IndexFlatIP(6))
    index.prepend_transform(faiss.CenteringTransform(DIM))
    check(device, filled(index), path)


@pytest.mark.parametrize("kind", ["Cagra", ""])
def test_graphs_that_no_factory_makes(device: Device, path: str, kind: str) -> None:
    storage = faiss.IndexFlatL2(DIM)
    index = faiss.IndexHNSWCagra(DIM, 16) if kind else faiss.IndexHNSW(storage, 16)
    index.hnsw.efSearch = BREADTH
    check(device, filled(index), path, "HNSW")


@pytest.mark.parametrize("factory", ["SQ4", "PCA8,IVF12,Flat"])
def test_an_index_that_is_only_trained_takes_vectors(device: Device, path: str, factory: str) -> None:
    index = faiss.index_factory(DIM, factory)
    index.train(BASE)
    ours = opened(device, index, path)
    for each in index, ours:
        each.add(BASE)
    assert shared_part(index.search(QUERIES, K)[1], ours.search(QUERIES, K).ids) > 0.995  # a few codes round otherwise


def test_an_untrained_index_can_be_trained(device: Device, path: str) -> None:
    ours = opened(device, faiss.index_factory(DIM, "OPQ4,IVF12,PQ4,RFlat"), path)
    assert not ours.is_trained
    np.testing.assert_array_equal(filled(ours).search(BASE[:5], K).ids[:, 0], range(5))


@pytest.mark.parametrize(
    ("factory", "words"),
    [
        ("IVF4,RaBitQ", '"Iwrq" (RaBitQ)'),
        ("RQ2x4", '"IxRq" (an additive quantiser)'),
        ("NSG8", '"INSf" (NSG)'),
        ("LSH", '"IxHe" (LSH)'),
        ("FlatL2Panorama4", '"IxFP" (Panorama)'),
        ("ZnLattice2x10_6", '"IxLa" (a lattice)'),
        ("IVF4,PQ4+4", '"IwQR" (IVFPQR)'),
        ("IMI2x2,Flat", 'coarse quantiser has the tag "Imiq"'),
        ("IVF4(PQ4x2),Flat", 'coarse quantiser has the tag "IxPq"'),
        ("ITQ,Flat", 'transform has the tag "Viqt"'),
        ("HNSW200", "M of 200"),
        ("SQ8,Refine(PCA8,Flat)", "refines on transformed vectors"),
        ("BHNSW8", '"IBHf" (HNSW over binary vectors)'),
        ("BHash8", '"IBHh" (a binary hash table)'),
    ],
)
def test_what_is_refused_is_named(device: Device, path: str, factory: str, words: str) -> None:
    make = faiss.index_binary_factory if factory.startswith("B") else faiss.index_factory
    with pytest.raises(RuntimeError, match=re.escape(words)):
        opened(device, make(DIM, factory), path)
