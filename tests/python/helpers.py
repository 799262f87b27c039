import os
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

import raddle

ROOT = Path(__file__).parents[2]
SAMPLES = ROOT.parent / "shared" / "data"


def vectors(rows, dim=16, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, dim)).astype(np.float32)


def nearest(base, queries, k):
    distances = ((np.asarray(queries, float)[:, None] - np.asarray(base, float)) ** 2).sum(2)
    ids = np.argsort(distances, kind="stable")[:, :k]
    return np.take_along_axis(distances, ids, 1), ids


def same(found, expected):
    for one, other in zip(found, expected, strict=True):
        np.testing.assert_array_equal(one, other)


def device_or_skip(*back_ends):
    usable = [it.name for it in raddle.devices() if not it.problem and it.name.startswith(back_ends)]
    return usable[0] if usable else pytest.skip(f"there is no {' or '.join(back_ends)} device")


def in_new_process(program, **environment):
    command = [sys.executable, "-c", textwrap.dedent(program)]
    done = subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, timeout=600, check=False
    )
    if done.returncode == 77:
        pytest.skip(done.stdout)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
