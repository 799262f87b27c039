#!/usr/bin/env python3
"""Time exact search beside the peers that are installed: Faiss, and on a CUDA device PyTorch too.

Every contender gets the same threads, the same f32 queries in ordinary memory, and result arrays that already exist.
`agreement` is the share of a peer's ids that Raddle found too.
"""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from types import ModuleType

import numpy as np
from bare_calls import search_into
from common import Floats, Ids, find_faiss, installed, new_parser, open_device, read_fbin

from raddle import Index

Search = Callable[[Floats, Ids, Floats], None]


def faiss_search(faiss: ModuleType, base: Floats, metric: str, on_gpu: bool) -> Search:
    index = (faiss.IndexFlatL2 if metric == "l2" else faiss.IndexFlatIP)(base.shape[1])
    if on_gpu:
        index = faiss.index_cpu_to_gpu(faiss.StandardGpuResources(), 0, index)
    index.add(base)

    def search(queries: Floats, ids: Ids, distances: Floats) -> None:
        index.search(queries, ids.shape[1], D=distances, I=ids)

    return search


def torch_search(torch: ModuleType, base: Floats, metric: str) -> Search:
    vectors = torch.from_numpy(base).cuda()
    bias = (vectors * vectors).sum(1) * (-0.5 if metric == "l2" else 0)

    def search(queries: Floats, ids: Ids, distances: Floats) -> None:
        blocks = torch.from_numpy(queries).cuda().split(1024)
        best = [torch.addmm(bias, block, vectors.T).topk(ids.shape[1]) for block in blocks]
        torch.from_numpy(ids).copy_(torch.cat([block.indices for block in best]))
        torch.from_numpy(distances).copy_(torch.cat([block.values for block in best]))

    return search


def peers(base: Floats, metric: str, on_gpu: bool, threads: int) -> Iterator[tuple[str, Search]]:
    if faiss := find_faiss(on_gpu, threads):
        yield f"faiss {faiss.__version__}", faiss_search(faiss, base, metric, on_gpu)
    if on_gpu and (torch := installed("torch")) and torch.cuda.is_available():
        yield f"torch {torch.__version__}", torch_search(torch, base, metric)


def measure(search: Search, queries: Floats, batch: int, k: int, seconds: float) -> tuple[list[float], Ids]:
    """Milliseconds for each call after a warm-up, and the first batch's ids. Calls rotate through the queries."""
    ids, distances = np.zeros((batch, k), np.int64), np.zeros((batch, k), np.float32)
    search(queries[:batch], ids, distances)
    first_ids = ids.copy()
    times: list[float] = []
    end = time.perf_counter() + seconds
    while len(times) < 3 or time.perf_counter() < end:
        at = (len(times) + 1) % (len(queries) // batch) * batch
        start = time.perf_counter()
        search(queries[at : at + batch], ids, distances)
        times.append(1000 * (time.perf_counter() - start))
    return times, first_ids


def numbers(text: str) -> list[int]:
    return [int(word) for word in text.split(",")]


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument("queries", type=Path)
    parser.add_argument("--metric", choices=("l2", "ip"), default="l2")
    parser.add_argument("-k", type=numbers, default=[10])
    parser.add_argument("--batch", type=numbers, default=[1, 16, 256, 1000])
    parser.add_argument("--seconds", type=float, default=2, help="to spend on each row of the table")
    args = parser.parse_args()

    base, queries = read_fbin(args.base), read_fbin(args.queries)
    device = open_device(args)
    index = Index.build(base, "Flat", args.metric, device=device)
    ours = f"raddle {index._info().variant.decode()}", partial(search_into, index)
    contenders: list[tuple[str, Search]] = [ours, *peers(base, args.metric, device.name != "cpu", args.threads)]
    print("k\tbatch\tcontender\tcalls\tmedian_ms\tp99_ms\ttimes_raddle\tagreement")
    for k in args.k:
        for batch in (min(size, len(queries)) for size in args.batch):
            results = [measure(search, queries, batch, k, args.seconds) for _, search in contenders]
            our_times, our_ids = results[0]
            for (name, _), (times, ids) in zip(contenders, results, strict=True):
                median, slow = np.percentile(times, (50, 99))
                agreement = np.mean([np.isin(theirs, mine).mean() for theirs, mine in zip(ids, our_ids, strict=True)])
                figures = f"{median:.3f}\t{slow:.3f}\t{median / np.median(our_times):.2f}\t{agreement:.4f}"
                print(f"{k}\t{batch}\t{name}\t{len(times)}\t{figures}", flush=True)


if __name__ == "__main__":
    main()
