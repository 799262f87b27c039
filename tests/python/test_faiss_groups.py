"""What a change that fails in one replica or shard leaves in the others."""

import numpy as np
import pytest
from helpers import vectors

import raddle.faiss as faiss

BASE = vectors(600)


def group_of_two(kind, factory, *arguments):
    group = kind(16, *arguments)
    for _ in range(2):
        group.addIndex(faiss.index_factory(16, factory))
    group.train(BASE)
    return group


def fail(group, change, error=MemoryError):
    """The first part makes the change, and the second does not."""

    def refuse(*_):
        raise error

    vars(group.at(1)).update(add=refuse, add_with_ids=refuse, remove_ids=refuse)
    with pytest.raises(error):
        change()
    for name in "add", "add_with_ids", "remove_ids":
        del vars(group.at(1))[name]


def expect_own_ids(index, ids):
    assert index.ntotal == len(ids)
    np.testing.assert_array_equal(index.search(BASE[: len(ids)], 1)[1][:, 0], ids)


@pytest.mark.parametrize("error", [MemoryError, KeyboardInterrupt])
@pytest.mark.parametrize("factory", ["Flat", "IVF4,Flat", "HNSW16"])
@pytest.mark.parametrize(
    ("kind", "held"), [(faiss.IndexReplicas, 0), (faiss.IndexReplicas, 40), (faiss.IndexShards, 0)]
)
def test_a_failed_addition_can_be_made_again(kind, held, factory, error):
    group = group_of_two(kind, factory)
    group.add(BASE[:held])
    fail(group, lambda: group.add(BASE[held:100]), error)
    assert [group.at(n).ntotal for n in range(2)] == [held, held]
    group.add(BASE[held:100])
    expect_own_ids(group, np.arange(100))


@pytest.mark.parametrize("factory", ["IVF4,Flat", "IDMap,Flat", "IDMap outside"])
@pytest.mark.parametrize("arguments", [(), (True, False)], ids=["replicas", "shards"])
def test_a_failed_addition_with_ids_can_be_made_again(factory, arguments):
    kind, is_outside = faiss.IndexShards if arguments else faiss.IndexReplicas, factory == "IDMap outside"
    group = group_of_two(kind, "IVF4,Flat" if is_outside else factory, *arguments)
    index, ids = faiss.IndexIDMap(group) if is_outside else group, np.arange(100)[::-1] * 7
    index.add_with_ids(BASE[:40], ids[:40])
    fail(group, lambda: index.add_with_ids(BASE[40:100], ids[40:]))
    expect_own_ids(index, ids[:40])
    index.add_with_ids(BASE[40:100], ids[40:])
    expect_own_ids(index, ids)


@pytest.mark.parametrize(("change", "count"), [("removal", 30), ("repeated ids", 50)])
def test_replicas_that_are_left_unequal_refuse_to_answer(change, count):
    replicas, some = group_of_two(faiss.IndexReplicas, "IVF4,Flat"), np.arange(10)
    replicas.add(BASE[:40])
    fail(replicas, lambda: replicas.remove_ids(some) if change == "removal" else replicas.add_with_ids(BASE[:10], some))
    for call in (
        lambda: replicas.search(BASE[:2], 1),
        lambda: replicas.range_search(BASE[:2], 1),
        lambda: replicas.reconstruct(20),
        lambda: replicas.add(BASE[:2]),
    ):
        with pytest.raises(ValueError, match=rf"left the replicas with \[{count}, 40\] vectors"):
            call()
    replicas.reset()
    replicas.add(BASE[:40])
    expect_own_ids(replicas, np.arange(40))


def test_no_replicas_give_a_message():
    with pytest.raises(ValueError, match="has no indexes"):
        faiss.IndexReplicas(16).range_search(BASE[:2], 1)
