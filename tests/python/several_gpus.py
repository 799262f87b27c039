"""Run by test_faiss_gpus.py, in a process of its own, since the devices are counted once."""

import numpy as np

import raddle
import raddle.faiss as faiss

base, queries = np.split(np.random.default_rng(0).normal(size=(521, 16)).astype(np.float32), [500])
if not any(device.is_gpu for device in raddle.devices() if not device.problem):
    assert faiss.get_num_gpus() >= 2
numbers = [0, min(faiss.get_num_gpus() - 1, 1)]


def expect_alike(one, other):
    assert one.ntotal == other.ntotal
    for params in None, faiss.SearchParametersIVF(sel=faiss.IDSelectorRange(200, 300), nprobe=4):
        for found, expected in zip(*(it.search(queries, 260, params=params) for it in (one, other)), strict=True):
            np.testing.assert_array_equal(found, expected)
    np.testing.assert_array_equal(one.reconstruct_batch([400, 3]), other.reconstruct_batch([400, 3]))


for factory in "Flat", "IVF4,SQ4":
    for is_sharded in False, True:
        index = faiss.index_factory(16, factory)
        index.train(base)
        index.add(base[:450])
        assert not isinstance(index, faiss.GpuIndex)
        options = faiss.GpuMultipleClonerOptions()
        options.shard = is_sharded
        if numbers[1] == faiss.get_num_gpus() - 1 == 1:
            group = faiss.index_cpu_to_all_gpus(index, options)
        else:
            group = faiss.index_cpu_to_gpus_list(index, options, numbers)
        assert [group.at(n).getDevice() for n in range(group.count())] == numbers
        assert [group.at(n).ntotal for n in range(2)] == [225 if is_sharded else 450] * 2
        for it in index, group:
            it.add(base[450:])
            assert it.remove_ids(np.array([7, 230, 470])) == 3
            faiss.GpuParameterSpace().set_index_parameters(it, "nprobe=2" * ("IVF" in factory))
        assert abs(group.at(0).ntotal - group.at(1).ntotal) < 3
        expect_alike(group, index)
        expect_alike(faiss.deserialize_index(faiss.serialize_index(faiss.index_gpu_to_cpu(group))), index)
    moved = faiss.index_cpu_to_gpu(faiss.StandardGpuResources(), numbers[1], index)
    assert isinstance(moved, faiss.GpuIndex)
    expect_alike(moved, index)

mapped = faiss.index_factory(16, "IDMap2,Flat")
spread = faiss.IndexIDMap2(faiss.index_cpu_to_gpus_list(faiss.IndexFlatL2(16), options, numbers))
for it in mapped, spread:
    for row in range(0, 500, 5):
        it.add_with_ids(base[row : row + 5], np.arange(500)[::-1][row : row + 5])
    it.remove_ids(np.arange(10, 20))
assert abs(spread.index.at(0).ntotal - spread.index.at(1).ntotal) < 5
for it in spread, faiss.index_gpu_to_cpu(spread), faiss.index_cpu_to_gpus_list(mapped, options, numbers):
    expect_alike(it, mapped)

config = faiss.GpuIndexIVFFlatConfig()
config.device = numbers[1]
assert {"StandardGpuResources", "IndexFlatL2"} <= set(faiss.__all__)
direct = faiss.GpuIndexIVFFlat(faiss.StandardGpuResources(), 16, 4, faiss.METRIC_L2, config)
direct.train(base)
direct.add(base)
direct.nprobe = 4
assert direct.getDevice() == numbers[1]
np.testing.assert_array_equal(direct.search(queries, 5)[1], faiss.knn_gpu(None, queries, base, 5)[1])
print("done")
