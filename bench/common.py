"""What the benchmarks share: their common options, vector files, and finding the peers."""

import argparse
import importlib
import os
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from raddle import Device

Vectors = NDArray[Any]
Floats = NDArray[np.float32]
Ids = NDArray[np.int64]


def new_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("base", type=Path, help="an .fbin file; `raddle convert` makes one")
    parser.add_argument("--device", default="")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    return parser


def open_device(args: argparse.Namespace) -> Device:
    device = Device(args.device, args.threads)
    print(f"{device.name} ({device.info.model}), {args.threads} threads", file=sys.stderr)
    return device


def read_fbin(path: Path, most_rows: int | None = None) -> Floats:
    rows, columns = np.fromfile(path, dtype="<u4", count=2).tolist()
    rows = min(rows, most_rows or rows)
    return np.fromfile(path, dtype=np.float32, count=rows * columns, offset=8).reshape(rows, columns)


def installed(name: str) -> ModuleType | None:
    try:
        return importlib.import_module(name)
    except ImportError:
        print(f"{name} is not installed, so it is not timed", file=sys.stderr)
        return None


def find_faiss(on_gpu: bool, threads: int) -> ModuleType | None:
    os.environ["OPENBLAS_NUM_THREADS"] = str(threads)  # Faiss's own copy reads it on loading
    faiss = installed("faiss")
    if faiss and on_gpu and not faiss.get_num_gpus():
        print("this build of faiss has no GPU, so it is not timed", file=sys.stderr)
        return None
    if faiss:
        faiss.omp_set_num_threads(threads)
    return faiss
