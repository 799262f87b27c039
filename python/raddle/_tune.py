"""The tuner."""

import warnings
from ctypes import byref, c_char_p
from typing import Any, NamedTuple

from . import _structs
from ._device import DeviceLike, device_of
from ._errors import InvalidError
from ._long_calls import Progress, long_call
from ._native import PathLike, lib, text


class Tuned(NamedTuple):
    """The values in use for one kernel."""

    operation: str
    kernel: str
    precision: str
    size_class: str
    values: str  # such as "WIDTH=64 HEIGHT=4"
    origin: str
    seconds: float  # 0 if unknown
    seconds_before: float  # after tuning: with the values that were in use before


Tuned.__module__ = "raddle"  # pickles name it


def _reports(
    function: Any, names: tuple[str, ...], file: PathLike | None, device: DeviceLike, progress: Progress, **more: Any
) -> list[Tuned]:
    found: list[Tuned] = []
    notes: list[str] = []

    def report(_context: int, result: Any) -> None:
        fields = (getattr(result[0], name) for name in Tuned._fields)
        found.append(Tuned._make(field.decode() if isinstance(field, bytes) else field for field in fields))

    options = _structs.sized(
        _structs.TuneOptions,
        report=_structs.ReportFunction(report),
        note=_structs.NoteFunction(lambda _, note: notes.append(note.decode(errors="replace"))),
        names=(c_char_p * (len(names) + 1))(*map(text, names)) if names else None,
        kernel_file=text(file),
        **more,
    )
    long_call(function, device_of(device)._handle, byref(options), options=options, progress=progress)
    for note in notes:
        warnings.warn(note, stacklevel=3)
    return found


def tune(
    *names: str,
    budget: float = 300,
    kernel_file: PathLike | None = None,
    afresh: bool = False,
    device: DeviceLike = None,
    progress: Progress = False,
) -> list[Tuned]:
    """Measures the named operations, kernels or families for `budget` seconds; by default, all of them.

    The winners are saved as they come, and apply at once. A candidate that hangs does so in this process, whereas the
    command `raddle tune` survives one.
    """
    if not budget > 0:
        raise InvalidError(f"budget is {budget}; it must be above 0")
    return _reports(lib.raddle_tune, names, kernel_file, device, progress, budget_seconds=budget, afresh=bool(afresh))


def tuning(*names: str, kernel_file: PathLike | None = None, device: DeviceLike = None) -> list[Tuned]:
    """The values that a device now uses, and where they come from."""
    return _reports(lib.raddle_tuning_show, names, kernel_file, device, False)
