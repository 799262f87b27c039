import copy
import pickle
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import ROOT, nearest, same, vectors

import raddle

BASE, QUERIES = vectors(500), vectors(7, seed=1)


def holding(base=BASE, factory="Flat", **options):
    return raddle.Index.build(base, factory, **options)


def test_knn_is_exact():
    found, (distances, ids) = raddle.knn(BASE, QUERIES, 5), nearest(BASE, QUERIES, 5)
    np.testing.assert_array_equal(found.ids, ids)
    np.testing.assert_allclose(found.distances, distances, rtol=1e-5)


@pytest.mark.parametrize("metric", ["ip", "cosine", "Cosine"])
def test_similarities_fall(metric):
    scores = QUERIES @ BASE.T
    if metric != "ip":
        scores /= np.outer(np.linalg.norm(QUERIES, axis=1), np.linalg.norm(BASE, axis=1))
    np.testing.assert_allclose(raddle.knn(BASE, QUERIES, 3, metric).distances, -np.sort(-scores)[:, :3], rtol=1e-5)


def test_hamming_counts_bits():
    same(raddle.knn([[0, 0], [255, 1], [3, 0]], [1, 0], 3, "hamming"), ([1, 1, 8], [0, 2, 1]))
    with pytest.raises(ValueError, match="fit uint8"):
        raddle.knn([[256]], [[0]], 1, "hamming")


def read_only(array, _folder):
    array = array.copy()
    array.flags.writeable = False
    return array


def mapped(array, folder):
    np.save(path := folder / f"{len(array)}.npy", array)
    return np.load(path, mmap_mode="r")


FORMS = {
    "list": lambda x, _: x.tolist(),
    "list of rows": lambda x, _: list(x),
    "fortran": lambda x, _: np.asfortranarray(x),
    "every other row": lambda x, _: np.repeat(x, 2, 0)[::2],
    "every other column": lambda x, _: np.repeat(x, 2, 1)[:, ::2],
    "reversed": lambda x, _: x[::-1, ::-1].copy()[::-1, ::-1],
    "some columns": lambda x, _: np.hstack([x, x])[:, : x.shape[1]],
    "unaligned": lambda x, _: np.frombuffer(b"\0" + x.tobytes(), x.dtype, offset=1).reshape(x.shape),
    "objects": lambda x, _: x.astype(object),
    "read-only": read_only,
    "mapped": mapped,
} | {name: lambda x, _, name=name: x.astype(name) for name in ("f8", "f2", ">f4", "u1", "i1", "i2", "u4", "i8", "g")}


@pytest.mark.parametrize("form", FORMS)
def test_arrays_come_as_people_have_them(form, tmp_path):
    base, queries = (np.abs(x * 20).round() for x in (BASE, QUERIES))
    same(raddle.knn(FORMS[form](base, tmp_path), FORMS[form](queries, tmp_path), 4), nearest(base, queries, 4))


def test_one_vector_and_repeated_rows_and_none():
    index = holding()
    same(index.search(QUERIES[2], 3), (part[2] for part in index.search(QUERIES, 3)))
    assert (index.search(np.broadcast_to(BASE[9], (4, 16)), 1).ids == 9).all()
    assert index.search(QUERIES[:0], 3).ids.shape == (0, 3)
    index.add(QUERIES[0], 77)
    assert index.search(QUERIES[0], 1).ids == [77]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: holding().search(QUERIES[:, :3]), "the queries have 3 components and the index has 16"),
        (lambda: holding().search(QUERIES, 0), "k is 0"),
        (lambda: holding().search(QUERIES[None]), "shape"),
        (lambda: holding().search(QUERIES * 1j), "real numbers"),
        (lambda: holding().search([["a"] * 16]), "real numbers"),
        (lambda: holding().search(QUERIES, allow=[1], deny=[2]), "not both"),
        (lambda: holding().search(QUERIES, probes=0), "at least 1"),
        (lambda: holding().add(QUERIES, np.arange(7) + 0.5), "whole numbers"),
        (lambda: holding().add(QUERIES, np.full(7, 2**63, np.uint64)), "whole numbers"),
        (lambda: holding().add(QUERIES, [1, 2]), "must be 7 by 1"),
        (lambda: holding().reconstruct(500), "no vector with id 500"),
        (lambda: raddle.Index(2**32 + 4), "dim cannot be"),
        (lambda: raddle.Index(4, metric="manhattan"), "one of l2, ip"),
        (lambda: raddle.Index.open("a\0b"), "null character"),
        (lambda: raddle.Index.open(__file__), "test_search.py"),
        (lambda: raddle.kmeans(QUERIES, 8), "number of vectors, 7"),
    ],
)
def test_a_bad_argument_is_a_value_error_with_its_cause(call, message):
    with pytest.raises(ValueError, match=message) as caught:
        call()
    assert isinstance(caught.value, raddle.Error)


