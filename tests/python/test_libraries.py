"""Arrays of PyTorch, CuPy and JAX, on the CPU and on the GPU."""

import contextlib
import copy
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import device_or_skip, in_new_process, same, vectors

import raddle
import raddle.faiss as faiss
from raddle import _bands, _libraries, blas
from raddle._native import lib
from raddle.graph import Graph

BASE, QUERIES = vectors(3000, 40), vectors(50, 40, 1)
EDGES = np.random.default_rng(0).integers(0, 300, (5000, 2), np.int32)
LENGTHS = np.random.default_rng(1).integers(1, 99, 5000).astype(np.float32)


def torch_on(place):
    torch = pytest.importorskip("torch")
    return SimpleNamespace(
        put=lambda x: torch.from_numpy(np.array(x)).to(place),
        get=lambda x: x.cpu().numpy(),
        side_stream=lambda: torch.cuda.stream(torch.cuda.Stream()),
        wait=torch.cuda.synchronize,
    )


def cupy_on(_place):
    cupy = pytest.importorskip("cupy")
    return SimpleNamespace(
        put=cupy.asarray,
        get=cupy.asnumpy,
        side_stream=lambda: cupy.cuda.Stream(non_blocking=True),
        wait=cupy.cuda.runtime.deviceSynchronize,
    )


def jax_on(place):
    jax = pytest.importorskip("jax")
    if place != "cpu" and jax.default_backend() == "cpu":
        pytest.skip("this JAX has no GPU")
    return SimpleNamespace(
        put=lambda x: jax.device_put(x, jax.devices(place.partition(":")[0])[0]),
        get=np.asarray,
        side_stream=contextlib.nullcontext,
        wait=lambda: None,
    )


def library_named(name):
    module, place = name.split()
    place = device_or_skip(place)
    library = {"torch": torch_on, "cupy": cupy_on, "jax": jax_on}[module](place)
    library.place, library.is_mutable = place, module != "jax"
    return library


@pytest.fixture(params=["torch cpu", "jax cpu", "torch cuda", "cupy cuda", "jax cuda"])
def library(request):
    return library_named(request.param)


@pytest.fixture(params=["torch cuda", "cupy cuda", "jax cuda"])
def on_gpu(request, monkeypatch):
    """Here, a copy to or from the host is a failure."""
    for kind in _libraries.Torch, _libraries.CuPy, _libraries.Jax:
        monkeypatch.setattr(kind, "to_host", None)
        monkeypatch.setattr(kind, "from_host", None)
    return library_named(request.param)


def expect(library, found, expected):
    model = library.put(QUERIES)
    assert all(type(it) is type(model) and it.device == model.device for it in found)
    same(map(library.get, found), expected)


@pytest.mark.parametrize("device", [None, "cpu"])
def test_results_are_of_the_same_library_and_place(library, device):
    base, queries, expected = library.put(BASE), library.put(QUERIES), raddle.knn(BASE, QUERIES, device="cpu")
    expect(library, raddle.knn(base, queries, device=device), expected)
    expect(library, raddle.knn(BASE, queries[3], device=device), (it[3] for it in expected))
    expect(library, raddle.kmeans(base, 5, device=device)[:2], raddle.kmeans(BASE, 5, device="cpu")[:2])
    expect(library, raddle.knn_graph(base, 3, device=device), raddle.knn_graph(BASE, 3, device="cpu"))
    ids = np.arange(3000, dtype=np.int32)[::-1]
    index = raddle.Index.build(base, "IVF8,SQ8", ids=library.put(ids), device=device)
    expect(library, index.search_range(queries, 50), index.search_range(QUERIES, 50))
    expect(library, [index.reconstruct(library.put(ids[:3]))], [index.reconstruct(ids[:3])])
    assert library.get(base[raddle.knn(base, queries, 2, device=device).ids]).shape == (50, 2, 40)


def test_a_graph_gives_arrays_like_its_edges(library):
    edges = np.random.default_rng(0).integers(0, 50, (200, 2), np.int32)
    ours, plain = raddle.graph.Graph.from_edges(library.put(edges)), raddle.graph.Graph.from_edges(edges, device="cpu")
    for results in (lambda it: (it.color(), it.independent_set(), it.components()), lambda it: it.shortest_paths(3)):
        expect(library, results(copy.copy(ours)), results(plain))
    assert library.get(ours.pagerank()).dtype == (np.float64 if library.is_mutable else np.float32)


