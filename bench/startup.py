#!/usr/bin/env python3
"""Time what Raddle adds to the CUDA driver's own start-up, from loading the library to the first search's result.

Run it twice: the first run may have to fill the kernel cache.
"""

import ctypes as c
import sys
import time

import numpy as np

import raddle


def main() -> None:
    base = np.random.default_rng(1).random((1000, 128), dtype=np.float32)
    start = time.perf_counter()
    driver = c.CDLL("libcuda.so.1")
    if driver.cuInit(0) or driver.cuDevicePrimaryCtxRetain(c.byref(c.c_void_p()), 0):
        sys.exit("the CUDA driver did not start")
    started = time.perf_counter()
    device = raddle.Device("cuda:0")
    opened = time.perf_counter()
    raddle.knn(base, base[:1], device=device)
    searched = time.perf_counter()
    print("driver_ms\topen_ms\tindex_and_search_ms")
    print(f"{1000 * (started - start):.1f}\t{1000 * (opened - started):.1f}\t{1000 * (searched - opened):.1f}")


if __name__ == "__main__":
    main()
