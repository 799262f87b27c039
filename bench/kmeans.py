#!/usr/bin/env python3
"""Time k-means on all the vectors, beside Faiss if it is installed. The vectors start in ordinary host memory."""

import statistics
import time
from collections.abc import Callable

from common import find_faiss, new_parser, open_device, read_fbin

import raddle


def report(name: str, cluster: Callable[[], float], repeats: int) -> None:
    times = []
    for _ in range(1 + repeats):
        start = time.perf_counter()
        objective = cluster()
        times.append(1000 * (time.perf_counter() - start))
    print(f"{name}\t{statistics.median(times[1:]):.1f}\t{objective:.6g}", flush=True)


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument("-k", type=int, default=4096)
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--repeats", type=int, default=3, help="after one warm-up")
    args = parser.parse_args()
    base, device = read_fbin(args.base), open_device(args)
    on_gpu = device.name != "cpu"
    print("contender\tmedian_ms\tobjective")
    report("raddle", lambda: raddle.kmeans(base, args.k, rounds=args.rounds, device=device).objective, args.repeats)
    if faiss := find_faiss(on_gpu, args.threads):
        theirs = faiss.Kmeans(base.shape[1], args.k, niter=args.rounds, max_points_per_centroid=len(base), gpu=on_gpu)
        report(f"faiss {faiss.__version__}", lambda: float(theirs.train(base)), args.repeats)


if __name__ == "__main__":
    main()
