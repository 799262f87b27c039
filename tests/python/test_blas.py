import numpy as np
import pytest
from helpers import device_or_skip

from raddle import Device, _bands, blas

TYPES = ["float32", "float64", "complex64", "complex128", "float16"]


def values(kind, *shape):
    """Small whole numbers, so that every sum is exact."""
    real, imaginary = np.random.default_rng(shape).integers(-3, 4, (2, *shape))
    return (real + 1j * imaginary if "complex" in kind else real).astype(kind)


LAYOUTS = {
    "rows": lambda x: x,
    "columns": np.asfortranarray,
    "slice": lambda x: np.concatenate([x, x], -1)[..., : x.shape[-1]],
    "strided": lambda x: np.repeat(x, 2, -1)[..., ::2],
    "reversed": lambda x: np.flip(np.flip(x).copy()),
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize("kind", TYPES)
def test_products(kind, layout):
    a, b, c, x, y = (layout(values(kind, *shape)) for shape in [(5, 7), (7, 3), (5, 3), (7,), (5,)])
    pairs = [
        (blas.gemm(a, b), a @ b),
        (blas.gemm(a, b, c.copy(order="K"), alpha=2, beta=-1), 2 * a @ b - c),
        (blas.gemm(stack := layout(values(kind, 4, 5, 7)), b), stack @ b),
        (blas.gemv(a, x), a @ x),
        (blas.gemv(a.T, y, x.copy(), beta=1), a.T @ y + x),
        (blas.ger(y, x), np.outer(y, x)),
        (blas.ger(y, x, a.copy(), alpha=2), a + 2 * np.outer(y, x)),
        (blas.dot(x, x), x @ x),
        (blas.dot(x, x, conjugate=True), np.vdot(x, x)),
        (blas.axpy(2, x, x.copy()), 3 * x),
        (blas.scal(-2, a.copy()), -2 * a),
    ]
    for found, expected in pairs:
        np.testing.assert_array_equal(found, expected)
        assert found.dtype == kind


@pytest.mark.parametrize("kind", TYPES[:4])
@pytest.mark.parametrize("lower", [False, True])
def test_triangles(kind, lower):
    a, b, keep = values(kind, 6, 6) + 8 * np.eye(6, dtype=kind), values(kind, 6, 2), np.tril if lower else np.triu
    np.testing.assert_allclose(keep(a) @ blas.trsm(a, b, alpha=2, lower=lower), 2 * b, atol=1e-4)
    np.testing.assert_allclose(keep(a) @ blas.trsm(a, b[:, 0], lower=lower), b[:, 0], atol=1e-4)
    np.testing.assert_array_equal(blas.symm(a, b, lower=lower), (keep(a) + keep(a).T - np.diag(np.diag(a))) @ b)
    np.testing.assert_array_equal(blas.syrk(b, a.copy(), lower=lower), a - keep(a) + keep(b @ b.T))


def test_reductions():
    assert blas.nrm2(np.float32([3e30, 4e30])) == pytest.approx(5e30)
    assert (blas.asum([1, -2 + 1j]), blas.iamax([1, -5, 5]), blas.iamax([])) == (4, 1, -1)


def test_types_are_promoted_and_shapes_may_be_empty():
    assert blas.gemm([[1, 2]], np.float32([[3], [4]])).dtype == np.float64
    np.testing.assert_array_equal(blas.gemm(np.ones((2, 0)), np.ones((0, 3))), np.zeros((2, 3)))
    assert blas.gemm(np.ones((0, 2, 2)), np.ones((2, 3))).shape == (0, 2, 3)


def test_a_result_may_be_an_input():
    a = values("float32", 40, 40)
    expected = a @ a.T
    assert blas.gemm(a, a.T, a) is a
    np.testing.assert_array_equal(a, expected)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda a: blas.gemm(a, np.ones((3, 3))), "3"),
        (lambda a: blas.gemm(a, a, np.ones((3, 3))), "must have"),
        (lambda a: blas.gemm(a, a, a.tolist()), "writable array"),
        (lambda a: blas.gemm(a, a, np.broadcast_to(a, (2, 2))), "writable array"),
        (lambda a: blas.gemm(a, a * 1j, a), "of complex128"),
        (lambda a: blas.gemm(a, a, np.float32(a)), "of float64"),
        (lambda a: blas.gemm(a, a, beta=1), "beta needs"),
        (lambda a: blas.scal(2, a.astype(int)), "writable array of float64"),
        (lambda a: blas.dot(a, a), "1 dimensions"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call(np.ones((2, 2)))


@pytest.mark.parametrize("layout", ["rows", "columns", "slice"])
@pytest.mark.parametrize("most_work", [1, 200, 800])
@pytest.mark.parametrize("back_end", ["cpu", "opencl", "cuda"])
def test_a_long_call_gives_the_same_in_bands(monkeypatch, layout, most_work, back_end):
    shapes = [(11, 5), (5, 7), (11, 7), (11, 11), (5, 7, 5)]
    a, b, c, square, stack = (LAYOUTS[layout](values("float32", *it)) for it in shapes)

    def results(device):
        yield blas.gemm(a, b, c.copy(), alpha=2, beta=-1, device=device)
        yield blas.gemm(b.T, a.T, device=device)
        yield blas.gemm(stack, b, device=device)
        yield blas.gemm(a[:, :0], b[:0], c.copy(), beta=3, device=device)
        for lower in False, True:
            yield blas.symm(square, c, lower=lower, device=device)
            yield blas.syrk(a, square.copy(), beta=2, lower=lower, device=device)
            yield blas.trsm(square, c, lower=lower, unit_diagonal=True, device=device)

    device, expected = device_or_skip(back_end), list(results("cpu"))
    monkeypatch.setattr(_bands, "most_work", lambda *_: most_work)
    monkeypatch.setattr(_bands, "NARROWEST", 3)
    for found, whole in zip(results(device), expected, strict=True):
        np.testing.assert_array_equal(found, whole)
    for misfit in blas.gemm, blas.trsm:
        with pytest.raises(ValueError, match="does not fit"):
            misfit(square, b, device=device)


def test_bands_of_a_factor_that_does_not_fit_the_device_are_sent_in_turn(monkeypatch):
    device_or_skip("opencl")
    monkeypatch.setattr(_bands, "most_work", lambda *_: 10**6)
    a, b = np.ones((20000, 64), np.float32), np.ones((64, 8), np.float32)
    assert (blas.gemm(a, b, device=Device("opencl", memory_bytes=a.nbytes - 1)) == 64).all()


def test_dot_names_lengths_that_differ():
    with pytest.raises(ValueError, match="x has 2 elements, and y has 3"):
        blas.dot([1, 2], [1, 2, 3])
