"""Cuts a long call of the BLAS into shorter ones, between which Python notices Ctrl-C."""

from collections.abc import Iterator

from ._structs import Matrix

LOWER, UPPER = 2, 4
MOST_WORK = 10**11  # multiplications, or about a second on two cores
NARROWEST = 1024  # each band packs the other factor again


def _part(whole: Matrix, rows: range | None = None, columns: range | None = None, member: int = 0) -> Matrix:
    part = Matrix.from_buffer_copy(whole)
    rows, columns = range(whole.rows) if rows is None else rows, range(whole.columns) if columns is None else columns
    part.offset += member * whole.batch_step + rows.start * whole.row_step + columns.start * whole.column_step
    part.rows, part.columns = len(rows), len(columns)
    return part


def _runs(count: int, work_of_one: int, least: int) -> Iterator[range]:
    length = max(MOST_WORK // max(work_of_one * least, 1), 1) * least
    return (range(count)[first : first + length] for first in range(0, count, length))


def _of_one_product(a: Matrix, b: Matrix, c: Matrix) -> Iterator[tuple[Matrix, Matrix, Matrix]]:
    if c.rows > c.columns and not a.flags:
        for rows in _runs(c.rows, b.rows * b.columns, NARROWEST):
            yield _part(a, rows), b, _part(c, rows)
        return
    for band in _runs(c.columns, a.rows * a.columns, NARROWEST):
        if not c.flags:
            yield a, _part(b, None, band), _part(c, None, band)
            continue
        yield _part(a, band), _part(b, None, band), _part(c, band, band)
        rows = range(band.stop, c.rows) if c.flags & LOWER else range(band.start)
        beside = _part(c, rows, band)
        beside.flags = 0
        if rows:
            yield _part(a, rows), _part(b, None, band), beside


def of_product(a: Matrix, b: Matrix, c: Matrix, batch: int) -> Iterator[tuple[Matrix, Matrix, Matrix, int]]:
    """The operands of each call, and the size of its batch."""
    work = c.rows * c.columns * a.columns
    if batch * work <= MOST_WORK or (a.rows, a.columns, b.columns) != (c.rows, b.rows, c.columns):
        yield a, b, c, batch  # the library names a misfit
        return
    for members in _runs(batch, work, 1):
        for operands in _of_one_product(*(_part(whole, member=members.start) for whole in (a, b, c))):
            yield *operands, len(members)


def of_solution(b: Matrix) -> Iterator[Matrix]:
    """The right-hand sides of each call."""
    if not b.columns:
        yield b
    for band in _runs(b.columns, b.rows**2 // 2, NARROWEST):
        yield _part(b, None, band)
