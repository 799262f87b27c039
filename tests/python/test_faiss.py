"""What raddle.faiss does where Faiss is no guide, and other people's programs on it."""

import copy
import io
import pickle
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np
import pytest
from helpers import in_new_process, nearest, same, vectors

import raddle
import raddle.faiss as faiss

BASE, QUERIES = vectors(600), vectors(20, seed=1)
IDS = np.arange(600) * 10


def lists(kind=faiss.IndexIVFFlat, *arguments):
    return kind(faiss.IndexFlatL2(16), 16, 4, *arguments)


CLASSES = {
    "PQ": lambda: faiss.IndexPQ(16, 16, 6),
    "fast scan": lambda: faiss.IndexPQFastScan(16, 16, 4),
    "RaBitQ": lambda: faiss.IndexRaBitQ(16, faiss.METRIC_L2, 6),
    "graph": lambda: faiss.IndexHNSWFlat(16, 16),
    "graph of bytes": lambda: faiss.IndexHNSWSQ(16, faiss.ScalarQuantizer.QT_8bit, 16),
    "graph of PQ": lambda: faiss.IndexHNSWPQ(16, 16, 16),
    "IVFPQ": lambda: lists(faiss.IndexIVFPQ, 16, 8),
    "IVF fast scan": lambda: faiss.IndexRefineFlat(lists(faiss.IndexIVFPQFastScan, 16, 4)),
    "IVFSQ": lambda: lists(faiss.IndexIVFScalarQuantizer, faiss.ScalarQuantizer.QT_6bit),
    "IVF RaBitQ": lambda: lists(faiss.IndexIVFRaBitQ, faiss.METRIC_L2, True, 6),
    "OPQ": lambda: faiss.IndexPreTransform(faiss.OPQMatrix(16, 16), faiss.IndexPQ(16, 16, 8)),
    "refined": lambda: faiss.IndexRefine(faiss.IndexPQ(16, 16, 5), faiss.IndexScalarQuantizer(16, 0)),
}


@pytest.mark.parametrize("name", CLASSES)
def test_each_class_finds_neighbours_and_can_be_copied(name):
    index = CLASSES[name]()
    index.train(BASE)
    index.add(BASE)
    if ivf := faiss.try_extract_index_ivf(index):
        ivf.nprobe = 4
    found = index.search(QUERIES, 5)
    assert (found[1] == nearest(BASE, QUERIES, 1)[1]).any(1).mean() > 0.9
    for other in faiss.clone_index(index), pickle.loads(pickle.dumps(index)):
        assert type(other) is type(index)
        same(other.search(QUERIES, 5), found)
        other.reset()
        assert (other.ntotal, index.ntotal) == (0, 600)


def test_the_quantizer_shows_and_gives_the_centroids():
    quantizer = faiss.IndexFlatL2(16)
    index = faiss.IndexIVFFlat(quantizer, 16, 4)
    assert not index.is_trained
    index.train(BASE)
    index.add(BASE)
    owners = quantizer.assign(BASE, 1)[:, 0]
    assert (owners[index.search(QUERIES, 20)[1]] == quantizer.assign(QUERIES, 1)).all()
    coded = faiss.IndexIVFPQ(quantizer, 16, 4, 4, 4)
    coded.train(BASE[::2])
    opened = faiss.deserialize_index(faiss.serialize_index(coded))
    np.testing.assert_array_equal(opened.quantizer.reconstruct_n(), quantizer.reconstruct_n())


def test_wrapping_after_training_or_filling():
    inner = lists(faiss.IndexIVFPQ, 4, 4)
    inner.train(BASE)
    refined = faiss.IndexRefineFlat(inner)
    refined.add(BASE)
    inner.nprobe, refined.k_factor = 4, 600
    same(refined.search(QUERIES, 3), faiss.knn(QUERIES, BASE, 3))
    (filled := faiss.IndexPQ(16, 4, 4)).train(BASE)
    filled.add(BASE)
    refined = faiss.IndexRefineFlat(filled, faiss.swig_ptr(BASE))
    same(
        refined.search(QUERIES, 3, params=faiss.IndexRefineSearchParameters(k_factor=600)), faiss.knn(QUERIES, BASE, 3)
    )


