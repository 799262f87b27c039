"""Setting search parameters by name, through any nest or group."""

from typing import Any

from .._errors import InvalidError
from ._base import Lacking
from ._groups import Group
from ._id_map import IdMap
from ._kinds import IndexHNSW, Lists
from ._wrappers import IndexRefine, Wrapper

__all__ = ["GpuParameterSpace", "ParameterSpace"]


class ParameterSpace(Lacking):
    """It sets parameters. To explore them, use `raddle.Index.build` with a recall."""

    verbose = 1

    def initialize(self, _index: Any, /) -> None:
        pass

    def set_index_parameters(self, index: Any, param_string: str) -> None:
        """From text such as "nprobe=16,k_factor_rf=4"."""
        for setting in param_string.replace(",", " ").split():
            name, _, value = setting.partition("=")
            try:
                number = float(value)
            except ValueError:
                raise InvalidError(f"{setting!r} is not NAME=NUMBER") from None
            self.set_index_parameter(index, name, number)

    def set_index_parameter(self, index: Any, name: str, val: float) -> None:
        if name == "verbose":
            index.verbose = bool(val)
        elif isinstance(index, Group):
            for number in range(index.count()):
                self.set_index_parameter(index.at(number), name, val)
        elif isinstance(index, IndexRefine) and name in ("k_factor_rf", "k_factor"):
            index.k_factor = val
        elif isinstance(index, Wrapper | IdMap):
            self.set_index_parameter(index._inner, name, val)
        elif isinstance(index, Lists) and name == "nprobe":
            index.nprobe = int(val)
        elif isinstance(index, Lists) and (name.startswith("quantizer_") or name in ("efSearch", "efConstruction")):
            self.set_index_parameter(index._core.quantizer, name.removeprefix("quantizer_"), val)
        elif isinstance(index, IndexHNSW) and name in ("efSearch", "efConstruction"):
            setattr(index.hnsw, name, int(val))
        else:
            raise InvalidError(f"{type(index).__name__} of raddle.faiss has no parameter {name}")


GpuParameterSpace = ParameterSpace