@pytest.mark.parametrize("kind", ["float16", "float64", "uint8", "int32"])
def test_types_and_strides(library, kind):
    base, queries = (np.abs(x * 20).astype(kind) for x in (BASE, QUERIES))
    found = raddle.knn(library.put(base.T).T, library.put(queries)[::2])
    expect(library, found, raddle.knn(base, queries[::2], device="cpu"))


def test_the_blas(library):
    a, b = BASE[:70].round(), QUERIES.round()
    x, y = library.put(a), library.put(b)
    found = blas.gemm(x, y.T), blas.gemm(a, y.T), blas.gemv(y, x[0]), blas.dot(x[:, 1], x[:, 2]), blas.iamax(x[0])
    expect(library, found, (a @ b.T, a @ b.T, b @ a[0], a[:, 1] @ a[:, 2], np.abs(a[0]).argmax()))
    expect(library, [blas.trsm(y[:40], y[:40], unit_diagonal=True)[-1], y], [b[39], b])
    if library.is_mutable:
        blas.axpy(2, y, x[10:60])
        a[10:60] += 2 * b
        expect(library, [x], [a])
    else:
        with pytest.raises(ValueError, match="writable"):
            blas.scal(2, x)


@pytest.mark.parametrize("place", ["cpu", "cuda"])
def test_tensors_with_gradients_and_of_bfloat16(place):
    torch, library = pytest.importorskip("torch"), library_named(f"torch {place}")
    base = library.put(BASE).to(torch.bfloat16).requires_grad_()
    wide = library.get(base.detach().float())
    expect(library, raddle.knn(base, base[:9]), raddle.knn(wide, wide[:9], device="cpu"))
    assert raddle.Index(4, storage=torch.bfloat16, device=base.device).storage == "bfloat16"


@pytest.mark.parametrize("factory", ["Flat", "HNSW16", "SQfp16"])
def test_searches_make_no_copy_through_the_host(on_gpu, factory):
    index = raddle.Index.build(on_gpu.put(BASE), factory)
    for k in 10, 3100:
        expect(on_gpu, index.search(on_gpu.put(QUERIES), k), index.search(QUERIES, k))
    theirs = faiss.GpuIndexFlatL2(faiss.StandardGpuResources(), 40)
    theirs.add(on_gpu.put(BASE))
    expect(on_gpu, theirs.search(on_gpu.put(QUERIES), 3100), faiss.knn(QUERIES, BASE, 3100))


def test_building_and_clustering_take_vectors_in_place(on_gpu):
    base, queries = on_gpu.put(BASE), on_gpu.put(QUERIES)
    for factory, recall in ("IVF8,PQ10", None), ("IVF8,Flat", 0.9), ("HNSW8", 0.8):
        ours, plain = (raddle.Index.build(x, factory, recall=recall, device=on_gpu.place) for x in (base, BASE))
        expect(on_gpu, ours.search(queries), plain.search(QUERIES))
    assert len(raddle.Index.build(base, queries=queries)) == len(BASE)
    expect(on_gpu, raddle.knn(base, queries), raddle.knn(BASE, QUERIES, device="cpu"))
    expect(on_gpu, raddle.kmeans(base, 5)[:2], raddle.kmeans(BASE, 5, device="cpu")[:2])
    expect(on_gpu, raddle.knn_graph(base, 3), raddle.knn_graph(BASE, 3, device="cpu"))


@pytest.mark.parametrize("name", ["torch cuda", "cupy cuda", "jax cuda"])
def test_an_id_map_on_the_gpu(name):
    library = library_named(name)
    index = faiss.index_cpu_to_gpu(None, 0, faiss.index_factory(40, "IDMap,Flat"))
    for first in 0, 1000:
        index.add_with_ids(library.put(BASE[first : first + 1000]), np.arange(first, first + 1000) * 7)
        expect(library, index.search(library.put(QUERIES), 1500), index.search(QUERIES, 1500))


def count_calls(monkeypatch, name):
    calls, function = [], getattr(lib, name)
    monkeypatch.setattr(lib, name, lambda *arguments: calls.append(name) or function(*arguments))
    return calls


