#!/usr/bin/env python3
"""Measure approximate indexes. Queries are f32 in ordinary memory, all in one call, and results return there.

parts:
  table   Raddle's build time, and its time and recall at the settings given or else at each --recall; on any device
  peers   Raddle, Faiss, hnswlib and USearch on the CPU, each at the least settings that reach each --recall
  types   each kind of index beside the same kind in Faiss on the CPU, at a recall within 0.005 of Faiss's
  memory  a build's peak memory against the data, twice the index and 512 MB; the time to open the saved file
  streams a saved index's search on the device, on the device with a cap of --memory bytes, and on the CPU

An --index is a factory string, which settings may follow: IVF4096,PQ32,RFlat:probes=16,64:refine_factor=4.
"{lists}" in it stands for a number that suits the data, and "{d/4}" for the dimension over 4. For `peers` it may
start with a library: hnswlib/HNSW16. For `table` it may be Auto.
"""

import argparse
import itertools
import math
import multiprocessing
import re
import statistics
import sys
import tempfile
import time
import timeit
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, cast

import numpy as np
from common import Floats, find_faiss, new_parser, open_device, read_fbin
from contenders import Built, Settings, build_faiss, build_peer, build_raddle
from recall import Judge, Point, true_neighbours

from raddle import Device, Index

RECALL_TOLERANCE = 0.005
SCRATCH_BYTES = 512 << 20
DEFAULT_INDEXES = {
    "table": ["IVF{lists},Flat", "HNSW16"],
    "peers": [
        "HNSW16",
        "IVF{lists},Flat",
        "faiss/HNSW16",
        "faiss/HNSW16,SQ8",
        "faiss/IVF{lists},PQ{d/2}x4fs,RFlat",
        "hnswlib/HNSW16",
        "usearch/HNSW16,bf16",
    ],
    "types": [
        "SQ8",
        "SQ4",
        "SQfp16",
        "PQ{d/8}np",
        "PQ{d/2}x4fs",
        "IVF{lists},Flat:probes=16",
        "IVF{lists},SQ8:probes=16",
        "IVF{lists},SQ4:probes=16",
        "IVF{lists},PQ{d/4}np:probes=16",
        "IVF{lists},PQ{d/2}x4fs:probes=16",
        "IVF{lists},PQ{d/2}x4fs,RFlat:probes=16:refine_factor=4",
        "IVF{lists},RaBitQ:probes=16",
        "HNSW32:breadth=32",
    ],
    "memory": ["IVF{lists},Flat", "IVF{lists},PQ{d/4}", "HNSW16"],
    "streams": ["IVF{lists},Flat:probes=64", "IVF{lists},SQ8:probes=64", "IVF{lists},PQ{d/4}:probes=64"],
}


