"""Stands in for Faiss: `import raddle.faiss as faiss`. docs/python-faiss.md says what differs."""

from typing import TYPE_CHECKING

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

if TYPE_CHECKING:
    from ._gpu import StandardGpuResources as StandardGpuResources

__version__ = "1.16.1"  # of the Faiss whose interface this follows, since programs compare it


def __getattr__(name: str) -> object:
    if name == "StandardGpuResources":  # programs test for it to learn whether there is a GPU
        if _gpu.get_num_gpus():
            return _gpu.StandardGpuResources
        raise AttributeError(f"raddle.faiss lacks {name} where no GPU can be used; `raddle devices` says why")
    raise AttributeError(f"raddle.faiss lacks {name}; docs/python-faiss.md lists what it has")