def test_a_call_waits_once_for_the_stream(on_gpu, monkeypatch):
    base, queries = on_gpu.put(BASE), on_gpu.put(QUERIES)
    index, waits = raddle.Index.build(base, "Flat"), count_calls(monkeypatch, "raddle_queue_finish")
    for call in (
        lambda: index.search(queries),
        lambda: raddle.kmeans(base, 3),
        lambda: raddle.knn_graph(queries, 3),
        lambda: raddle.Index.build(base, queries=queries),
    ):
        waits.clear()
        call()
        assert len(waits) == on_gpu.is_mutable  # JAX shows no stream


def test_only_a_product_that_is_waited_for_is_cut(on_gpu, monkeypatch):
    monkeypatch.setattr(_bands, "most_work", lambda *_: 1)
    monkeypatch.setattr(_bands, "NARROWEST", 25)
    products, waits = (count_calls(monkeypatch, it) for it in ("raddle_blas_multiply", "raddle_queue_finish"))
    a = QUERIES.round()
    expect(on_gpu, [blas.gemm(on_gpu.put(a), on_gpu.put(a.T))], [a @ a.T])
    assert (len(products), len(waits)) == ((1, 0) if on_gpu.is_mutable else (4, 4))
    products.clear()
    expect(on_gpu, [blas.gemm(on_gpu.put(a), a.T)], [a @ a.T])
    assert len(products) == 4


def group_of(kind, *places):
    group, parts = kind(40), [faiss.index_factory(40, "IVF4,Flat") for _ in places]
    for part, place in zip(parts, places, strict=True):
        group.addIndex(part if place == "cpu" else faiss.index_cpu_to_gpu(None, 0, part))
    group.nprobe = 4
    return group


def test_replicas_make_no_copy_through_the_host(on_gpu):
    busy, base, queries = on_gpu.put(np.eye(8192, dtype=np.float32)), on_gpu.put(BASE), on_gpu.put(QUERIES)

    def late(x, factor):
        return x * ((busy @ busy)[0, 0] * factor)

    for factor in 1, 2:  # the first round compiles, which would hide a missing wait
        replicas = group_of(faiss.IndexReplicas, "gpu", "gpu")
        on_gpu.wait()
        with on_gpu.side_stream():
            replicas.train(late(base, factor))
            replicas.add(late(base, factor))
            found, alone = (replicas.search(late(it, factor), 5) for it in (queries, queries[:1]))
        on_gpu.wait()
        expected = faiss.knn(QUERIES * factor, BASE * factor, 5)
        expect(on_gpu, found, expected)
        expect(on_gpu, alone, (it[:1] for it in expected))


@pytest.mark.parametrize("kind", [faiss.IndexReplicas, faiss.IndexShards])
def test_a_group_takes_arrays_from_anywhere(library, kind, monkeypatch):
    monkeypatch.setattr(faiss._core.Preferences, "gives_tensors", True)
    group, keys = group_of(kind, "cpu", "cpu" if library.place == "cpu" else "gpu"), np.array([2999, 4], np.int32)
    group.train(library.put(BASE))
    group.add(library.put(BASE))
    for queries in QUERIES, QUERIES[:1]:
        expect(library, group.search(library.put(queries), 5), faiss.knn(queries, BASE, 5))
    expect(library, [group.reconstruct_batch(library.put(keys))], [BASE[keys]])
    ids = np.empty((50, 5), np.int64)
    group.search(library.put(QUERIES), 5, I=ids)
    same([ids], faiss.knn(QUERIES, BASE, 5)[1:])


