"""Where the compiled parts are: Raddle's own, and NVIDIA's compiler."""

import os
import sys
from pathlib import Path

FOLDER = Path(__file__).parent
LIBRARY = os.environ.get("RADDLE_LIBRARY") or str(FOLDER / "libraddle.so.0")
PROGRAM = Path(LIBRARY).with_name("raddle")


def offer_nvrtc() -> None:
    """Names the folders of NVIDIA's wheels, PyTorch's included. The library takes the release that suits the driver."""
    folders = os.environ.get("RADDLE_NVRTC_PATH", "").split(":")
    for root in sys.path:
        folders += (str(file.parent.absolute()) for file in Path(root, "nvidia").glob("*/lib/libnvrtc.so.*"))
    folders += (str(file.parent) for file in Path(sys.prefix, "lib").glob("libnvrtc.so.*"))  # conda's
    if any(folders):
        os.environ["RADDLE_NVRTC_PATH"] = ":".join(filter(None, dict.fromkeys(folders)))
