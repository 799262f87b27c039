"""An exception for each status. Each is also the built-in exception that a caller would expect."""

import errno
import os


class Error(RuntimeError):
    """A failure that the library reported, in its own words."""

    __module__ = "raddle"


class InvalidError(Error, ValueError):
    """A bad argument, or a size past a limit."""


class OutOfMemoryError(Error, MemoryError):
    """On the host or the device."""


class UnavailableError(Error):
    """No such device, or a feature that this build or device lacks."""

    __module__ = "raddle"


class FileError(Error, OSError):
    """A file could not be opened, read or written."""


class MissingFileError(FileError, FileNotFoundError):
    """A file or its folder does not exist."""


class BadFileError(Error, ValueError):
    """A file is damaged, ambiguous or of another format."""


class TooBusyError(Error):
    """An event has more in it than tracking can take."""


_OF_STATUS = {1: InvalidError, 2: OutOfMemoryError, 4: UnavailableError, 5: FileError, 6: BadFileError, 8: TooBusyError}


def error_of(status: int, message: str) -> Error:
    kind = _OF_STATUS.get(status, Error)
    if kind is FileError and os.strerror(errno.ENOENT) in message:
        missing = MissingFileError(message)
        missing.errno = errno.ENOENT
        return missing
    return kind(message)