@pytest.mark.parametrize("name", ["torch cuda", "cupy cuda", "jax cuda"])
def test_only_ids_and_distances_of_shards_and_wrappers_visit_the_host(name, monkeypatch):
    library, shapes = library_named(name), []
    base, queries, kind = library.put(BASE), library.put(QUERIES), _libraries.library_of(library.put(BASE))
    to_host, from_host = kind.to_host, kind.from_host
    monkeypatch.setattr(type(kind), "to_host", lambda _, x: shapes.append(x.shape) or to_host(x))
    monkeypatch.setattr(type(kind), "from_host", lambda _, like, x: shapes.append(x.shape) or from_host(like, x))
    distances, ids = faiss.knn(QUERIES, BASE, 5)

    shards = group_of(faiss.IndexShards, "gpu", "gpu")
    shards.successive_ids = False
    shards.train(base)
    shards.add(base)
    expect(library, shards.search(queries, 5), (distances, ids))

    mapped = faiss.index_cpu_to_gpu(None, 0, faiss.index_factory(40, "IDMap2,Flat"))
    mapped.add_with_ids(base, np.arange(3000) * 7)
    expect(library, mapped.search_and_reconstruct(queries, 5), (distances, ids * 7, BASE[ids]))
    expect(library, [mapped.reconstruct_batch(library.put(np.int32([14, 7])))], [BASE[[2, 1]]])

    inner = faiss.GpuIndexFlatL2(None, 40)
    inner.add(base)
    expect(library, faiss.IndexRefineFlat(inner, base).search(queries, 5), (distances, ids))
    assert shapes
    assert not [shape for shape in shapes if shape[-1] == 40]


def test_hamming_distances_stay_on_the_gpu(on_gpu):
    codes, index = np.packbits(QUERIES > 0, axis=1), faiss.GpuIndexBinaryFlat(None, 40)
    index.add(on_gpu.put(codes))
    found = index.search(on_gpu.put(codes), 51)
    expect(on_gpu, found, index.search(codes, 51))
    assert on_gpu.get(found[0]).dtype == np.int32
    assert on_gpu.get(found[0])[0, [0, 50]].tolist() == [0, 2**31 - 1]


def results_of(graph, put):
    yield from (graph.color(), graph.color(improve=True), graph.independent_set(), graph.components())
    yield from (*graph.bfs(3), *graph.shortest_paths(3), graph.all_pairs())
    yield graph.pagerank(most_rounds=4, teleports=put(np.arange(graph.vertices, dtype=np.float32)))
    yield graph.betweenness(put(np.array([3], np.int32)))


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("kind", ["int32", "int64", "int16", "float32"])
def test_a_graph_stays_on_the_gpu(on_gpu, kind, directed):
    put = on_gpu.put
    plain = Graph.from_edges(EDGES, weights=LENGTHS, directed=directed, device=on_gpu.place)
    edges, weights, csr = put(EDGES.astype(kind)), put(LENGTHS), plain.to_csr()
    graphs = (
        Graph.from_edges(edges, weights=weights, directed=directed),
        Graph.from_edges(edges[:, 0], edges[:, 1:], weights=weights, vertices=300, directed=directed),
        Graph.from_edges(edges, weights=LENGTHS, directed=directed),
        Graph.from_csr(put(csr.offsets), put(csr.neighbours.astype(kind)), put(csr.weights), directed=directed),
    )
    for graph in graphs:
        same(graph.to_csr(), csr)
    for found, expected in zip(results_of(graphs[0], put), results_of(plain, np.asarray), strict=True):
        is_narrowed = expected.dtype == np.float64 and not on_gpu.is_mutable
        expect(on_gpu, [found], [expected.astype(np.float32) if is_narrowed else expected])
        assert on_gpu.get(found).dtype == (np.float32 if is_narrowed else expected.dtype)


def test_a_mask_of_any_library_is_not_taken_for_vertices(library):
    with pytest.raises(ValueError, match="are booleans"):
        Graph.from_edges(library.put(EDGES)).betweenness(library.put(np.arange(300) < 9))


def test_a_refiner_trains_again_on_tensors_unless_they_have_changed(library):
    index, stale, vectors = faiss.index_factory(40, "SQ8"), faiss.index_factory(40, "SQ8"), library.put(BASE)
    index.train(vectors)
    stale.train(vectors)
    assert faiss.IndexRefineFlat(index).is_trained
    if library.is_mutable:
        vectors *= 2
        with pytest.raises(raddle.UnavailableError, match="gone or changed"):
            faiss.IndexRefineFlat(stale)


def test_a_graph_on_the_gpu_may_have_no_edges(on_gpu):
    none = on_gpu.put(EDGES[:0])
    assert Graph.from_edges(none).components().shape == (0,)
    expect(on_gpu, [Graph.from_edges(none, vertices=3).components()], [np.arange(3, dtype=np.int32)])


