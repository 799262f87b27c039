#!/usr/bin/env python3
"""Times each family's command at a usual size and at ten times that, with the peak of its memory."""

import argparse
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

SCALES = (1, 10)


def write_vectors(path: Path, rows: int) -> None:
    """Overlapping clusters on a 24-dimensional surface, in 128 dimensions."""
    shape, draws = np.random.default_rng(0), np.random.default_rng(rows)
    centres, axes = shape.normal(size=(2000, 24)), shape.normal(size=(24, 128)).astype(np.float32)
    points = centres[draws.integers(len(centres), size=rows)] + 0.7 * draws.normal(size=(rows, 24))
    np.save(path, points.astype(np.float32) @ axes)


def write_graph(path: Path, vertices: int) -> None:
    """Eight random edges a vertex."""
    np.savetxt(path, np.random.default_rng(0).integers(vertices, size=(8 * vertices, 2)), fmt="%d")


def commands(folder: Path, scale: int) -> Iterator[tuple[str, str]]:
    write_vectors(folder / "base.npy", 200_000 * scale)
    write_vectors(folder / "queries.npy", 5000)
    write_graph(folder / "graph.el", 200_000 * scale)
    yield "exact search", "search base.npy queries.npy -o ids.npy"
    yield "building IVF1024,PQ32", "build base.npy --index IVF1024,PQ32 -o base.raddle"
    yield "building HNSW16", "build base.npy --index HNSW16 -o base.raddle"
    yield "k-means", "kmeans base.npy -k 256 --rounds 10 -o ids.npy"
    yield "reading an edge list", "convert graph.el graph.raddle --undirected"
    for algorithm in ("color", "components", "bfs", "pagerank"):
        yield algorithm, f"graph {algorithm} graph.raddle --json"
    yield "tracking", f"track --simulate {500 * scale} -o /dev/null"


def measure(program: Path, folder: Path, arguments: str) -> tuple[float, float]:
    """Seconds and megabytes, from GNU time: a child of this process would start with its memory."""
    timed = ["/usr/bin/time", "--format=%e %M", str(program), *arguments.split()]
    runs = [subprocess.run(timed, cwd=folder, capture_output=True, text=True, check=True) for _ in range(2)]
    seconds, kibibytes = min(tuple(map(float, run.stderr.splitlines()[-1].split())) for run in runs)
    return seconds, kibibytes * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path("build/raddle"))
    program = parser.parse_args().program.resolve()
    print("work\tscale\tseconds\tMB")
    with tempfile.TemporaryDirectory() as name:
        for scale in SCALES:
            for work, arguments in commands(Path(name), scale):
                seconds, megabytes = measure(program, Path(name), arguments)
                print(f"{work}\t{scale}\t{seconds:.2f}\t{megabytes:.0f}", flush=True)


if __name__ == "__main__":
    main()
