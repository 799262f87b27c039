"""A data set with its true neighbours; an index's recall and time on it; the least settings that reach a recall."""

import hashlib
import statistics
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from common import Floats, Ids
from contenders import Built, Settings

from raddle import Device, knn

EXTRA_FOR_TIES = 22
MOST_EFFORT = 4096
REFINE_FACTORS = (1, 2, 4, 8, 16, 32, 64)


@dataclass
class Point:
    settings: Settings
    recall: float
    seconds: float

    def describe(self) -> str:
        return " ".join(f"{name}={value:g}" for name, value in self.settings.items()) or "-"


def true_neighbours(device: Device, base: Floats, queries: Floats, metric: str, k: int, cache: Path) -> Ids:
    """Each query's k nearest, then those that tie with the last, then padding that no index returns."""
    digest = hashlib.sha256(f"{base.shape} {queries.shape} {metric} {k}".encode())
    digest.update(base.data)
    digest.update(queries.data)
    path = cache / f"truth-{digest.hexdigest()[:16]}.npy"
    if not path.exists():
        distances, ids = knn(base, queries, k + EXTRA_FOR_TIES, metric, device=device)
        ids[:, k:][distances[:, k:] != distances[:, k - 1 : k]] = -2
        cache.mkdir(parents=True, exist_ok=True)
        np.save(path, ids)
    return np.asarray(np.load(path), np.int64)


class Judge:
    def __init__(self, queries: Floats, truth: Ids, k: int, seconds: float) -> None:
        self.queries, self.truth, self.k, self.seconds = queries, truth, k, seconds
        self.ids, self.distances = np.zeros((len(queries), k), np.int64), np.zeros((len(queries), k), np.float32)

    def run(self, built: Built, settings: Settings) -> float:
        start = time.perf_counter()
        built.search(self.queries, self.ids, self.distances, settings)
        return time.perf_counter() - start

    def recall(self, built: Built, settings: Settings) -> float:
        self.ids[:] = -1
        self.run(built, settings)
        return float((self.truth[:, :, None] == self.ids[:, None, :]).any(axis=2).sum() / self.ids.size)

    def measure(self, built: Built, settings: Settings) -> Point:
        """The median of at least three calls, after the one that gives the recall."""
        recall = self.recall(built, settings)
        times: list[float] = []
        while len(times) < 3 or sum(times) < self.seconds:
            times.append(self.run(built, settings))
        return Point(settings, recall, statistics.median(times))

    def least_effort(self, built: Built, fixed: Settings, wanted: float) -> Settings | None:
        """Doubles the index's dial, and then bisects. Gives up where doubling has all but stopped helping."""
        if not built.dial:
            return fixed if self.recall(built, fixed) >= wanted else None
        enough = self.k if built.dial == "breadth" else 1
        too_little, before = enough - 1, -1.0
        while (recall := self.recall(built, {built.dial: enough} | fixed)) < wanted:
            if enough >= MOST_EFFORT or (recall - before) * 4 < wanted - recall < 0.3:
                return None
            too_little, enough, before = enough, 2 * enough, recall
        while enough - too_little > max(1, enough // 40):
            middle = (too_little + enough) // 2
            if self.recall(built, {built.dial: middle} | fixed) >= wanted:
                enough = middle
            else:
                too_little = middle
        return {built.dial: enough} | fixed

    def fastest(self, built: Built, wanted: float) -> Point | None:
        best = None
        choices: list[Settings] = [{"refine_factor": factor} for factor in REFINE_FACTORS] if built.refines else [{}]
        for fixed in choices:
            if (settings := self.least_effort(built, fixed, wanted)) is None:
                continue
            point = self.measure(built, settings)
            if best and point.seconds > best.seconds:
                break
            best = point
        return best