@pytest.mark.parametrize(
    ("edges", "weights", "message"),
    [
        ([[0, 1, 2]], [1], "rows of two"),
        ([[0, 1], [1.5, 0]], [1, 1], "entry 1 of the arcs' starts is 1.5"),
        ([[0, 1], [1, -2]], [1, 1], "entry 1 of the arcs' ends is -2"),
        ([[0, np.nan]], [1], "whole numbers"),
        ([[0, 1]], [np.inf], "entry 0 of the weights is not finite"),
        ([[0, 1]], [1, 2], "must be 1 by 1"),
        ([[0, 1]], [[1, 2]], "one dimension"),
    ],
)
def test_bad_edges_on_the_gpu(on_gpu, edges, weights, message):
    with pytest.raises(ValueError, match=message):
        Graph.from_edges(on_gpu.put(np.float32(edges)), weights=on_gpu.put(np.float32(weights)))


def test_a_graph_follows_the_current_stream(on_gpu):
    busy, weights = on_gpu.put(np.eye(8192, dtype=np.float32)), on_gpu.put(LENGTHS)
    ends = [on_gpu.put(end.copy()) for end in EDGES.T]
    expected = Graph.from_edges(EDGES, weights=LENGTHS, device="cpu").shortest_paths(3).distances
    for factor in 1, 2:  # the first round compiles, which would hide a missing wait
        on_gpu.wait()
        with on_gpu.side_stream():
            late = weights * ((busy @ busy)[0, 0] * factor)
            found = Graph.from_edges(*ends, weights=late, vertices=300).shortest_paths(3).distances + 1
        on_gpu.wait()
        np.testing.assert_array_equal(on_gpu.get(found), expected * factor + 1)


def test_autograd_notices_a_change_in_place():
    torch = pytest.importorskip("torch")
    loss = (torch.ones(3, requires_grad=True) * (y := torch.ones(3))).sum()
    blas.scal(5, y)
    with pytest.raises(RuntimeError, match="modified by an inplace"):
        loss.backward()


def test_work_follows_the_current_stream(on_gpu):
    busy, base, queries = on_gpu.put(np.eye(8192, dtype=np.float32)), on_gpu.put(BASE), on_gpu.put(QUERIES)
    source = "RD_KERNEL(64) void twice(i32 n, RD_GLOBAL float *x) { RD_FOR_GRID (i, n) x[i] *= 2; }"
    kernel, index = raddle.Kernel("twice", source, device=on_gpu.place), raddle.Index(40, device=on_gpu.place)

    def late(x, factor):
        return x * ((busy @ busy)[0, 0] * factor)

    for factor in 1, 2:  # the first round compiles, which would hide a missing wait
        index.remove(range(10**6))
        index.set_ids([])
        on_gpu.wait()
        with on_gpu.side_stream():
            index.add(late(base, factor))
            found = index.search(late(queries, factor))
            product = blas.gemm(late(queries, factor).round(), base.round().T) + 1
            doubled = late(queries, factor)
            if on_gpu.is_mutable:
                kernel(8, QUERIES.size, doubled)
            doubled = doubled * (1 if on_gpu.is_mutable else 2)
        on_gpu.wait()
        expect(on_gpu, found, raddle.knn(BASE * factor, QUERIES * factor, device="cpu"))
        expect(on_gpu, [product, doubled], [(QUERIES * factor).round() @ BASE.round().T + 1, QUERIES * 2 * factor])


def test_faiss_gives_numpy_for_tensors_until_asked():
    pytest.importorskip("torch")
    output = in_new_process("""
        import torch, raddle.faiss
        raddle.faiss.install()
        import faiss
        index = faiss.IndexFlatL2(3)
        index.add(torch.eye(3))
        print(type(index.search(torch.eye(3), 1)[1]).__name__)
        import faiss.contrib.torch_utils
        print(type(index.search(torch.eye(3), 1)[1]).__name__)
    """)
    assert output.split() == ["ndarray", "Tensor"]


@pytest.mark.parametrize("order", ["ours, theirs", "theirs, ours"])
def test_beside_pytorch_in_either_order(order):
    pytest.importorskip("torch")
    in_new_process(f"""
        def ours():
            import raddle
            assert raddle.knn([[0, 0], [3, 3]], [2, 2], 1).ids == [1]
        def theirs():
            import torch
            x = torch.ones(300, 300, device="cuda" if torch.cuda.is_available() else "cpu")
            assert (x @ x).mean() == 300
        for work in {order}, {order}:
            work()
    """)