def test_other_failures_are_the_usual_exceptions(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        raddle.Index.open(tmp_path / "absent")
    with pytest.raises(MemoryError):
        raddle.Index(65536, capacity=4 * 10**9, device="cpu")
    with pytest.raises(raddle.Error, match='"Nonsense" should be a codec'):
        raddle.Index(4, "IVF4,Nonsense")
    with pytest.raises(raddle.Error, match="cuda"):
        raddle.Device("cuda:99")


@pytest.mark.parametrize("ids", [range(10, 20), list(range(10, 20)), set(range(10, 20)), np.arange(25) // 10 == 1])
def test_filters_and_removal_take_any_kind_of_set(ids):
    index = holding()
    np.testing.assert_array_equal(index.search(QUERIES, 3, allow=ids).ids, nearest(BASE[10:20], QUERIES, 3)[1] + 10)
    denied = index.search(BASE[8:22], 3, deny=ids)
    assert index.remove(ids) == 10
    same(index.search(BASE[8:22], 3), denied)
    assert (index.search(QUERIES, 2, allow=[]).ids == -1).all()


def test_range_search_and_reconstruction():
    index = holding(ids=np.arange(500) * 3)
    offsets, distances, ids = index.search_range(QUERIES, 15)
    expected = nearest(BASE, QUERIES, 500)
    np.testing.assert_array_equal(ids, 3 * expected[1][expected[0] < 15])
    np.testing.assert_array_equal(np.diff(offsets), (expected[0] < 15).sum(1))
    assert len(distances) == offsets[-1] > 0
    assert len(index.search_range(QUERIES, 0).ids) == 0
    np.testing.assert_array_equal(index.reconstruct([[3], [6]]), BASE[[[1], [2]]])


@pytest.mark.parametrize("factory", ["Flat", "IVF8,PQ4x4,RFlat", "HNSW8", "IVF4,RaBitQ"])
def test_an_index_survives_files_copies_and_pickles(factory, tmp_path):
    index = holding(factory=factory)
    index.configure(probes=3, breadth=20)
    index.save(tmp_path / "saved")
    for other in raddle.Index.open(tmp_path / "saved"), copy.copy(index), pickle.loads(pickle.dumps(index)):
        assert other.settings == index.settings
        same(other.search(QUERIES), index.search(QUERIES))
        other.add(QUERIES)
        assert (len(other), len(index)) == (507, 500)


def test_a_pickle_keeps_the_cap_of_its_device():
    index = raddle.Index.build(np.ones((2000, 32)), "Flat", device=raddle.Device("cpu", memory_bytes=100_000))
    assert pickle.loads(pickle.dumps(index)).is_on_host


def test_a_pickle_from_an_absent_gpu_opens_on_the_default_device():
    index = raddle.Index.__new__(raddle.Index)
    index.__setstate__(holding().__getstate__() | {"device": "cuda:99"})
    assert len(index) == 500


def test_pickles_name_no_private_module():
    index = raddle.Index.build(np.eye(4), "Flat")
    results = index.search(np.eye(4)), index.search_range(np.eye(4), 1), raddle.kmeans(np.eye(4), 2), index.device.info
    pickled = pickle.dumps([*results, raddle.tuning()[0], index, raddle.faiss.index_factory(4, "IDMap,Flat")])
    assert not re.search(rb"raddle(\.faiss)?\._", pickled)
    assert pickle.loads(pickled)[0].ids[:, 0].tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize(
    "chosen", [np.array([False, False, False, True, True], object), {3: "a", 4: "b"}.keys(), {"a": 3, "b": 4}.values()]
)
def test_masks_of_objects_and_views_of_a_dict_choose_ids(chosen):
    index = raddle.Index.build(np.eye(5), "Flat")
    assert index.search(np.ones(5), 3, allow=chosen).ids.tolist() == [3, 4, -1]
    assert index.remove(chosen) == 2
    assert sorted(index.ids()) == [0, 1, 2]


def test_a_mask_is_never_taken_for_numbers():
    index, mask = raddle.Index.build(np.eye(3), "Flat"), np.array([True, False, True])
    for call in (
        lambda: index.add(np.eye(3), mask),
        lambda: index.reconstruct(mask.astype(object)),
        lambda: raddle.faiss.IndexFlatL2(3).remove_ids(mask),
        lambda: raddle.graph.Graph.from_edges([[0, 1], [1, 2]]).betweenness(mask),
    ):
        with pytest.raises(ValueError, match="are booleans"):
            call()


@pytest.mark.parametrize("name", ["allow", "deny"])
@pytest.mark.parametrize("kind", [bool, int])
def test_a_filter_with_a_row_for_each_query_is_refused(name, kind):
    index = raddle.Index.build(np.eye(3), "Flat")
    with pytest.raises(ValueError, match=r"for all queries; this has shape \(3, 3\)"):
        index.search(np.eye(3), 1, **{name: np.eye(3, dtype=kind)})
    assert index.search(np.ones(3), 1, **{name: np.array([[0, 1, 1]], kind)}).ids[0] != -1


def test_pickles_of_the_first_release_open():
    index, nest, graph = pickle.loads((ROOT / "tests" / "python" / "v1.pickle").read_bytes())
    assert index.search([0, 1], 1).ids == [8]
    assert nest.search([[0, 1]], 1)[1] == [[8]]
    assert graph.bfs(0).distances.tolist() == [0, 1]


def test_merging_and_changing_ids():
    index, other = holding(BASE[:200]), holding(BASE[200:])
    other.set_ids(other.ids() + 200)
    index.merge(other)
    same(index.search(QUERIES), holding().search(QUERIES))
    with pytest.raises(AttributeError, match="configure"):
        index.nprobe = 3


def test_a_recall_is_reached():
    base = vectors(5000, 8)
    found = raddle.Index.build(base, "IVF64,Flat", recall=0.9).search(queries := vectors(200, 8, 1)).ids
    assert np.mean([np.isin(*rows).mean() for rows in zip(found, nearest(base, queries, 10)[1], strict=True)]) > 0.85


def test_clusters_and_the_graph():
    centroids, labels, objective = raddle.kmeans(BASE.tolist(), 6, seed=3)
    distances, ids = nearest(centroids, BASE, 1)
    np.testing.assert_array_equal(labels, ids[:, 0])
    assert objective == pytest.approx(distances.sum(), rel=1e-5)
    np.testing.assert_array_equal(raddle.knn_graph(BASE, 3).ids, nearest(BASE, BASE, 4)[1][:, 1:])


def test_threads_search_while_one_adds():
    index, expected = holding(), nearest(BASE, QUERIES, 3)[1]

    def work(number):
        if number % 5 == 0:
            index.add(BASE + 100)
        assert len(index.ids()) % 500 == 0
        np.testing.assert_array_equal(index.search(QUERIES, 3).ids, expected)

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(work, range(50)))
    assert len(index) == 11 * 500
