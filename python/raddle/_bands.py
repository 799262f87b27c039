"""Cuts a long call of the BLAS into shorter ones, between which Python notices Ctrl-C."""

from collections.abc import Iterator
from math import isqrt

from ._device import Device
from ._structs import Matrix

LOWER, UPPER = 2, 4
NARROWEST = 1024  # each band packs the other factor again


def most_work(device: Device, kind: str) -> int:
    """The multiplications of about a second. It is not measured, so that a call is always cut, and rounded, alike."""
    if device.name == "cpu":
        return 10**11  # on two cores
    is_gpu, is_double = device.info.is_gpu, kind in ("float64", "complex128")
    per_unit = 10**11 if device.name.startswith("cuda") else 3 * 10**10 if is_gpu else 3 * 10**9
    slowness = (8 if is_double and is_gpu else 1) * (4 if kind.startswith("complex") else 1)
    return per_unit * device.info.compute_units // slowness


def _part(whole: Matrix, rows: range | None = None, columns: range | None = None, member: int = 0) -> Matrix:
    part = Matrix.from_buffer_copy(whole)
    rows, columns = range(whole.rows) if rows is None else rows, range(whole.columns) if columns is None else columns
    part.offset += member * whole.batch_step + rows.start * whole.row_step + columns.start * whole.column_step
    part.rows, part.columns = len(rows), len(columns)
    return part


def _runs(most: int, whole: range, work_of_one: int, least: int) -> Iterator[range]:
    length = max(most // max(work_of_one * least, 1), 1) * least
    return (whole[first : first + length] for first in range(0, len(whole), length))


def _of_one_product(most: int, a: Matrix, b: Matrix, c: Matrix) -> Iterator[tuple[Matrix, Matrix, Matrix]]:
    """Bands of columns, in blocks that are as square as may be, since those pack the least."""
    height = c.rows if a.flags else min(c.rows, isqrt(most // a.columns) + 1)
    for band in _runs(most, range(c.columns), height * a.columns, NARROWEST):
        if a.flags:
            yield a, _part(b, None, band), _part(c, None, band)
            continue
        rest = range(c.rows)
        if c.flags:
            yield _part(a, band), _part(b, None, band), _part(c, band, band)
            rest = rest[band.stop :] if c.flags & LOWER else rest[: band.start]
        for rows in _runs(most, rest, len(band) * a.columns, NARROWEST):
            block = _part(c, rows, band)
            block.flags = 0
            yield _part(a, rows), _part(b, None, band), block


def is_long_product(most: int, a: Matrix, b: Matrix, c: Matrix, batch: int) -> bool:
    fits = (a.rows, a.columns, b.columns) == (c.rows, b.rows, c.columns)  # the library names a misfit
    return fits and bool(batch * c.rows * c.columns * a.columns > most)


def of_product(most: int, a: Matrix, b: Matrix, c: Matrix, batch: int) -> Iterator[tuple[Matrix, Matrix, Matrix, int]]:
    """The operands of each call, and the size of its batch."""
    for members in _runs(most, range(batch), c.rows * c.columns * a.columns, 1):
        for operands in _of_one_product(most, *(_part(whole, member=members.start) for whole in (a, b, c))):
            yield *operands, len(members)


def is_long_solution(most: int, b: Matrix) -> bool:
    return bool(b.columns * b.rows**2 // 2 > most)


def of_solution(most: int, b: Matrix) -> Iterator[Matrix]:
    """The right-hand sides of each call."""
    return (_part(b, None, band) for band in _runs(most, range(b.columns), b.rows**2 // 2, NARROWEST))
