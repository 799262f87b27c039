"""Moving indexes between the CPU and the GPUs."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._arrays import Operand, Tensor
from .._device import Device, device_of
from .._errors import UnavailableError
from . import _kinds as kinds
from ._base import OneIndex, own
from ._core import METRIC_INNER_PRODUCT, METRIC_L2, cpu, gpu_names, into
from ._factory import copy_of
from ._groups import Group, IndexReplicas, IndexShards
from ._id_map import IdMap, with_id_map
from ._selectors import IDSelectorBatch, IDSelectorNot
from ._tools import knn_on
from ._turns import reads

__all__ = [
    "INDICES_32_BIT",
    "INDICES_64_BIT",
    "INDICES_CPU",
    "INDICES_IVF",
    "get_num_gpus",
    "index_binary_cpu_to_gpu",
    "index_binary_gpu_to_cpu",
    "index_cpu_to_all_gpus",
    "index_cpu_to_gpu_multiple_py",
    "index_cpu_to_gpus_list",
    "index_gpu_to_cpu",
    "knn_gpu",
]

# Programs test for these to learn whether there is a GPU.
WITH_A_GPU = [
    "GpuClonerOptions",
    "GpuIndex",
    "GpuIndexBinaryFlat",
    "GpuIndexBinaryFlatConfig",
    "GpuIndexConfig",
    "GpuIndexFlat",
    "GpuIndexFlatConfig",
    "GpuIndexFlatIP",
    "GpuIndexFlatL2",
    "GpuIndexIVF",
    "GpuIndexIVFFlat",
    "GpuIndexIVFFlatConfig",
    "GpuIndexIVFPQ",
    "GpuIndexIVFPQConfig",
    "GpuIndexIVFScalarQuantizer",
    "GpuIndexIVFScalarQuantizerConfig",
    "GpuMultipleClonerOptions",
    "StandardGpuResources",
    "index_cpu_to_gpu",
]

INDICES_CPU, INDICES_IVF, INDICES_32_BIT, INDICES_64_BIT = range(4)


def get_num_gpus() -> int:
    return len(gpu_names())


def gpu(number: int) -> Device:
    if not 0 <= number < get_num_gpus():
        raise UnavailableError(f"there is no GPU {number}: {get_num_gpus()} can be used, and `raddle devices` says why")
    return device_of(gpu_names()[number])


class StandardGpuResources:
    """Raddle manages its own memory and streams, so these settings are accepted and have no effect."""

    def _ignore(self, *_arguments: Any) -> None:
        pass

    noTempMemory = setTempMemory = setPinnedMemory = setLogMemoryAllocations = _ignore
    setDefaultStream = setDefaultNullStreamAllDevices = syncDefaultStreamCurrentDevice = _ignore


class GpuClonerOptions:
    """Only `shard` has an effect: an index is the same on every device."""

    useFloat16 = useFloat16CoarseQuantizer = usePrecomputed = storeTransposed = verbose = use_cuvs = False
    allowCpuCoarseQuantizer = False
    indicesOptions, reserveVecs = INDICES_64_BIT, 0


class GpuMultipleClonerOptions(GpuClonerOptions):
    shard = common_ivf_quantizer = False
    shard_type = 1


class GpuIndexConfig:
    """Only `device` has an effect."""

    device = 0
    useFloat16 = useFloat16LookupTables = usePrecomputedTables = use_cuvs = False
    indicesOptions = INDICES_64_BIT

    def __init__(self) -> None:
        self.flatConfig = self


GpuIndexFlatConfig = GpuIndexIVFFlatConfig = GpuIndexIVFPQConfig = GpuIndexIVFScalarQuantizerConfig = GpuIndexConfig
GpuIndexBinaryFlatConfig = GpuIndexConfig


@reads
def _whole(index: Any, device: Device) -> Any:
    """A copy of all that it holds, as one index."""
    if isinstance(index, IdMap):
        return with_id_map(_whole(index.index, device), index._version, index._ids())
    if not isinstance(index, Group):
        return copy_of(index, device)
    whole = _whole(index.at(0), device)
    if isinstance(index, IndexShards):
        for number, first in list(enumerate(index._first_ids()[:-1]))[1:]:
            whole.merge_from(_whole(index.at(number), cpu()), first * whole._holds_ids)
        if whole._holds_ids and not index._holds_ids:
            whole._holds_ids = False
            whole._renumber()
    return whole


def index_cpu_to_gpu(provider: Any, device: int, index: Any, options: GpuClonerOptions | None = None) -> Any:  # noqa: ARG001
    return _whole(own(index), gpu(device))


def index_gpu_to_cpu(gpu_index: Any) -> Any:
    return _whole(own(gpu_index), cpu())


@reads
def _shards(index: Any, targets: list[Device]) -> Any:
    if isinstance(index, IdMap):
        return with_id_map(_shards(index.index, targets), index._version, index._ids())
    shards = IndexShards(index.d, successive_ids=False)
    for ids, device in zip(np.array_split(np.unique(index._ids()), len(targets)), targets, strict=True):
        part = _whole(index, cpu())
        part._holds_ids = True
        part.remove_ids(IDSelectorNot(IDSelectorBatch(ids)))
        shards.addIndex(copy_of(part, device))
    shards._holds_ids = index._holds_ids
    return shards


def index_cpu_to_gpus_list(
    index: Any, co: GpuMultipleClonerOptions | None = None, gpus: Sequence[int] | None = None, ngpu: int = -1
) -> Any:
    """Replicas, or with `co.shard` shards. For one GPU it is a plain copy."""
    own(index)
    numbers = range(get_num_gpus() if ngpu == -1 else ngpu) if gpus is None else gpus
    targets = [gpu(number) for number in numbers or [0]]
    if len(targets) == 1:
        return _whole(index, targets[0])
    if getattr(co, "shard", False):
        return _shards(index, targets)
    replicas = IndexReplicas(index.d)
    for device in targets:
        replicas.addIndex(_whole(index, device))
    return replicas


def index_cpu_to_all_gpus(index: Any, co: GpuMultipleClonerOptions | None = None, ngpu: int = -1) -> Any:
    return index_cpu_to_gpus_list(index, co, None, ngpu)


def index_cpu_to_gpu_multiple_py(
    resources: Sequence[Any], index: Any, co: GpuMultipleClonerOptions | None = None, gpus: Sequence[int] | None = None
) -> Any:
    return index_cpu_to_gpus_list(index, co, gpus, len(resources))


def knn_gpu(
    _resources: Any,
    /,
    xq: Tensor,
    xb: Tensor,
    k: int,
    D: Tensor = None,
    I: Tensor = None,  # noqa: E741
    metric: int = METRIC_L2,
    device: int = -1,
) -> tuple[Tensor, Tensor]:
    if device < 0:
        places = (Operand(it).place for it in (xb, xq))
        device = next((gpu_names().index(place) for place in places if place in gpu_names()), 0)
    distances, ids = knn_on(gpu(device), xq, xb, k, metric)
    return into(D, distances), into(I, ids)


class _OnGpu(type):
    """A GPU class of Faiss's. Its instances are those of the CPU class that are on a GPU."""

    kind: type

    def __instancecheck__(cls, index: Any) -> bool:
        while isinstance(index, IdMap) and cls.kind is OneIndex:
            index = index.index
        return isinstance(index, cls.kind) and isinstance(index, OneIndex) and index.getDevice() >= 0

    def __call__(cls, resources: Any, *arguments: Any) -> Any:
        config = GpuIndexConfig()
        if arguments and isinstance(arguments[-1], GpuIndexConfig):
            config, arguments = arguments[-1], arguments[:-1]
        if len(arguments) == 1 and isinstance(arguments[0], OneIndex):
            return index_cpu_to_gpu(resources, config.device, arguments[0])
        if issubclass(cls.kind, kinds.IndexIVF) and not isinstance(arguments[0], OneIndex):
            arguments = kinds.IndexFlat(arguments[0], cls.metric_in(arguments)), *arguments
        index = cls.kind(*arguments)
        index._core.native = index._core.native.copy(gpu(config.device))
        return index

    def metric_in(cls, arguments: tuple[Any, ...]) -> int:
        at = {kinds.IndexIVFFlat: 2, kinds.IndexIVFScalarQuantizer: 3, kinds.IndexIVFPQ: 4}[cls.kind]
        return METRIC_INNER_PRODUCT if arguments[at : at + 1] == (METRIC_INNER_PRODUCT,) else METRIC_L2


def _on_gpu(kind: type, name: str = "") -> Any:
    return _OnGpu(name or f"Gpu{kind.__name__}", (), {"kind": kind})


GpuIndex = _on_gpu(OneIndex, "GpuIndex")
GpuIndexFlat, GpuIndexFlatL2, GpuIndexFlatIP = map(_on_gpu, (kinds.IndexFlat, kinds.IndexFlatL2, kinds.IndexFlatIP))
GpuIndexIVF, GpuIndexIVFFlat, GpuIndexIVFPQ = map(_on_gpu, (kinds.IndexIVF, kinds.IndexIVFFlat, kinds.IndexIVFPQ))
GpuIndexIVFScalarQuantizer, GpuIndexBinaryFlat = map(_on_gpu, (kinds.IndexIVFScalarQuantizer, kinds.IndexBinaryFlat))
index_binary_cpu_to_gpu, index_binary_gpu_to_cpu = index_cpu_to_gpu, index_gpu_to_cpu
