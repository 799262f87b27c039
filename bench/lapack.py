#!/usr/bin/env python3
"""Time netlib's LAPACK on each libblas.so.3 named. They take turns, a process each, and the best turn counts."""

import argparse
import ctypes as c
import multiprocessing
import os
import sysconfig
import time
from pathlib import Path
from typing import Any

import numpy as np

SYSTEM = Path("/usr/lib") / str(sysconfig.get_config_var("MULTIARCH"))
USUAL = [Path(__file__).parent.parent / "build/compat/libblas.so.3", SYSTEM / "openblas-pthread/libblas.so.3"]
ROUTINES = ("dgetrf", "dpotrf", "dgeqrf", "dsyev", "dgesvd")


def by_pointer(argument: Any) -> Any:
    if isinstance(argument, int):
        return c.byref(c.c_int(argument))
    return argument if isinstance(argument, bytes) else c.c_void_p(argument.ctypes.data)


def seconds_for(blas: Path, routine: str, n: int, seconds: float) -> float:
    c.CDLL(str(blas), c.RTLD_GLOBAL)
    function = getattr(c.CDLL(str(SYSTEM / "lapack/liblapack.so.3")), f"{routine}_")
    noise = np.random.default_rng(1).standard_normal((n, n))
    matrix = noise + noise.T + (4 * n * np.eye(n) if routine == "dpotrf" else 0)
    a, values, work, info = matrix.copy(), np.zeros(n), np.zeros(256 * n), np.zeros(1, np.int32)
    arguments: dict[str, list[Any]] = {
        "dgetrf": [n, n, a, n, values],
        "dpotrf": [b"L", n, a, n],
        "dgeqrf": [n, n, a, n, values, work, len(work)],
        "dsyev": [b"N", b"L", n, a, n, values, work, len(work)],
        "dgesvd": [b"N", b"N", n, n, a, n, values, a, 1, a, 1, work, len(work)],
    }
    pointers = [by_pointer(argument) for argument in (*arguments[routine], info)]
    times: list[float] = []
    while len(times) < 2 or sum(times) < seconds:
        a[:] = matrix
        start = time.perf_counter()
        function(*pointers, c.c_size_t(1), c.c_size_t(1))  # the lengths of any strings
        times.append(time.perf_counter() - start)
        if info[0]:
            raise RuntimeError(f"{routine} gave info {info[0]}")
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libraries", nargs="*", type=Path, default=USUAL, help="default: ours, and Debian's OpenBLAS")
    parser.add_argument("--routine", action="append", choices=ROUTINES, help="the last two find values only")
    parser.add_argument("--size", type=int, action="append")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--seconds", type=float, default=0.1, help="for each turn")
    parser.add_argument("--turns", type=int, default=2)
    args = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = str(args.threads)
    print("routine\tsize\tlibrary\tms\ttimes_first")
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for routine in args.routine or ROUTINES:
            for n in args.size or [50, 1000]:
                turn = [(library, routine, n, args.seconds) for library in args.libraries]
                best = np.min([pool.starmap(seconds_for, turn, 1) for _ in range(args.turns)], axis=0)
                for library, seconds in zip(args.libraries, best, strict=True):
                    print(f"{routine}\t{n}\t{library.parent.name}\t{1000 * seconds:.4g}\t{seconds / best[0]:.2f}")


if __name__ == "__main__":
    main()
