import subprocess
import sys

import pytest
from helpers import ROOT


def test_semantic_search_finds_a_function_by_its_meaning():
    pytest.importorskip("sentence_transformers")
    command = [sys.executable, ROOT / "examples" / "semantic_search.py", "erase a folder and everything in it"]
    assert "shutil.rmtree" in subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
