import os
from collections.abc import Iterator
from pathlib import Path

import faiss
import pytest
from binding import Device


@pytest.fixture(scope="session")
def device() -> Iterator[Device]:
    faiss.omp_set_num_threads(1)  # so that its graphs are the same in every run
    opened = Device(Path(os.environ["RADDLE_LIBRARY"]).resolve(), os.environ.get("RADDLE_DEVICE", "cpu"), 0)
    yield opened
    opened.close()


@pytest.fixture
def path(tmp_path: Path) -> str:
    return str(tmp_path / "index.faiss")
