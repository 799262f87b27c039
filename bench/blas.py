#!/usr/bin/env python3
"""Time the BLAS beside the peers that are installed: OpenBLAS on a CPU, cuBLAS on CUDA and CLBlast on OpenCL.

Operands are column-major, normally distributed and already on the device. Contenders take turns, and the best turn
counts. `difference` is how far the end of a result is from the first contender's, relative to its largest value.
"""

import argparse
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from blas_contenders import Call, Contender, Raddle, UnsupportedError, peers
from blas_work import WORKS, Work, decoded, random_values
from common import Vectors

from raddle import Device

COMPARED = 4096


@dataclass
class Entry:
    contender: Contender
    call: Call
    result: Vectors
    seconds: float = float("inf")

    def take_turn(self, seconds: float) -> None:
        """Calls are queued back to back, so that a GPU does not wait for Python."""
        calls = max(1, int(seconds / self.seconds))
        start = time.perf_counter()
        for _ in range(calls):
            self.call()
        self.contender.finish()
        self.seconds = min(self.seconds, (time.perf_counter() - start) / calls)


def prepare(contender: Contender, work: Work, size: int) -> Entry | None:
    """The first call compiles, and gives the result to compare."""
    values, counts = random_values(work.letter), work.counts(size)
    try:
        operands = [contender.filled(values[7 * which :], count) for which, count in enumerate(counts)]
        call = contender.prepare(work, size, operands)
        call()
    except UnsupportedError as reason:
        print(f"{contender.name}: {reason}", file=sys.stderr)
        return None
    result = np.zeros(min(COMPARED, counts[-1]), values.dtype)
    contender.read(result, operands[-1], (counts[-1] - len(result)) * result.itemsize)
    return Entry(contender, call, decoded(result))


def compare(name: str, size: int, contenders: list[Contender], args: argparse.Namespace) -> None:
    work = WORKS[name]
    random_values(work.letter)
    with ThreadPoolExecutor() as pool:
        entries = [entry for entry in pool.map(lambda one: prepare(one, work, size), contenders) if entry]
    for _ in range(1 + args.turns):
        for entry in entries:
            time.sleep(entry.contender.pause_seconds)
            entry.take_turn(args.seconds / args.turns)
    amount, unit = work.amount(size)
    for entry in entries:
        first = entries[0]
        difference = np.abs(entry.result - first.result).max() / np.abs(first.result).max()
        figures = f"{1000 * entry.seconds:.4g}\t{amount / entry.seconds / 1e9:.1f}\t{unit}"
        against = f"{entry.seconds / first.seconds:.2f}\t{difference:.1e}"
        print(f"{name}\t{size}\t{entry.contender.name}\t{figures}\t{against}", flush=True)
    for contender in contenders:
        contender.free_operands()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("works", nargs="*", metavar="WORK", help=f"default: all that have a target; {', '.join(WORKS)}")
    parser.add_argument("--device", action="append", help="give it again for each")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--size", type=int, action="append", help="of a side; vectors alone have its square")
    parser.add_argument("--seconds", type=float, default=0.15, help="to spend on each row of the table")
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--alone", action="store_true", help="without the peers")
    args = parser.parse_args()
    if unknown := set(args.works) - WORKS.keys():
        parser.error(f"there is no work called {', '.join(unknown)}")

    devices = [Device(name, args.threads) for name in args.device or [""]]
    contenders: list[Contender] = [Raddle(device) for device in devices]
    for device in devices:
        print(f"{device.name} ({device.info.model}), {args.threads} threads", file=sys.stderr)
        contenders += [] if args.alone else peers(device, args.threads)
    on_gpu = devices[0].info.is_gpu
    usual = [name for name, work in WORKS.items() if work.is_usual and (on_gpu or not work.needs_matrix_units)]
    print("work\tsize\tcontender\tms\trate\tunit\ttimes_first\tdifference")
    for name in args.works or usual:
        for size in args.size or [WORKS[name].usual_size(on_gpu)]:
            compare(name, size, contenders, args)


if __name__ == "__main__":
    main()
