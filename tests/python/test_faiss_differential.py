"""The same programs on Faiss and on raddle.faiss. Vectors are small whole numbers, so distances agree exactly."""

import numpy as np
import pytest

import raddle.faiss as ours

theirs = pytest.importorskip("faiss")
pytest.importorskip("hypothesis")
from hypothesis import given, settings  # noqa: E402
from hypothesis import strategies as st  # noqa: E402
from hypothesis.extra.numpy import arrays  # noqa: E402
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule  # noqa: E402

DIM, LISTS = 8, 3
REPEATABLE = settings(deadline=None, derandomize=True, database=None, max_examples=150, stateful_step_count=20)
METRICS = st.sampled_from([ours.METRIC_L2, ours.METRIC_INNER_PRODUCT])
ID_LISTS = st.lists(st.integers(0, 40), max_size=12).map(lambda ids: np.array(ids, np.int64))
LEAVES = st.one_of(
    st.tuples(st.just("IDSelectorRange"), st.integers(0, 30), st.integers(0, 30)),
    st.tuples(st.sampled_from(["IDSelectorBatch", "IDSelectorArray"]), ID_LISTS),
    st.tuples(st.just("IDSelectorBitmap"), arrays(np.uint8, st.integers(1, 4))),
    st.just(("IDSelectorAll",)),
)
SELECTORS = st.recursive(
    LEAVES,
    lambda inner: (
        st.tuples(st.just("IDSelectorNot"), inner)
        | st.tuples(st.sampled_from(["IDSelectorAnd", "IDSelectorOr", "IDSelectorXOr"]), inner, inner)
    ),
    max_leaves=3,
)


def rows(most, least=1):
    return arrays(
        np.uint8, st.tuples(st.integers(least, most), st.just(DIM)), elements=st.integers(0, 9), fill=st.nothing()
    )


def with_lists(faiss, metric):
    quantizer = faiss.IndexFlat(DIM, metric)
    quantizer.add(np.eye(LISTS, DIM, dtype=np.float32) * 9)
    index = faiss.IndexIVFFlat(quantizer, DIM, LISTS, metric)
    index.nprobe = LISTS
    return index


def flat(faiss, metric):
    return faiss.IndexFlatL2(DIM) if metric == faiss.METRIC_L2 else faiss.IndexFlatIP(DIM)


KINDS = {
    "flat": flat,
    "halves": lambda faiss, metric: faiss.IndexScalarQuantizer(DIM, faiss.ScalarQuantizer.QT_fp16, metric),
    "id map": lambda faiss, metric: faiss.IndexIDMap2(flat(faiss, metric)),
    "factory id map": lambda faiss, metric: faiss.index_factory(DIM, "IDMap2,SQbf16", metric),
    "padded": lambda faiss, metric: faiss.index_factory(DIM, "Pad12,Flat", metric),
    "lists": with_lists,
    "bits": lambda faiss, _: faiss.IndexBinaryFlat(DIM * 8),
}


def expect_alike(found, expected):
    """Faiss promises no order among ties, so the ids at the last distance may be any."""
    np.testing.assert_array_equal(found[0], expected[0])
    assert [it.dtype for it in found] == [it.dtype for it in expected]
    for distances, mine, other in zip(found[0], found[1], expected[1], strict=True):
        is_settled = (distances != distances[-1]) | (other[-1] == -1)
        pairs = (sorted(zip(distances[is_settled], ids[is_settled], strict=True)) for ids in (mine, other))
        assert next(pairs) == next(pairs)