def read_spec(spec: str, base: Floats) -> tuple[str, list[Settings]]:
    """The factory string, and every combination of the settings; none if it has no settings."""
    lists = 2 ** round(math.log2(2 * math.sqrt(len(base))))
    spec = re.sub(r"\{d/(\d+)\}", lambda over: str(base.shape[1] // int(over[1])), spec.replace("{lists}", str(lists)))
    factory, *named = spec.split(":")
    choices = [
        [(name, float(value) if name == "refine_factor" else int(value)) for value in values.split(",")]
        for name, _, values in (setting.partition("=") for setting in named)
    ]
    return factory, [dict(chosen) for chosen in itertools.product(*choices)] if named else []


def row(*cells: object) -> None:
    print(*cells, sep="\t", flush=True)


class Bench:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args, self.device = args, open_device(args)
        self.base, queries = read_fbin(args.base, args.rows), read_fbin(args.queries, args.most_queries)
        truth = true_neighbours(self.device, self.base, queries, args.metric, args.k, args.cache)
        self.judge = Judge(queries, truth, args.k, args.seconds)

    def ours(self, factory: str, **aims: float) -> Built:
        """On a GPU the first build compiles kernels, so a second is timed."""
        if self.device.name != "cpu":
            build_raddle(self.device, self.base, self.args.metric, factory, **aims)
        return build_raddle(self.device, self.base, self.args.metric, factory, **aims)

    def rate(self, point: Point) -> float:
        return len(self.judge.queries) / point.seconds

    def report(self, built: Built, point: Point | None, wanted: float | None = None) -> None:
        start = built.library, built.factory, f"{built.seconds:.3f}", wanted or "-"
        if point:
            row(*start, point.describe(), f"{point.recall:.4f}", f"{1e3 * point.seconds:.2f}", round(self.rate(point)))
        else:
            row(*start, "not reached", "-", "-", "-")


def print_header() -> None:
    row("library", "index", "build_s", "wanted", "settings", "recall", "median_ms", "queries_per_second")


def table(bench: Bench) -> None:
    print_header()
    for spec in bench.args.index:
        factory, choices = read_spec(spec, bench.base)
        if factory == "Auto":
            for wanted in bench.args.recall:
                built = bench.ours(factory, recall=wanted, k=bench.args.k)
                bench.report(built, bench.judge.measure(built, built.own_settings), wanted)
                del built
            continue
        built = bench.ours(factory)
        for settings in choices:
            bench.report(built, bench.judge.measure(built, settings))
        for wanted in [] if choices else bench.args.recall:
            bench.report(built, bench.judge.fastest(built, wanted), wanted)
        del built


def peers(bench: Bench) -> None:
    args = bench.args
    best: dict[tuple[float, bool], tuple[float, str, float]] = {}  # by recall and whether ours: rate, name, build time
    print_header()
    for spec in args.index:
        library, _, factory = read_spec(spec, bench.base)[0].rpartition("/")
        if library not in ("", "faiss", "hnswlib", "usearch"):
            sys.exit(f"{spec}: the peers are faiss, hnswlib and usearch")
        built = build_peer(library, bench.base, args.metric, factory, args.threads) if library else bench.ours(factory)
        if not built:
            continue
        for wanted in args.recall:
            point = bench.judge.fastest(built, wanted)
            bench.report(built, point, wanted)
            if point:
                result = bench.rate(point), f"{built.library} {factory}", built.seconds
                best[wanted, not library] = max(result, best.get((wanted, not library), result))
        del built  # before the next is made
    for wanted in args.recall:
        if (ours := best.get((wanted, True))) and (theirs := best.get((wanted, False))):
            ratios = f"{ours[0] / theirs[0]:.2f} times the queries a second, {ours[2] / theirs[2]:.2f} times the build"
            print(f"recall {wanted}: {ours[1]} against {theirs[1]}: {ratios}", file=sys.stderr)


def types(bench: Bench) -> None:
    args, judge = bench.args, bench.judge
    faiss = find_faiss(False, args.threads) or sys.exit(1)
    columns = ("build_s", "settings", "recall", "ms")
    row("index", *(f"{who}_{column}" for who in ("faiss", "raddle") for column in columns), "times_faster")
    for spec in args.index:
        factory, choices = read_spec(spec, bench.base)
        theirs, ours = build_faiss(faiss, bench.base, args.metric, factory), bench.ours(factory)
        for settings in choices or [{}]:
            their_point = judge.measure(theirs, settings)
            fixed = {name: value for name, value in settings.items() if name != ours.dial}
            least = judge.least_effort(ours, fixed, their_point.recall - RECALL_TOLERANCE)
            our_point = judge.measure(ours, settings if least is None else least)
            cells = [
                f"{built.seconds:.2f}\t{point.describe()}\t{point.recall:.4f}\t{1e3 * point.seconds:.2f}"
                for built, point in ((theirs, their_point), (ours, our_point))
            ]
            matches = our_point.recall >= their_point.recall - RECALL_TOLERANCE
            row(factory, *cells, f"{their_point.seconds / our_point.seconds:.2f}" if matches else "lower recall")
        del ours, theirs


def streams(bench: Bench) -> None:
    args, queries = bench.args, bench.judge.queries
    devices = bench.device, Device(args.device, args.threads, memory_bytes=args.memory), Device("cpu", args.threads)
    row("index", "index_mb", "is_on_host", "queries", "resident_ms", "capped_ms", "cpu_ms")
    for spec in args.index:
        factory, choices = read_spec(spec, bench.base)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "index.raddle"
            Index.build(bench.base, factory, args.metric, device=bench.device).save(path)
            copies = [Index.open(path, device=device) for device in devices]
            for settings, count in itertools.product(choices or [{}], (len(queries) // 10, len(queries))):
                searches = [partial(copy.search, queries[:count], args.k, **cast(Any, settings)) for copy in copies]
                if not all(map(np.array_equal, searches[0](), searches[1]())):
                    sys.exit(f"{factory}: the answers differ under the cap")
                times = [f"{1e3 * statistics.median(timeit.repeat(search, number=1)):.1f}" for search in searches]
                row(factory, round(copies[0].memory_bytes / 1e6), copies[1].is_on_host, count, *times)


def resident_bytes(field: str) -> int:
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return 1024 * int(status[field].split()[0])


def measure_memory(args: argparse.Namespace, spec: str) -> None:
    """For a process of its own. What the interpreter and the device hold beforehand is not counted."""
    device = Device(args.device, args.threads)
    before = resident_bytes("VmRSS")
    base = read_fbin(args.base, args.rows)
    factory = read_spec(spec, base)[0]
    index = Index.build(base, factory, args.metric, device=device)
    peak, held = resident_bytes("VmHWM") - before, index.memory_bytes
    allowed = base.nbytes + 2 * held + SCRATCH_BYTES
    args.cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=args.cache) as folder:
        path = Path(folder) / "index.raddle"
        index.save(path)
        times = []
        for _ in range(5):
            del index  # outside the time
            start = time.perf_counter()
            index = Index.open(path, device=device)
            times.append(1e3 * (time.perf_counter() - start))
        factory = index.factory
        megabytes = [f"{size / 1e6:.0f}" for size in (base.nbytes, held, peak, allowed, path.stat().st_size)]
    row(factory, *megabytes, f"{statistics.median(times):.2f}")


def memory(args: argparse.Namespace) -> None:
    row("index", "data_mb", "index_mb", "peak_host_mb", "allowed_mb", "file_mb", "open_ms")
    for spec in args.index:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            process.submit(measure_memory, args, spec).result()


def main() -> None:
    parser = new_parser(__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("queries", type=Path)
    parser.add_argument("part", choices=DEFAULT_INDEXES)
    parser.add_argument("--index", action="append", help="may be repeated; each part has its own default list")
    parser.add_argument("--metric", choices=("l2", "ip"), default="l2")
    parser.add_argument("-k", type=int, default=10)
    parser.add_argument("--recall", type=lambda text: [float(word) for word in text.split(",")], default=[0.95, 0.99])
    parser.add_argument("--rows", type=int, help="use only so many vectors of the base")
    parser.add_argument("--memory", type=int, default=512_000_000, help="the cap for `streams`")
    parser.add_argument("--most-queries", type=int, default=10000)
    parser.add_argument("--seconds", type=float, default=1, help="to spend on each timing")
    parser.add_argument(
        "--cache",
        type=Path,
        default=Path(__file__).parents[1] / "build" / "bench-cache",
        help="for the true neighbours",
    )
    args = parser.parse_args()
    args.index = args.index or DEFAULT_INDEXES[args.part]
    if args.part in ("peers", "types"):
        args.device = "cpu"
    if args.part == "memory":
        memory(args)
    else:
        {"table": table, "peers": peers, "types": types, "streams": streams}[args.part](Bench(args))


if __name__ == "__main__":
    main()
