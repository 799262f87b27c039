"""The `raddle` command."""

import os
import signal
import sys

from ._installation import PROGRAM, offer_nvrtc


def main() -> None:
    offer_nvrtc()
    for ignored_by_python in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(PROGRAM, ["raddle", *sys.argv[1:]])


if __name__ == "__main__":
    main()
