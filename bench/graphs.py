#!/usr/bin/env python3
"""Times the graph algorithms, beside igraph and NetworKit on a CPU, and beside cuSPARSE on a GPU.

`alone` is the algorithm with its graph resident; `call` adds copying the values out, and is what the peers' calls are
compared with; `first` also prepares the graph and loads the kernels. Times are medians, in milliseconds.
"""

import argparse
import math
import os
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from bare_calls import ALGORITHMS, run_graph
from common import Vectors, installed, open_device

from raddle._arrays import host_view
from raddle.graph import Graph

Calls = dict[str, Callable[[], object]]

MOST_FOR_ALL_PAIRS = 12_000
SOURCES = 8
ROUNDS = 48


def median_seconds(call: Callable[[], object], budget: float) -> float:
    times: list[float] = []
    while sum(times) < budget:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def arcs_of(graph: Graph) -> tuple[Vectors, Vectors, Vectors | None]:
    """An edge only once."""
    offsets, ends, weights = graph.to_csr()
    starts = np.repeat(np.arange(graph.vertices), np.diff(offsets))
    kept = slice(None) if graph.is_directed else starts < ends
    return starts[kept], ends[kept].astype(np.int64), None if weights is None else weights[kept]


def igraph_calls(graph: Graph, sources: list[int]) -> Calls:
    igraph = installed("igraph")
    if not igraph:
        return {}
    starts, ends, weights = arcs_of(graph)
    theirs = igraph.Graph(n=graph.vertices, edges=np.column_stack([starts, ends]), directed=graph.is_directed)
    lengths = None if weights is None else weights.tolist()
    return {
        "color": theirs.vertex_coloring_greedy,
        "components": lambda: theirs.connected_components(mode="weak"),
        "bfs": lambda: theirs.distances(sources[0]),
        "sssp": lambda: theirs.distances(sources[0], weights=lengths),
        "pagerank": theirs.pagerank,
        "betweenness": lambda: theirs.betweenness(sources=sources),
        "apsp": lambda: theirs.distances(weights=lengths),
    }


def networkit_calls(graph: Graph, sources: list[int], threads: int) -> Calls:
    kit = installed("networkit")
    if not kit:
        return {}
    kit.setNumberOfThreads(threads)
    starts, ends, weights = arcs_of(graph)
    plain, weighted = (kit.Graph(graph.vertices, has, graph.is_directed) for has in (False, True))
    plain.addEdges((starts, ends))
    if weights is not None:
        weighted.addEdges((weights, (starts, ends)))
    either = plain if weights is None else weighted
    undirected = kit.graphtools.toUndirected(plain) if graph.is_directed else plain
    search = kit.distance.BFS if weights is None else kit.distance.Dijkstra
    parts = kit.components.WeaklyConnectedComponents if graph.is_directed else kit.components.ConnectedComponents

    def pagerank() -> None:
        ranks = kit.centrality.PageRank(plain, 0.85, 1e-9, False, kit.centrality.SinkHandling.DistributeSinks)
        ranks.norm = kit.centrality.Norm.L1_NORM
        ranks.run()

    return {
        "mis": lambda: kit.independentset.Luby().run(undirected),
        "components": lambda: parts(plain).run(),
        "bfs": lambda: kit.distance.BFS(plain, sources[0], storePaths=False).run(),
        "sssp": lambda: search(either, sources[0], storePaths=False).run(),
        "pagerank": pagerank,
        "betweenness": lambda: kit.centrality.EstimateBetweenness(plain, len(sources), parallel=True).run(),
        "apsp": lambda: kit.distance.APSP(either).run(),
    }


