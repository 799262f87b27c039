#!/usr/bin/env python3
"""Time what Raddle adds to the CUDA driver's own start-up, from loading the library to the first search's result.

Run it twice: the first run may have to fill the kernel cache.
"""

import ctypes as c
import sys
import time
from pathlib import Path

import numpy as np
from binding import LIBRARY, Device, Index


def main() -> None:
    library = Path(sys.argv[1]) if len(sys.argv) > 1 else LIBRARY
    base = np.random.default_rng(1).random((1000, 128), dtype=np.float32)
    ids, distances = np.zeros((1, 10), np.int64), np.zeros((1, 10), np.float32)
    start = time.perf_counter()
    driver = c.CDLL("libcuda.so.1")
    if driver.cuInit(0) or driver.cuDevicePrimaryCtxRetain(c.byref(c.c_void_p()), 0):
        sys.exit("the CUDA driver did not start")
    started = time.perf_counter()
    device = Device(library, "cuda:0", 0)
    opened = time.perf_counter()
    Index.of(device, base).search_into(base[:1], ids, distances)
    searched = time.perf_counter()
    print("driver_ms\topen_ms\tindex_and_search_ms")
    print(f"{1000 * (started - start):.1f}\t{1000 * (opened - started):.1f}\t{1000 * (searched - opened):.1f}")


if __name__ == "__main__":
    main()
