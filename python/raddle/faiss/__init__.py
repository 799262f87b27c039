"""Stands in for Faiss: `import raddle.faiss as faiss`. docs/python.md says what differs."""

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


def __getattr__(name: str) -> object:
    raise AttributeError(f"raddle.faiss lacks {name}; docs/python.md lists what it has")
