"""The main job, from Python and from the command, where only the installed package can be found."""

import importlib.metadata
import subprocess
import sys
from pathlib import Path

import numpy as np

import raddle
import raddle.faiss as faiss

assert Path(raddle.__file__).is_relative_to(sys.prefix)
assert raddle.__version__ == importlib.metadata.version("raddle")
assert {it.name for it in importlib.metadata.distributions()} - {"pip", "setuptools"} == {"numpy", "raddle"}

base = np.random.default_rng(0).normal(size=(2000, 24)).astype(np.float32)
queries = base[:20] + 0.01
expected = np.argsort(((queries[:, None] - base) ** 2).sum(2))[:, :5]
assert np.array_equal(raddle.knn(base, queries, 5).ids, expected)
assert np.array_equal(faiss.knn(queries, base, 5)[1], expected)

raddle.Index.build(base, "Flat").save("base.raddle")
np.save("queries.npy", queries)
subprocess.run(["raddle", "search", "base.raddle", "queries.npy", "-k", "5", "-o", "ids.npy"], check=True)
assert np.array_equal(np.load("ids.npy"), expected)
print("The package and the command find the right neighbours.")
