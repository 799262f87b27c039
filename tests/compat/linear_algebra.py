"""Checks NumPy's products and factorisations by sums that use no BLAS. numpy.sh runs it."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

SIDE = 131  # past LAPACK's block sizes, and ragged
random = np.random.default_rng(1)


def product(*factors: NDArray) -> NDArray:
    result = factors[0].astype(complex)
    for factor in factors[1:]:
        result = np.einsum("...j,jk->...k", result, factor)
    return result


def close(name: str, found: NDArray, wanted: NDArray) -> None:
    error = np.abs(found - wanted).max() / np.abs(wanted).max()
    assert error < 10 * SIDE * np.finfo(dtype).eps, f"{name} in {dtype.__name__} is off by {error}"


def matrix(rows: int, columns: int) -> NDArray:
    values = random.standard_normal((rows, columns, 2)).view(complex)[..., 0]
    return (values if np.issubdtype(dtype, np.complexfloating) else values.real).astype(dtype)


for dtype in np.float32, np.float64, np.complex64, np.complex128:
    a, b = matrix(SIDE, SIDE), matrix(SIDE, 37)
    close("gemm", a.T @ b, product(a.T, b))
    close("syrk", b @ b.T, product(b, b.T))
    close("gemv", a[:, 3] @ b, product(a[:, 3], b))
    close("dotc", np.vdot(a[0], a[0] + a[1]), (a[0].conj() * (a[0] + a[1])).sum())
    positive = product(a, a.conj().T) + np.eye(SIDE) * SIDE
    positive = (positive if np.iscomplexobj(a) else positive.real).astype(dtype)
    close("solve", product(positive, np.linalg.solve(positive, b)), b)
    lower = np.linalg.cholesky(positive)
    close("cholesky", product(lower, lower.conj().T), positive)
    close("qr", product(*np.linalg.qr(a)), a)
    values, vectors = np.linalg.eigh(positive)
    close("eigh", product(positive, vectors), vectors * values)
    values, vectors = np.linalg.eig(a)
    close("eig", product(a, vectors), vectors * values)
    left, values, right = np.linalg.svd(b, full_matrices=False)
    close("svd", product(left * values, right), b)

loaded = {
    line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines() if "blas" in line.split("/")[-1]
}
assert loaded == {str(Path(os.environ["COMPAT"], "libblas.so.3").resolve())}, loaded
