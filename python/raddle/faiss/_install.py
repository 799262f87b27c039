"""Makes this package answer to Faiss's name."""

import importlib
import importlib.util
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

__all__ = ["install"]


def _real_name(name: str) -> str:
    """Faiss's pickles name the build of it that wrote them, such as faiss.swigfaiss_avx2."""
    return __package__ if name.startswith("faiss.swigfaiss") else f"raddle.{name}"


class _Alias:
    """Finds faiss.x as raddle.faiss.x. The import system would otherwise run its file again, under the wrong parent."""

    @classmethod
    def find_spec(cls, name: str, _path: Any = None, _target: Any = None) -> ModuleSpec | None:
        if not name.startswith("faiss.") or sys.modules.get("faiss") is not sys.modules[__package__]:
            return None
        if not importlib.util.find_spec(_real_name(name)):
            raise ModuleNotFoundError(f"raddle.faiss lacks {name}", name=name)
        return ModuleSpec(name, cls)  # type: ignore[arg-type]

    @staticmethod
    def create_module(_spec: ModuleSpec) -> None:
        return None

    @staticmethod
    def exec_module(module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(_real_name(module.__name__))


def install() -> None:
    """Makes `import faiss` find this module. Call it before importing the packages that use Faiss."""
    for name in [name for name in sys.modules if name.startswith("faiss.")]:
        del sys.modules[name]
    sys.modules["faiss"] = sys.modules[__package__]
    if _Alias not in sys.meta_path:
        sys.meta_path.insert(0, _Alias)
