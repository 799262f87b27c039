"""The vectors of the exchange tests, and what it means to find the same neighbours."""

import numpy as np
from numpy.typing import NDArray

Floats, Ids = NDArray[np.float32], NDArray[np.int64]

DIM, COUNT, K = 16, 1500, 10
PROBES, BREADTH, REFINE_FACTOR = 3, 200, 4

random = np.random.default_rng(3)
centres = random.normal(0.5, 1, (20, DIM))


def clustered(count: int) -> Floats:
    spread = np.linspace(1.5, 0.5, DIM)
    return (centres[random.integers(len(centres), size=count)] + random.normal(0, spread, (count, DIM))).astype("f4")


BASE, QUERIES = clustered(COUNT), clustered(100)
BITS, BIT_QUERIES = (np.packbits(np.hstack([x > 0, x > 0.5, x > 1, x > -1]), axis=1) for x in (BASE, QUERIES))
IDS = random.permutation(COUNT) * 7 + 2**40

Results = tuple[Ids, Floats]


def shared_part(ids: Ids, others: Ids) -> float:
    return float((ids[:, :, None] == others[:, None, :]).any(axis=2).mean())


def assert_same(ours: Results, theirs: Results) -> None:
    """The same distances and ids, but for a choice among vectors that tie for the last place."""
    found = theirs[0] != -1
    np.testing.assert_array_equal(ours[0] != -1, found)
    our_distances, their_distances = (np.where(found, side[1], 0) for side in (ours, theirs))
    tolerance = 2e-5 * np.abs(their_distances).max()
    np.testing.assert_allclose(our_distances, their_distances, rtol=0, atol=tolerance)
    is_clear = np.abs(their_distances - their_distances[:, -1:]) > 2 * tolerance
    is_match = (theirs[0][:, :, None] == ours[0][:, None, :]) & (
        np.abs(their_distances[:, :, None] - our_distances[:, None, :]) <= tolerance
    )
    assert is_match.any(axis=2)[is_clear].all()


def assert_agree(factory: str, ours: Results, theirs: Results) -> None:
    """Faiss rounds the tables of fast scan, and the two libraries walk a graph differently."""
    if "fs" in factory:
        assert shared_part(theirs[0], ours[0]) > 0.93
        np.testing.assert_allclose(ours[1], theirs[1], rtol=0, atol=0.05 * np.abs(theirs[1]).max())
    elif factory.count("HNSW") > factory.count("_HNSW"):
        assert shared_part(theirs[0], ours[0]) > 0.97
        assert np.isclose(ours[1], theirs[1], rtol=1e-4).mean() > 0.9
    else:
        assert_same(ours, theirs)
