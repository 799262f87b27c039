#!/usr/bin/env python3
"""What the Python package costs: its import, and a call beside the same from C. On a GPU, PyTorch's tensors in and out.

The C call is timed in a loop that is compiled on the spot.
"""

import argparse
import ctypes
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from common import installed

import raddle
from raddle._arrays import host_view
from raddle._native import lib
from raddle.graph import Graph

CALLS = 2000
LOOP = f"""
void loop(int (*search)(void *, void *, long, void *, void *, void *), void *index, void *x, void *ids, void *far) {{
    for (int i = 0; i < {CALLS}; i++) search(index, x, 10, ids, far, 0);
}}"""


def median_seconds(call: Callable[[], object], repeats: int = 15) -> float:
    times = []
    for _ in range(1 + repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def time_imports() -> None:
    for line in "import raddle", "from raddle import knn", "import raddle.faiss":
        program = f"import numpy, time; t = time.perf_counter(); {line}; print(time.perf_counter() - t)"
        times = [float(subprocess.check_output([sys.executable, "-c", program])) for _ in range(9)]
        print(f"{line}, after NumPy\t{1e3 * statistics.median(times):.1f} ms")


def time_a_call(device: str) -> None:
    base = np.random.default_rng(0).random((100, 32), np.float32)
    index, query = raddle.Index.build(base, "Flat", device=device), base[:1]
    views = [ctypes.byref(host_view(it)) for it in (query, np.empty((1, 10), np.int64), np.empty((1, 10), np.float32))]
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "loop.so")
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", "-xc", "-", "-o", library], input=LOOP.encode(), check=True)
        loop = ctypes.CDLL(str(library)).loop

    def from_python() -> None:
        for _ in range(CALLS):
            index.search(query, 10)

    in_c = 1e6 * median_seconds(lambda: loop(lib.raddle_index_search, index._handle, *views)) / CALLS
    in_python = 1e6 * median_seconds(from_python) / CALLS
    print(f"a small search on {index.device.name}\tC {in_c:.1f} µs, Python {in_python:.1f} µs")


def time_tensors(torch: Any, dim: int) -> None:
    base, queries = torch.randn(1_000_000, dim, device="cuda"), torch.randn(10_000, dim, device="cuda")
    index, bias = raddle.Index.build(base, "Flat"), (base * base).sum(1) * -0.5

    def theirs(some: Any) -> Any:
        found = [torch.addmm(bias, block, base.T).topk(10).indices for block in some.split(1024)]
        torch.cuda.synchronize()
        return found

    for some in queries[:1], queries[:256], queries:
        calls = partial(index.search, some, 10), partial(raddle.knn, base, some, 10), partial(theirs, some)
        kept, afresh, peer = (1e3 * median_seconds(call, 5) for call in calls)
        agreement = (torch.cat(theirs(some)) == index.search(some, 10).ids).float().mean()
        figures = f"Index {kept:.3g} ms, knn {afresh:.3g} ms, addmm and topk {peer:.3g} ms, {agreement:.4f} alike"
        print(f"1,000,000 x {dim}, {len(some)} queries\t{figures}")


def time_edges(torch: Any, edges: int, *, directed: bool, weighted: bool) -> None:
    """The ends are skewed towards low vertices. A first search shows what making the graph has left undone."""
    vertices = edges // 16
    on_gpu = [(torch.rand(edges, device="cuda") ** 3 * (vertices - 1)).long() for _ in range(2)]
    on_gpu += [torch.rand(edges, device="cuda")] if weighted else []

    def make(columns: list[Any]) -> Graph:
        weights = columns[2] if weighted else None
        return Graph.from_edges(*columns[:2], weights=weights, vertices=vertices, directed=directed, device="cuda")

    def figures(columns: list[Any]) -> str:
        alone, searched = median_seconds(lambda: make(columns), 3), median_seconds(lambda: make(columns).bfs(0), 3)
        return f"{1e3 * alone:.1f} ms, with a first BFS {1e3 * searched:.1f} ms"

    kind = f"{'weighted ' * weighted}{'arcs' if directed else 'edges'}"
    print(
        f"from_edges, {edges:,} {kind}\ttensors {figures(on_gpu)}; NumPy {figures([it.cpu().numpy() for it in on_gpu])}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    device = parser.parse_args().device
    time_imports()
    time_a_call(device)
    if device.startswith("cuda") and (torch := installed("torch")):
        for dim in 128, 768:
            time_tensors(torch, dim)
        for edges in 1_000_000, 32_000_000:
            time_edges(torch, edges, directed=True, weighted=False)
            time_edges(torch, edges, directed=False, weighted=True)


if __name__ == "__main__":
    main()