class Programs(RuleBasedStateMachine):
    @initialize(kind=st.sampled_from(list(KINDS)), metric=METRICS)
    def start(self, kind, metric):
        self.kind, self.next_id, self.kept = kind, 0, []
        self.fresh = lambda faiss: KINDS[kind](faiss, metric)
        self.indexes = {faiss: self.fresh(faiss) for faiss in (ours, theirs)}
        self.suffix = "_binary" if kind == "bits" else ""

    def each(self, work):
        return [work(faiss, index) for faiss, index in self.indexes.items()]

    def typed(self, x):
        return x if self.kind == "bits" else x.astype(np.float32)

    def selector(self, faiss, described):
        name, *arguments = described
        parts = [self.selector(faiss, it) if isinstance(it, tuple) else it for it in arguments]
        self.kept.append(parts)  # Faiss's selectors hold bare pointers
        return getattr(faiss, name)(*parts)

    def parameters(self, faiss, described):
        if described is None:
            return None
        if faiss is theirs:  # whose flat search crashes on a bare range that starts past its end
            described = "IDSelectorAnd", described, ("IDSelectorAll",)
        if self.kind == "lists":
            return faiss.SearchParametersIVF(sel=self.selector(faiss, described), nprobe=LISTS)
        return faiss.SearchParameters(sel=self.selector(faiss, described))

    def fill(self, indexes, x):
        ids = 3 * np.arange(self.next_id, self.next_id + len(x))[::-1]
        self.next_id += len(x)
        for index in indexes:
            index.add_with_ids(self.typed(x), ids) if "id map" in self.kind else index.add(self.typed(x))

    @rule(x=rows(12))
    def add(self, x):
        self.fill(self.indexes.values(), x)

    @precondition(lambda self: self.kind in ("flat", "halves", "id map"))
    @rule(x=rows(5))
    def merge(self, x):
        others = {faiss: self.fresh(faiss) for faiss in self.indexes}
        self.fill(others.values(), x)
        self.each(lambda faiss, index: index.merge_from(others[faiss]))
        assert others[ours].ntotal == others[theirs].ntotal

    @rule(described=SELECTORS)
    def remove(self, described):
        mine, other = self.each(lambda faiss, index: index.remove_ids(self.selector(faiss, described)))
        assert mine == other

    @rule(x=rows(4), k=st.integers(1, 30), described=st.none() | SELECTORS)
    def search(self, x, k, described):
        expect_alike(
            *self.each(lambda faiss, index: index.search(self.typed(x), k, params=self.parameters(faiss, described)))
        )

    @rule(x=rows(3), radius=st.integers(0, 250))
    def range_search(self, x, radius):
        found = self.each(lambda _, index: index.range_search(self.typed(x), radius))
        np.testing.assert_array_equal(found[0][0], found[1][0])
        mine, other = (sorted(zip(distances, ids, strict=True)) for _, distances, ids in found)
        assert mine == other

    @rule()
    def exchange(self):
        data = self.each(lambda faiss, index: getattr(faiss, f"serialize_index{self.suffix}")(index))
        for faiss, others in zip(self.indexes, reversed(data), strict=True):
            self.indexes[faiss] = getattr(faiss, f"deserialize_index{self.suffix}")(others)

    @rule()
    def reset(self):
        self.each(lambda _, index: index.reset())

    @invariant()
    def contents_agree(self):
        mine, other = self.indexes.values()
        assert (mine.ntotal, mine.d, mine.metric_type, mine.is_trained) == (
            other.ntotal,
            other.d,
            other.metric_type,
            other.is_trained,
        )
        if "id map" in self.kind:
            ids = theirs.vector_to_array(other.id_map)
            np.testing.assert_array_equal(ours.vector_to_array(mine.id_map), ids)
            np.testing.assert_array_equal(mine.reconstruct_batch(ids), other.reconstruct_batch(ids))
        elif self.kind != "lists" and mine.ntotal:
            np.testing.assert_array_equal(mine.reconstruct_n(0, mine.ntotal), other.reconstruct_n(0, other.ntotal))


TestPrograms = Programs.TestCase
TestPrograms.settings = REPEATABLE


@REPEATABLE
@given(rows(40), rows(5), st.integers(1, 50), METRICS)
def test_knn(base, queries, k, metric):
    expect_alike(*(faiss.knn(np.float32(queries), np.float32(base), k, metric) for faiss in (ours, theirs)))


@REPEATABLE
@given(rows(20))
def test_normalize(x):
    mine, other = np.float32(x), np.float32(x)
    ours.normalize_L2(mine)
    theirs.normalize_L2(other)
    np.testing.assert_allclose(mine, other, rtol=1e-6)


FACTORIES = st.tuples(
    st.sampled_from(["", "IDMap,", "IDMap2,"]),
    st.sampled_from(["", "L2norm,", "PCA8,", "PCAR8,L2norm,", "RR16,"]),
    st.sampled_from(["", "IVF4,", "IVF8_HNSW8,", "HNSW8,"]),
    st.sampled_from(["Flat", "SQ8", "SQ4", "PQ4x4"]),
    st.sampled_from(["", ",RFlat", ",Refine(SQ8)"]),
).map("".join)


def described(faiss, index):
    index = faiss.downcast_index(index)
    names = ("d", "ntotal", "is_trained", "metric_type", "nlist", "nprobe", "k_factor")
    about = [type(index).__name__.replace("FlatL2", "Flat").replace("FlatIP", "Flat").replace("RefineFlat", "Refine")]
    about += [getattr(index, name, None) for name in names] + [hasattr(index, "hnsw") and index.hnsw.efSearch]
    return about + [
        described(faiss, getattr(index, name)) for name in ("index", "base_index", "quantizer") if hasattr(index, name)
    ]


@settings(REPEATABLE, max_examples=60)
@given(FACTORIES)
def test_a_factory_gives_the_same_nest_and_its_file_the_same_neighbours(factory):
    base = np.random.default_rng(0).normal(size=(400, 16)).astype(np.float32)
    mine, other = ours.index_factory(16, factory), theirs.index_factory(16, factory)
    for index in mine, other:
        index.train(base)
        index.add_with_ids(base, np.arange(400) + 7) if "IDMap" in factory else index.add(base)
    assert described(ours, mine) == described(theirs, other)
    opened = theirs.deserialize_index(ours.serialize_index(mine))
    thorough = "nprobe=8" if "IVF" in factory else "efSearch=400" if "HNSW" in factory else ""
    thorough += ",k_factor_rf=100" * ("RFlat" in factory or "Refine" in factory)
    for faiss, index in (ours, mine), (theirs, opened):
        faiss.ParameterSpace().set_index_parameters(index, thorough.strip(","))
    assert np.isclose(mine.search(base[:30], 3)[0], opened.search(base[:30], 3)[0], 1e-3, 1e-4).mean() > 0.9