def test_the_index_inside_an_id_map_goes_by_places():
    index = faiss.IndexIDMap(inner := faiss.IndexFlatL2(16))
    index.add_with_ids(BASE, IDS)
    index.remove_ids(IDS[:5])
    id_map = faiss.vector_to_array(index.id_map)
    np.testing.assert_array_equal(inner.reconstruct_n(0, inner.ntotal), BASE[id_map // 10])
    np.testing.assert_array_equal(id_map[inner.search(QUERIES, 4)[1]], index.search(QUERIES, 4)[1])
    np.testing.assert_array_equal(id_map, IDS[5:])
    assert faiss.deserialize_index(faiss.serialize_index(inner)).ntotal == 595
    inner.add(BASE)
    with pytest.raises(RuntimeError, match="changed without it"):
        index.remove_ids(IDS)


def test_vectors_that_share_an_id_stay_apart():
    index = faiss.index_factory(16, "IDMap,Flat")
    index.add_with_ids(BASE, IDS // 40)
    same(index.search_and_reconstruct(BASE[:8], 1)[1:], (IDS[:8, None] // 40, BASE[:8, None]))
    (bare := lists()).train(BASE)
    bare.add_with_ids(BASE, IDS // 40)
    with pytest.raises(RuntimeError, match="share an id"):
        bare.search_and_reconstruct(BASE[:8], 1)


@pytest.mark.parametrize("factory", ["SQ4", "IVF8,PQ4x4", "IDMap,PCA8,IVF8,SQ4", "PQ4x4,RFlat"])
def test_merging_keeps_the_codes(factory):
    (whole := faiss.index_factory(16, factory)).train(BASE)
    first, second, apart = faiss.clone_index(whole), copy.copy(whole), faiss.index_factory(16, factory)
    apart.train(BASE[:300])
    for index, rows in (whole, slice(None)), (first, slice(100)), (second, slice(100, None)), (apart, slice(9)):
        index.add_with_ids(BASE[rows], IDS[rows]) if "IDMap" in factory else index.add(BASE[rows])
    first.merge_from(second, 100 * factory.startswith("IVF"))
    with pytest.raises(RuntimeError, match="trained apart"):
        first.merge_from(apart)
    assert (first.ntotal, second.ntotal, apart.ntotal) == (600, 0, 9)
    same(first.search(QUERIES, 50), whole.search(QUERIES, 50))


def test_late_changes_of_metric_and_quantizer_are_followed_or_refused():
    index = lists()
    index.metric_type, index.nprobe = faiss.METRIC_INNER_PRODUCT, 4
    index.train(BASE)
    index.quantizer.reset()
    index.quantizer.add(np.eye(4, 16))
    index.add(BASE)
    same(index.search(QUERIES, 3), faiss.knn(QUERIES, BASE, 3, faiss.METRIC_INNER_PRODUCT))
    np.testing.assert_array_equal(faiss.clone_index(index).quantizer.reconstruct_n(), np.eye(4, 16))
    with pytest.raises(RuntimeError, match="metric_type"):
        index.metric_type = faiss.METRIC_L2
    index.quantizer.reset()
    with pytest.raises(RuntimeError, match="change to the quantizer"):
        index.search(QUERIES, 3)


@pytest.mark.parametrize("factory", ["IDMap,Flat", "IDMap,IVF4,Flat"])
@pytest.mark.parametrize("look", ["search", "range", "reconstruct", "file", "pickle", "clone"])
def test_a_removal_on_another_thread_is_seen_whole_or_not_at_all(factory, look, monkeypatch):
    index, wanted = faiss.index_factory(16, factory), BASE[300:301]
    index.train(BASE)
    index.add_with_ids(BASE, IDS)
    copies = {
        "file": lambda: faiss.deserialize_index(faiss.serialize_index(index)),
        "pickle": lambda: pickle.loads(pickle.dumps(index)),
        "clone": lambda: faiss.clone_index(index),
    }

    def is_right():
        if look == "range":
            return index.range_search(wanted, 1e-9)[2].tolist() == [3000]
        if look == "reconstruct":
            return (index.reconstruct(3000) == wanted).all()
        return copies.get(look, lambda: index)().search(wanted, 1)[1].tolist() == [[3000]]

    def remove_and_pause(*arguments):
        removed = remove(*arguments)
        answers.append(other.submit(is_right))
        wait(answers, 0.1)
        return removed

    remove, answers = raddle.Index._remove, []
    monkeypatch.setattr(raddle.Index, "_remove", remove_and_pause)
    with ThreadPoolExecutor(1) as other:
        index.remove_ids(IDS[:50])
    assert [answer.result() for answer in answers] == [True]


def test_a_search_that_a_whole_removal_overtook_is_made_again(monkeypatch):
    def search_and_remove(*arguments):
        monkeypatch.undo()
        found = raddle.Index.search(*arguments)
        with ThreadPoolExecutor(1) as other:
            other.submit(index.remove_ids, IDS[:50]).result()
        return found

    index = faiss.index_factory(16, "IDMap,Flat")
    index.add_with_ids(BASE, IDS)
    monkeypatch.setattr(raddle.Index, "search", search_and_remove)
    assert index.search(BASE[300:301], 1)[1].tolist() == [[3000]]
    assert index.ntotal == 550


def test_training_vectors_that_have_changed_are_not_trained_on_again():
    index, reused = faiss.index_factory(16, "SQ8"), BASE.copy()
    index.train(reused)
    faiss.normalize_L2(reused)
    with pytest.raises(raddle.UnavailableError, match="gone or changed"):
        faiss.IndexRefineFlat(index)
    with pytest.raises(raddle.UnavailableError, match="metric_type"):
        index.metric_type = faiss.METRIC_INNER_PRODUCT


def test_settings_that_ask_for_nothing_more_are_taken():
    index = lists(faiss.IndexIVFPQ, 4, 6)
    index.max_codes = index.polysemous_ht = faiss.SearchParametersIVF(max_codes=0).max_codes
    index.do_polysemous_training, index.clustering_index, index.nprobe = False, faiss.IndexFlatL2(16), 64
    assert (index.nprobe, index.max_codes, index.sa_code_size()) == (64, 0, 4)
    index.nprobe = 4
    assert index.nprobe == 4
    with pytest.raises(raddle.UnavailableError, match="max_codes other than 0"):
        index.max_codes = 1000


@pytest.mark.parametrize("factory", ["PCA8,IDMap2,Flat", "PCA8,Flat,IDMap2", "IDMap2,PCA8,Flat"])
def test_an_id_map_is_outermost_wherever_it_is_named(factory):
    index = faiss.index_factory(16, factory)
    assert (type(index), type(index.index)) == (faiss.IndexIDMap2, faiss.IndexPreTransform)


def test_what_is_no_index_is_named(tmp_path):
    for call in faiss.clone_index, faiss.index_gpu_to_cpu, lambda it: faiss.write_index(it, tmp_path / "file"):
        with pytest.raises(ValueError, match=r"numpy\.ndarray is no index"):
            call(BASE)


def test_threads_that_add_give_out_each_id_once():
    (index := lists()).train(BASE)
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(index.add, BASE))
    assert len(np.unique(index.reconstruct_n(), axis=0)) == 600


def test_streams_as_hugging_face_datasets_uses_them():
    (index := faiss.IndexFlatL2(16)).add(BASE)
    faiss.write_index(index, faiss.BufferedIOWriter(faiss.PyCallbackIOWriter((stream := io.BytesIO()).write, 1000)))
    stream.seek(0)
    same(faiss.read_index(faiss.BufferedIOReader(faiss.PyCallbackIOReader(stream.read))).reconstruct_n(), BASE)


def test_a_pickle_of_faisss_own_opens(tmp_path):
    theirs = pytest.importorskip("faiss")
    (index := theirs.index_factory(16, "IDMap,Flat")).add_with_ids(BASE, IDS)
    (tmp_path / "pickle").write_bytes(pickle.dumps(index))
    output = in_new_process(f"""
        import pickle, raddle.faiss
        raddle.faiss.install()
        index = pickle.load(open("{tmp_path}/pickle", "rb"))
        print(type(index) is raddle.faiss.IndexIDMap, index.search({BASE[7:8].tolist()}, 1)[1][0, 0])
    """)
    assert output == "True 70\n"


def test_it_is_right_where_faiss_is_not():
    index = faiss.IndexIDMap(lists())  # Faiss mixes up the ids after a removal
    index.train(BASE)
    index.add_with_ids(BASE, IDS)
    index.remove_ids(IDS[:300])
    np.testing.assert_array_equal(index.search(BASE[300:], 1)[1][:, 0], IDS[300:])
    far = BASE + 10000  # its expanded distances cancel
    np.testing.assert_array_equal(faiss.knn(far[:30], far, 3)[1], nearest(far, far[:30], 3)[1])
    faiss.normalize_L2(x := np.float32([[3e30, 4e30], [3e-30, 4e-30], [0, 0]]))
    np.testing.assert_allclose(x, [[0.6, 0.8], [0.6, 0.8], [0, 0]], rtol=1e-6)


def test_a_file_of_raddles_keeps_its_ids(tmp_path):
    raddle.Index.build(BASE, "Flat", "cosine", ids=IDS).save(tmp_path / "own")
    np.testing.assert_array_equal(faiss.read_index(tmp_path / "own").search(3 * BASE[:5], 1)[1][:, 0], IDS[:5])


def test_binary_lists_with_ids():
    bits = np.packbits(vectors(600, 64) > 0, axis=1)
    index = faiss.IndexBinaryIDMap2(faiss.IndexBinaryIVF(quantizer := faiss.IndexBinaryFlat(64), 64, 4))
    index.train(bits)
    index.add_with_ids(bits, IDS)
    opened = faiss.deserialize_index_binary(faiss.serialize_index_binary(index))
    same(opened.search(bits[:9], 1), (np.zeros((9, 1)), IDS[:9, None]))
    assert quantizer.ntotal == opened.index.quantizer.ntotal == 4


def test_kmeans_and_clustering():
    kmeans = faiss.Kmeans(16, 5, niter=10, nredo=2)
    objective = kmeans.train(BASE)
    distances, labels = kmeans.assign(BASE)
    assert objective == kmeans.obj[-1] == pytest.approx(distances.sum(), rel=1e-5)
    np.testing.assert_array_equal(labels, nearest(kmeans.centroids, BASE, 1)[1][:, 0])
    clustering, index = faiss.Clustering(16, 5, kmeans.cp), faiss.IndexFlatL2(16)
    clustering.train(BASE, index)
    same([faiss.vector_to_array(clustering.centroids), index.get_xb()], [kmeans.centroids.ravel()] * 2)


def test_parameters_reach_through_the_nest():
    index = faiss.index_factory(16, "IDMap,PCA8,IVF8_HNSW8,PQ4x4,RFlat")
    faiss.ParameterSpace().set_index_parameters(index, "nprobe=3,quantizer_efSearch=50,k_factor_rf=2.5")
    index.train(BASE)
    opened = faiss.deserialize_index(faiss.serialize_index(index))
    ivf = faiss.extract_index_ivf(opened)
    assert (ivf.nprobe, ivf.quantizer.hnsw.efSearch, opened.index.k_factor) == (3, 50, 2.5)


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda: faiss.IndexLSH, AttributeError, "raddle.faiss lacks IndexLSH"),
        (lambda: lists().invlists, AttributeError, "IndexIVFFlat of raddle.faiss lacks invlists"),
        (lambda: setattr(faiss.IndexIDMap(lists()), "nprobe", 3), AttributeError, "lacks nprobe"),
        (lambda: setattr(lists(), "nlist", 3), AttributeError, "lacks a way to set nlist"),
        (lambda: faiss.SearchParametersIVF(max_codes=3), RuntimeError, "lacks max_codes"),
        (lambda: faiss.SearchParametersIVF(max_lists=3), AttributeError, "lacks max_lists"),
        (lambda: faiss.IndexFlat(4, faiss.METRIC_L1), RuntimeError, "lacks metric"),
        (lambda: faiss.IndexFlatL2(4).add(BASE), AssertionError, "rows of 4"),
        (lambda: faiss.IndexFlatL2(16).add_with_ids(BASE, IDS), RuntimeError, "IndexIDMap"),
        (lambda: lists().add(BASE), RuntimeError, "must be trained"),
        (lambda: faiss.read_index("absent.faiss"), RuntimeError, "absent.faiss"),
        (lambda: faiss.index_cpu_to_gpus_list(lists(), gpus=[99]), RuntimeError, "no GPU 99"),
    ],
)
def test_what_is_lacking_or_wrong_says_so(call, kind, message):
    with pytest.raises(kind, match=message):
        call()


def test_langchains_vector_store_runs_unchanged(tmp_path):
    pytest.importorskip("langchain_core")
    in_new_process(f"""
        import raddle.faiss
        raddle.faiss.install()
        from langchain_community.vectorstores import FAISS
        from langchain_core.embeddings import DeterministicFakeEmbedding

        embedding = DeterministicFakeEmbedding(size=32)
        def best(store, text):
            return store.similarity_search(text, k=1)[0].page_content

        for options in {{}}, {{"normalize_L2": True}}, {{"distance_strategy": "MAX_INNER_PRODUCT"}}:
            store = FAISS.from_texts(["a", "b", "c"], embedding, ids=["1", "2", "3"], **options)
            assert isinstance(store.index, raddle.faiss.IndexFlat)
            store.add_texts(["d"], metadatas=[{{"kind": "late"}}])
            store.delete(["2"])
            store.merge_from(FAISS.from_texts(["e", "f"], embedding, **options))
            store.save_local("{tmp_path}")
            trust = {{"allow_dangerous_deserialization": True, **options}}
            loaded = FAISS.load_local("{tmp_path}", embedding, **trust)
            for it in store, loaded, FAISS.deserialize_from_bytes(store.serialize_to_bytes(), embedding, **trust):
                assert [best(it, text) for text in "acdef"] == list("acdef")
                assert best(it, "b") != "b"
                assert len(it.similarity_search("a", k=10)) == 5
                assert it.similarity_search("a", filter={{"kind": "late"}})[0].page_content == "d"
                assert it.max_marginal_relevance_search("c", k=2)[0].page_content == "c"
    """)


def test_an_untrained_index_refuses_to_search():
    with pytest.raises(RuntimeError, match="not trained"):
        faiss.index_factory(BASE.shape[1], "IVF4,Flat").search(BASE[:1], 1)


def test_a_graph_takes_any_number_of_links():
    for index in faiss.IndexHNSWFlat(BASE.shape[1], 512), faiss.index_factory(BASE.shape[1], "hnsw512"):
        index.add(BASE)
        assert index.search(BASE[:3], 1)[1].tolist() == [[0], [1], [2]]


def test_gpu_resources_tell_whether_there_is_a_gpu():
    for name in "StandardGpuResources", "GpuIndexFlatL2", "index_cpu_to_gpu":
        assert hasattr(faiss, name) == (name in faiss.__all__) == (faiss.get_num_gpus() > 0)


@pytest.mark.parametrize(("name", "given", "start"), [("a.FAISS", None, b"IxF2"), ("a.faiss", "raddle", b"\x89RAD")])
def test_a_name_chooses_the_format_unless_one_is_given(tmp_path, name, given, start):
    raddle.Index.build(BASE, "Flat").save(tmp_path / name, given)
    assert (tmp_path / name).read_bytes()[:4] == start
