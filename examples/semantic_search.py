"""Finds passages by meaning: in your text files, or by default in the documentation of Python's own functions.

pip install raddle sentence-transformers
python semantic_search.py "erase a folder and everything in it" [FILE...]
"""

import argparse
import importlib
import inspect
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from sentence_transformers import SentenceTransformer

import raddle

MODULES = "calendar heapq inspect math operator os os.path random shutil socket statistics time urllib.parse"


def documentation() -> Iterator[tuple[str, str]]:
    for module in MODULES.split():
        for name, function in inspect.getmembers(importlib.import_module(module), inspect.isroutine):
            if not name.startswith("_") and (text := inspect.getdoc(function)):
                yield f"{module}.{name}", text.split("\n\n")[0]


def paragraphs(files: list[Path]) -> Iterator[tuple[str, str]]:
    for file in files:
        yield from (
            (file.name, text) for text in re.split(r"\n\s*\n", file.read_text(errors="replace")) if text.strip()
        )


def main() -> None:
    parser = argparse.ArgumentParser(description="Finds passages by meaning.")
    parser.add_argument("question")
    parser.add_argument("files", nargs="*", type=Path)
    arguments = parser.parse_args()
    passages = list(paragraphs(arguments.files) if arguments.files else documentation())
    if not passages:
        parser.error("the files hold no text")

    # On a GPU, the embeddings and the results never leave it.
    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
    embeddings = model.encode([text for _, text in passages], convert_to_tensor=True)
    question = model.encode(arguments.question, convert_to_tensor=True)
    similarities, ids = raddle.knn(embeddings, question, min(5, len(passages)), "cosine")

    for similarity, number in zip(similarities.tolist(), ids.tolist(), strict=True):
        source, text = passages[number]
        print(f"{similarity:.2f}  {source}: {textwrap.shorten(text, 90)}")


if __name__ == "__main__":
    main()