def time_a_round(graph: Graph, budget: float) -> None:
    """One round of PageRank in f32, beside one product with the same matrix."""
    ranks = np.empty(graph.vertices, np.float32)
    runs = [run_graph(graph, "pagerank", ranks, most_rounds=ROUNDS, tolerance=1e-300) for _ in range(5)]
    print(f"  a round of PageRank in f32: {1e3 * statistics.median(run.seconds / run.count for run in runs):.4g}")
    if cupy := installed("cupy"):
        offsets, neighbours, _ = graph.to_csr()
        arrays = (cupy.ones(graph.arcs, "f4"), cupy.asarray(neighbours), cupy.asarray(offsets, "i4"))
        sparse: Any = installed("cupyx.scipy.sparse")
        matrix, vector = sparse.csr_matrix(arrays, shape=(graph.vertices,) * 2), cupy.asarray(ranks)

        def multiply() -> None:
            for _ in range(ROUNDS):
                matrix @ vector
            cupy.cuda.runtime.deviceSynchronize()

        multiply()
        print(f"  a product by cuSPARSE: {1e3 * median_seconds(multiply, budget) / ROUNDS:.4g}")


def time_ours(graph: Graph, algorithm: str, sources: list[int], args: argparse.Namespace) -> float:
    is_whole = algorithm in {"color", "mis", "components", "bfs"}
    values = np.zeros((graph.vertices,) * (2 if algorithm == "apsp" else 1), np.int32 if is_whole else np.float64)
    listed = np.array(sources)
    fields: dict[str, Any] = {"source": sources[0], "sources": host_view(listed)}
    first = median_seconds(lambda: run_graph(graph, algorithm, values, **fields), 1e-9)
    alone: list[float] = []
    call = median_seconds(lambda: alone.append(run_graph(graph, algorithm, values, **fields).seconds), args.seconds)
    count = run_graph(graph, algorithm, values, args.verify, **fields).count
    times = "".join(f"{1e3 * seconds:10.4g}" for seconds in (first, statistics.median(alone), call))
    print(f"  {algorithm:12}{count:10}{times}", end="")
    return call


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", type=Path, nargs="+")
    parser.add_argument("--only", nargs="+", choices=ALGORITHMS, default=ALGORITHMS)
    parser.add_argument("--device", default="")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--seconds", type=float, default=0.5, help="for each timing")
    parser.add_argument("--verify", action="store_true")
    parser.add_argument("--no-peers", action="store_true")
    args = parser.parse_args()
    device = open_device(args)
    ratios = []
    for path in args.graphs:
        graph = Graph.open(path, device=device)
        connected = np.flatnonzero(np.diff(graph.to_csr()[0]))
        sources = connected[np.arange(SOURCES) * len(connected) // SOURCES].tolist()
        peers = {}
        if not (args.no_peers or device.info.is_gpu):
            peers = {"igraph": igraph_calls(graph, sources), "networkit": networkit_calls(graph, sources, args.threads)}
        print(f"{path.name}: {graph.vertices:,} vertices, {graph.arcs:,} arcs")
        print(" " * 14 + "".join(f"{title:>10}" for title in ("count", "first", "alone", "call", *peers)))
        for algorithm in args.only:
            if algorithm == "apsp" and graph.vertices > MOST_FOR_ALL_PAIRS:
                continue
            ours = time_ours(graph, algorithm, sources, args)
            theirs = [
                median_seconds(calls[algorithm], args.seconds) if algorithm in calls else math.inf
                for calls in peers.values()
            ]
            print("".join(f"{1e3 * seconds:10.4g}" if seconds < math.inf else " " * 10 for seconds in theirs), end="")
            if min(theirs, default=math.inf) < math.inf:
                ratios.append(min(theirs) / ours)
                print(f"  {ratios[-1]:.3g} times the quicker", end="")
            print(flush=True)
        if device.info.is_gpu and "pagerank" in args.only and not args.no_peers:
            time_a_round(graph, args.seconds)
        del graph
    if ratios:
        print(f"geometric mean {statistics.geometric_mean(ratios):.3g}, least {min(ratios):.3g}")


if __name__ == "__main__":
    main()
