"""What bench/blas.py times: routines, their operands, and how much work they are."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from common import Vectors

# By a routine's first letter. NumPy has no bfloat16, so its bits are held as integers.
DTYPES = {"s": "float32", "d": "float64", "c": "complex64", "z": "complex128", "h": "float16", "b": "uint16"}


@dataclass(frozen=True)
class Work:
    """Alpha is 1. GEMV and GEMM have a beta of 0."""

    letter: str
    routine: str
    is_transposed: bool = False
    is_split: bool = False
    is_usual: bool = True

    @property
    def needs_matrix_units(self) -> bool:
        return self.is_split or self.letter in "hb"

    def usual_size(self, on_gpu: bool) -> int:
        if self.routine == "gemm":
            return 4096 if on_gpu else 2048
        return 16384 if on_gpu else 4096

    def counts(self, size: int) -> list[int]:
        """The elements of each operand; the result is last."""
        area = size * size
        return {
            "axpy": [area, area],
            "dot": [area, area, 1],
            "gemv": [area, size, size],
            "ger": [size, size, area],
            "gemm": [area, area, area],
        }[self.routine]

    def amount(self, size: int) -> tuple[int, str]:
        if self.routine == "gemm":
            return (8 if self.letter in "cz" else 2) * size**3, "GFLOP/s"
        passes = {"axpy": 3, "dot": 2, "gemv": 1, "ger": 2}[self.routine]
        return passes * size * size * np.dtype(DTYPES[self.letter]).itemsize, "GB/s"


WORKS = {
    "sger": Work("s", "ger"),
    "dger": Work("d", "ger"),
    "sgemv": Work("s", "gemv"),
    "sgemv_t": Work("s", "gemv", is_transposed=True),
    "dgemv": Work("d", "gemv", is_usual=False),
    "dgemv_t": Work("d", "gemv", is_transposed=True, is_usual=False),
    "saxpy": Work("s", "axpy"),
    "daxpy": Work("d", "axpy", is_usual=False),
    "sdot": Work("s", "dot"),
    "ddot": Work("d", "dot", is_usual=False),
    "sgemm": Work("s", "gemm"),
    "sgemm_t": Work("s", "gemm", is_transposed=True, is_usual=False),
    "sgemm_split": Work("s", "gemm", is_split=True),
    "dgemm": Work("d", "gemm"),
    "cgemm": Work("c", "gemm", is_usual=False),
    "zgemm": Work("z", "gemm", is_usual=False),
    "hgemm": Work("h", "gemm"),
    "bgemm": Work("b", "gemm", is_usual=False),
}


@cache
def random_values(letter: str) -> Vectors:
    """Larger operands repeat them."""
    values: Vectors = np.random.default_rng(1).standard_normal(2**22 + 2, np.float32)
    if letter == "b":
        values = values.view(np.uint32) >> 16
    elif letter in "cz":
        values = values.view(np.complex64)
    return values.astype(DTYPES[letter])


def decoded(values: Vectors) -> Vectors:
    if values.dtype == np.uint16:
        values = (values.astype(np.uint32) << 16).view(np.float32)
    return values.astype(np.complex128)
