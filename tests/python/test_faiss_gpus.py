"""Indexes on GPUs, replicas and shards. PoCL is asked for two devices; a lone device stands for two."""

import pytest
from helpers import ROOT, device_or_skip, in_new_process


@pytest.mark.parametrize("back_end", ["opencl", "cuda"])
def test_moving_replicating_and_sharding(back_end):
    device_or_skip(back_end)
    program = (ROOT / "tests" / "python" / "several_gpus.py").read_text()
    assert "done" in in_new_process(program, RADDLE_DEVICE=back_end, POCL_DEVICES="pthread pthread")
