"""Kernels of the user's own, and the tuner."""

import numpy as np
import pytest
from helpers import ROOT, device_or_skip, vectors

import raddle

ROW_NORMS = ROOT / "examples" / "row_norms.cl"
SCALE = """
typedef struct { float times, plus; } line;
RD_KERNEL(64) void scale(i32 count, line by, RD_GLOBAL const float *x, RD_GLOBAL float *y) {
    RD_FOR_GRID (i, count) y[i] = by.times * (x ? x[i] : 1) + by.plus;
}"""


@pytest.fixture(params=["opencl", "cuda"])
def device(request):
    return device_or_skip(request.param)


def test_a_kernel_from_a_file(device):
    kernel, x, norms = raddle.Kernel("row_norms", path=ROW_NORMS, device=device), vectors(50), np.zeros(50, np.float32)
    kernel(50 * kernel.parameter("TEAM") // kernel.parameter("GROUP") + 1, *x.shape, np.asfortranarray(x), norms)
    np.testing.assert_allclose(norms, (x * x).sum(1), rtol=1e-5)


def test_arguments_are_converted_or_refused(device):
    kernel, y, line = raddle.Kernel("scale", SCALE, device=device), np.zeros(3, np.float32), np.float32([2, 1])
    kernel(1, 3, line, [1, 2, 3], y)
    assert y.tolist() == [3, 5, 7]
    kernel(1, 2, line.tobytes(), None, y)
    assert y.tolist() == [3, 3, 7]
    for arguments, message in [
        ((2**31, line, y, y), "cannot hold"),
        ((3, 2.0, y, y), "kernel's own"),
        ((3, line, np.ones(3), y), "array of float32, not of float64"),
        ((2, line, y, y[::2]), "contiguous, writable"),
        ((3, line, y, np.frombuffer(bytes(12), np.float32)), "contiguous, writable"),
    ]:
        with pytest.raises(ValueError, match=message):
            kernel(1, *arguments)
    with pytest.raises(TypeError, match="count, by, x, y"):
        kernel(1, 3)
    with pytest.raises(raddle.Error, match="unheard_of"):
        raddle.Kernel("scale", SCALE.replace("by.plus", "unheard_of"), device=device)


def test_tuning_applies_at_once(tmp_path, monkeypatch):
    monkeypatch.setenv("RADDLE_TUNING", str(tmp_path / "tuning.txt"))
    device = raddle.Device("cpu")
    (found,) = raddle.tune("ger:f32:small", budget=1, device=device)[:1]
    assert found.seconds > 0
    assert found.values in [it.values for it in raddle.tuning("ger:f32:small", device=device)]
    assert found.kernel in (tmp_path / "tuning.txt").read_text()
    with pytest.raises(ValueError, match="nothing_such"):
        raddle.tune("nothing_such", device=device)
