"""Stands in for Faiss: `import raddle.faiss as faiss`. docs/python-faiss.md says what differs."""

from typing import Any as _Any

from . import _gpu
from ._base import *  # noqa: F403
from ._core import *  # noqa: F403
from ._factory import *  # noqa: F403
from ._files import *  # noqa: F403
from ._files import _unpickle as _unpickle
from ._gpu import *  # noqa: F403
from ._groups import *  # noqa: F403
from ._id_map import *  # noqa: F403
from ._install import *  # noqa: F403
from ._kinds import *  # noqa: F403
from ._kmeans import *  # noqa: F403
from ._parameters import *  # noqa: F403
from ._selectors import *  # noqa: F403
from ._tools import *  # noqa: F403
from ._wrappers import *  # noqa: F403

__version__ = "1.16.1"  # of the Faiss whose interface this follows, since programs compare it


def __getattr__(name: str) -> _Any:
    if name == "__all__":
        return [it for it in globals() if not it.startswith("_")] + (_gpu.WITH_A_GPU if _gpu.get_num_gpus() else [])
    if name in _gpu.WITH_A_GPU:
        if _gpu.get_num_gpus():
            return getattr(_gpu, name)
        raise AttributeError(f"raddle.faiss lacks {name} where no GPU can be used; `raddle devices` says why")
    raise AttributeError(f"raddle.faiss lacks {name}; docs/python-faiss.md lists what it has")
