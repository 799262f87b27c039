import numpy as np
import pytest
from helpers import vectors

pytest.importorskip("sklearn")
from sklearn import cluster, datasets, manifold, neighbors
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from raddle.sklearn import KNeighborsTransformer

BLOBS, LABELS = datasets.make_blobs(300, 10, centers=3, random_state=0)


@parametrize_with_checks([KNeighborsTransformer(), KNeighborsTransformer(mode="connectivity", metric="cosine")])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("metric", ["minkowski", "sqeuclidean", "cosine"])
@pytest.mark.parametrize("mode", ["distance", "connectivity"])
def test_the_graph_is_scikit_learns(metric, mode):
    base, queries = vectors(200).astype(float), vectors(30, seed=1).astype(float)
    ours, theirs = (
        kind(metric=metric, mode=mode).fit(base) for kind in (KNeighborsTransformer, neighbors.KNeighborsTransformer)
    )
    np.testing.assert_allclose(ours.transform(queries).toarray(), theirs.transform(queries).toarray(), rtol=1e-5)
    np.testing.assert_array_equal(ours.kneighbors()[1], theirs.kneighbors()[1])


def test_doubles_far_from_the_origin_keep_their_neighbours():
    near, far = (KNeighborsTransformer().fit_transform(BLOBS + offset) for offset in (0, 1e9))
    np.testing.assert_array_equal(far.indices, near.indices)


def test_rows_are_full_even_if_the_probed_lists_are_not():
    graph = KNeighborsTransformer(n_neighbors=150, index="IVF50,Flat").fit_transform(BLOBS)
    assert graph.nnz == 300 * 151
    assert graph.indices.min() == 0


def test_dbscan_isomap_and_tsne_take_the_neighbours():
    def through(kind, estimator, k=40):
        return make_pipeline(kind(n_neighbors=k), estimator)

    kinds = KNeighborsTransformer, neighbors.KNeighborsTransformer
    np.testing.assert_array_equal(
        *(through(it, cluster.DBSCAN(4, metric="precomputed")).fit_predict(BLOBS) for it in kinds)
    )
    roll = datasets.make_swiss_roll(300, random_state=0)[0]
    unrolled = (
        through(it, manifold.Isomap(n_neighbors=9, metric="precomputed"), 10).fit_transform(roll) for it in kinds
    )
    np.testing.assert_allclose(*map(np.abs, unrolled), atol=1e-3)
    tsne = manifold.TSNE(metric="precomputed", init="random", perplexity=10, random_state=0, max_iter=300)
    embedded = through(KNeighborsTransformer, tsne).fit_transform(BLOBS)
    assert neighbors.KNeighborsClassifier().fit(embedded, LABELS).score(embedded, LABELS) == 1
