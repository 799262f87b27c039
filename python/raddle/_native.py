"""The library, and how to call it. ctypes lets go of the GIL for each call."""

import os
from collections.abc import Sequence
from ctypes import CDLL, POINTER, c_char_p, c_float, c_int64, c_void_p
from typing import Any, ClassVar

from . import _structs
from ._errors import InvalidError, error_of
from ._installation import LIBRARY

PathLike = str | bytes | os.PathLike[str]

# Arguments that have no declared type are passed as ctypes objects, since a bare int would be cut to 32 bits.
lib = CDLL(LIBRARY)
lib.raddle_version.restype = lib.raddle_last_error.restype = c_char_p
lib.raddle_device_describe.restype = POINTER(_structs.DeviceInfo)
lib.raddle_graph_describe.restype = POINTER(_structs.GraphInfo)
lib.raddle_kernel_argument.restype = POINTER(_structs.ArgumentInfo)
lib.raddle_track_batch_good_size.restype = c_int64
lib.raddle_matches_offsets.restype = lib.raddle_matches_ids.restype = POINTER(c_int64)
lib.raddle_matches_distances.restype = POINTER(c_float)

__version__: str = lib.raddle_version().decode()


def check(status: int) -> None:
    if status:
        raise error_of(status, lib.raddle_last_error().decode(errors="replace"))


class Handle(c_void_p):
    """An object of the library's. It is freed with its last reference, so never while a call is using it."""

    free: ClassVar[Any]

    def __del__(self) -> None:
        self.free(self)

    def __reduce__(self) -> Any:
        raise TypeError("an object on a device cannot be pickled or copied")


def handle_type(free: str) -> type[Handle]:
    return type("Handle", (Handle,), {"free": staticmethod(getattr(lib, free))})


def text(value: PathLike | None) -> bytes | None:
    """A path or a name for C, which would take a null character for its end."""
    if value is None:
        return None
    encoded = os.fsencode(value)
    if b"\0" in encoded:
        raise InvalidError(f"{value!r} holds a null character")
    return encoded


def choice(what: str, given: str, names: Sequence[str]) -> int:
    """The value of an enum whose members have these names, in order."""
    if isinstance(given, str) and given.lower() in names:
        return names.index(given.lower())
    raise InvalidError(f"{what} is {given!r}; it must be one of {', '.join(names)}")
