"""Indexes that go round another, and become part of the same pipeline: refiners and transforms."""

from typing import Any

from .._arrays import Operand, Tensor
from .._errors import InvalidError
from ._base import Index, Lacking, OneIndex
from ._core import ShapeError, lacks
from ._tools import Vector

__all__ = [
    "IndexPreTransform",
    "IndexRefine",
    "IndexRefineFlat",
    "NormalizationTransform",
    "OPQMatrix",
    "PCAMatrix",
    "RandomRotationMatrix",
    "RemapDimensionsTransform",
    "VectorTransform",
]


def without_id_map(factory: str) -> str:
    return ",".join(part for part in factory.split(",") if not part.startswith("IDMap"))


class Wrapper(OneIndex):
    _inner: OneIndex

    def _wrap(self, inner: OneIndex, role: str, d: int) -> None:
        inner._core.wrappers.append(role)
        self._start(inner._core, d)
        self._inner = inner

    @staticmethod
    def _check(inner: OneIndex, is_empty: bool = True) -> None:
        if not isinstance(inner, OneIndex):
            raise lacks(f"wrapping an {type(inner).__name__}: wrap what is inside it first")
        inner._native()
        if is_empty and inner.ntotal:
            raise InvalidError("the index must be empty before it is wrapped")


class IndexRefine(Wrapper, Index):
    """`refine_index` only says how the second copy is kept, and stays empty."""

    def __init__(self, base_index: OneIndex, refine_index: OneIndex) -> None:
        if refine_index.d != base_index.d or refine_index.ntotal:
            raise ShapeError("the refining index must be empty, and have the dimension of the base")
        self._refine(base_index, f"Refine({refine_index._native().factory})", None)

    def _refine(self, base: OneIndex, refiner: str, vectors: Tensor) -> None:
        self._check(base, vectors is None)
        core, native = base._core, base._core.native
        if vectors is not None:
            vectors = Operand(vectors).array.reshape(-1, base.d)[: base.ntotal]
            if len(vectors) < base.ntotal:
                raise ShapeError(f"there are {len(vectors)} vectors, and the base holds {base.ntotal}")
        training = core.training() if vectors is None else vectors
        if training is None and core.has_learnt():
            raise lacks("refining an index whose training vectors are gone or changed: wrap it, and then train")
        core.remake(native.dim, f"{without_id_map(native.factory)},{refiner}", native.metric, training)
        if vectors is not None:
            core.native.add(vectors)
            core.kept = None
        self._wrap(base, "IndexRefine", base.d)
        self.base_index = base

    @property
    def k_factor(self) -> float:
        return self._core.native.settings["refine_factor"]

    @k_factor.setter
    def k_factor(self, value: float) -> None:
        self._core.native.configure(refine_factor=value)


class IndexRefineFlat(IndexRefine):
    """With `xb`, the base is trained on it and filled again."""

    def __init__(self, base_index: OneIndex, xb: Tensor = None) -> None:
        self._refine(base_index, "RFlat", xb)


class VectorTransform(Lacking):
    """Only describes one, for an IndexPreTransform to learn and apply."""

    verbose = False

    def __init__(self, d_in: int, d_out: int, factory: str) -> None:
        self.d_in, self.d_out, self._factory = d_in, d_out, factory


class NormalizationTransform(VectorTransform):
    def __init__(self, d: int, norm: float = 2.0) -> None:
        if norm != 2:
            raise lacks(f"normalising in the norm {norm}")
        super().__init__(d, d, "L2norm")


class PCAMatrix(VectorTransform):
    def __init__(self, d_in: int, d_out: int, eigen_power: float = 0, random_rotation: bool = False) -> None:
        if eigen_power not in (0, -0.5):
            raise lacks(f"an eigen_power of {eigen_power}: it has 0 and -0.5")
        super().__init__(d_in, d_out, f"PCA{'W' * bool(eigen_power)}{'R' * bool(random_rotation)}{d_out}")
        self.eigen_power, self.random_rotation = eigen_power, random_rotation


class OPQMatrix(VectorTransform):
    def __init__(self, d: int, M: int, d2: int = -1) -> None:
        super().__init__(d, d if d2 == -1 else d2, f"OPQ{M}" if d2 == -1 else f"OPQ{M}_{d2}")
        self.M = M


class RandomRotationMatrix(VectorTransform):
    def __init__(self, d_in: int, d_out: int) -> None:
        super().__init__(d_in, d_out, f"RR{d_out}")

    def init(self, _seed: int, /) -> None:
        """The index draws the rotation."""


class RemapDimensionsTransform(VectorTransform):
    def __init__(self, d_in: int, d_out: int, uniform: bool = True) -> None:
        super().__init__(d_in, d_out, f"Pad{d_out}")
        self.uniform = uniform


class IndexPreTransform(Wrapper, Index):
    def __init__(self, first: Any, index: OneIndex | None = None, /) -> None:
        """Takes a transform and an index, or an index alone."""
        inner = first if index is None else index
        self._check(inner)
        self._transforms: list[VectorTransform] = []
        self.index, self._holds_ids = inner, inner._holds_ids
        self._start(inner._core, inner.d)
        if index is not None:
            self.prepend_transform(first)
        self._wrap(inner, "IndexPreTransform", self.d)

    @property
    def chain(self) -> Vector:
        return Vector(self._transforms)

    def prepend_transform(self, transform: VectorTransform) -> None:
        native = self._native()
        if transform.d_out != self.d:
            raise ShapeError(f"the transform gives {transform.d_out} dimensions, and the index takes {self.d}")
        if self.ntotal or self._core.has_learnt():
            raise lacks("a transform before an index that is trained or filled: wrap it first")
        self._core.remake(transform.d_in, f"{transform._factory},{without_id_map(native.factory)}", native.metric)
        self._transforms.insert(0, transform)
        vars(self)["d"] = transform.d_in
