import gzip
import pickle

import numpy as np
import pytest

from raddle.graph import Graph

sparse = pytest.importorskip("scipy.sparse")
csgraph = pytest.importorskip("scipy.sparse.csgraph")
MATRIX = sparse.random(60, 60, 0.04, "csr", random_state=1)


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("form", ["csr", "csc", "coo", "lil"])
def test_paths_and_components_are_scipys(form, directed):
    graph = Graph.from_scipy(MATRIX.asformat(form), directed=directed)
    expected = csgraph.shortest_path(MATRIX, directed=directed)
    np.testing.assert_allclose(graph.all_pairs(), expected, rtol=1e-6)
    distances, before = graph.shortest_paths(3)
    np.testing.assert_allclose(distances, expected[3], rtol=1e-6)
    np.testing.assert_array_equal(before, csgraph.dijkstra(MATRIX, directed, 3, True)[1].clip(-1))
    steps = csgraph.shortest_path(MATRIX, directed=directed, unweighted=True)[3]
    np.testing.assert_array_equal(graph.bfs(3).distances, np.where(np.isinf(steps), -1, steps))
    labels = np.unique(graph.components(), return_inverse=True)[1]
    np.testing.assert_array_equal(labels, csgraph.connected_components(MATRIX, directed=False)[1])


def test_colours_sets_and_ranks():
    edges = np.argwhere(MATRIX.toarray() * (1 - np.eye(60)))
    graph = pickle.loads(pickle.dumps(Graph.from_edges(edges, vertices=60)))
    for method in "largest-first", "max-min":
        assert np.diff(graph.color(method)[edges]).all()
    members = graph.independent_set()
    assert members.any()
    assert not members[edges].all(1).any()
    path = Graph.from_edges([0, 1], [1, 2])
    np.testing.assert_allclose(path.pagerank(0.5), np.array([5, 8, 5]) / 18, rtol=1e-6)
    np.testing.assert_array_equal(path.betweenness(), [0, 2, 0])
    np.testing.assert_array_equal(path.betweenness([0]), [0, 1, 0])


def test_no_two_columns_in_a_row_share_a_colour():
    colors = Graph.from_scipy(matrix := MATRIX[:25], as_matrix=True).color()
    assert len(colors) == 60
    assert all(len(set(colors[row])) == len(row) for row in matrix.tolil().rows)


def test_repeated_entries_are_summed_as_scipy_does():
    matrix = sparse.csr_matrix(([1.0, 2.0], [1, 1], [0, 2, 2]), (2, 2))
    assert Graph.from_scipy(matrix).to_csr().weights == [3]
    assert matrix.nnz == 2


def test_files_keep_their_names(tmp_path):
    (path := tmp_path / "friends.csv.gz").write_bytes(gzip.compress(b"from,to,weight\nann,bo,2\nbo,cy,3\n"))
    graph = Graph.open(path)
    assert graph.shortest_paths(graph.find("ann")).distances[graph.find("cy")] == 5
    assert [graph.label(vertex) for vertex in range(graph.vertices)] == ["ann", "bo", "cy"]
    with pytest.warns(UserWarning, match="names"):
        graph.save(tmp_path / "friends.mtx")
    assert Graph.open(tmp_path / "friends.mtx").arcs == 2


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Graph.from_edges([[0, 1, 2]]), "rows of two"),
        (lambda: Graph.from_edges([[0, 1.5]]), "whole numbers"),
        (lambda: Graph.from_edges([[0, 5]], vertices=3), "5"),
        (lambda: Graph.from_edges([[-1, -2]]), "is -2; it must be a whole number from 0 to 0"),
        (lambda: Graph.from_edges([[0, 1]]).bfs(2), "2"),
        (lambda: Graph.from_scipy(MATRIX[:5]), "square"),
        (lambda: Graph.from_scipy(np.eye(2)), "no sparse matrix"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_whole_weight_is_never_rounded():
    assert Graph.from_edges([[0, 1]], weights=[2**53]).to_csr().weights[0] == 2**53
    with pytest.raises(ValueError, match="cannot hold exactly"):
        Graph.from_edges([[0, 1]], weights=[2**53 + 1])


def test_what_is_no_vertex_is_refused():
    graph = Graph.from_edges([[0, 1], [1, 2]])
    with pytest.raises(TypeError):
        graph.bfs(None)
    with pytest.raises(ValueError, match="the vertex cannot be"):
        graph.label(2**64 + 1)
