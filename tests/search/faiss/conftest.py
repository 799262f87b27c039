import os
from pathlib import Path

import faiss
import pytest

from raddle import Device


@pytest.fixture(scope="session")
def device() -> Device:
    faiss.omp_set_num_threads(1)  # so that its graphs are the same in every run
    if faiss.SIMDConfig.get_level() == faiss.SIMDLevel_AVX512_SPR:  # which rounds SQbf16's queries too
        faiss.SIMDConfig.set_level(faiss.SIMDLevel_AVX512)
    return Device(os.environ.get("RADDLE_DEVICE", "cpu"))


@pytest.fixture
def path(tmp_path: Path) -> str:
    return str(tmp_path / "index.faiss")
