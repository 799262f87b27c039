"""What Raddle needs of each array library. None is imported here: its arrays show that it has been."""

import sys
from contextlib import nullcontext
from ctypes import addressof, c_char
from typing import Any

import numpy as np
from numpy.typing import NDArray

Shape = tuple[int, ...]


class NumPy:
    """The interface, and its meaning for arrays in host memory. Types go by NumPy's names."""

    is_mutable = True

    def adopt(self, given: Any) -> Any:
        array = np.asarray(given)
        if array.dtype.isnative and array.flags.aligned:
            return array
        return array.astype(array.dtype.newbyteorder("="))

    def place(self, _array: Any) -> str:
        """ "cpu", "cuda:N", or any other word for memory that Raddle cannot reach."""
        return "cpu"

    def type(self, array: Any) -> str:
        return name_of(array.dtype)

    def address(self, array: Any) -> int:
        return address_of(array)

    def strides(self, array: Any) -> Shape:
        """In bytes."""
        return tuple(array.strides)

    def packed(self, array: Any, kind: str) -> Any:
        """The array itself if it is already packed and of that type."""
        return np.asarray(array, kind, order="C")

    def copy(self, array: Any) -> Any:
        return array.copy(order="C")

    def empty(self, _like: Any, shape: Shape, kind: str) -> Any:
        return np.empty(shape, kind)

    def joined(self, arrays: list[Any]) -> Any:
        """The rows of each in turn."""
        return np.concatenate(arrays)

    def beside(self, _array: Any) -> Any:
        """A context in which this thread can compute with the array."""
        return nullcontext()

    def to_host(self, array: Any) -> NDArray[Any]:
        return np.asarray(array)

    def from_host(self, _like: Any, array: NDArray[Any]) -> Any:
        return array

    def mark_changed(self, _array: Any) -> None:
        """Tells the library that the array is about to be written."""

    def usual(self, result: Any) -> Any:
        """A result in the type that the library's users expect."""
        return result

    def stream(self, _array: Any) -> tuple[int, object] | None:
        """The CUDA stream that orders work on the array, and its owner; None if the array is ready."""
        return None


def address_of(array: NDArray[Any]) -> int:
    try:
        buffer: Any = array
        return addressof(c_char.from_buffer(buffer))  # three times as quick, but only for packed, writable arrays
    except (TypeError, ValueError):
        return array.ctypes.data


_names: dict[Any, str] = {}


def name_of(dtype: Any) -> str:
    """NumPy works a type's name out anew each time, in microseconds."""
    return _names.get(dtype) or _names.setdefault(dtype, dtype.name)


class Torch(NumPy):
    def adopt(self, given: Any) -> Any:
        return given.detach().resolve_conj().resolve_neg()

    def place(self, array: Any) -> str:
        return "rocm" if array.is_cuda and sys.modules["torch"].version.hip else str(array.device)

    def type(self, array: Any) -> str:
        return str(array.dtype).removeprefix("torch.")

    def address(self, array: Any) -> int:
        return int(array.data_ptr())

    def strides(self, array: Any) -> Shape:
        size = array.element_size()
        return tuple(step * size for step in array.stride())

    def packed(self, array: Any, kind: str) -> Any:
        return array.to(getattr(sys.modules["torch"], kind)).contiguous()

    def copy(self, array: Any) -> Any:
        return array.clone(memory_format=sys.modules["torch"].contiguous_format)

    def empty(self, like: Any, shape: Shape, kind: str) -> Any:
        return like.new_empty(shape, dtype=getattr(sys.modules["torch"], kind))

    def joined(self, arrays: list[Any]) -> Any:
        return sys.modules["torch"].cat(arrays)

    def to_host(self, array: Any) -> NDArray[Any]:
        return np.asarray((array.float() if self.type(array) == "bfloat16" else array).cpu())

    def from_host(self, like: Any, array: NDArray[Any]) -> Any:
        return sys.modules["torch"].from_numpy(array).to(like.device)

    def mark_changed(self, array: Any) -> None:
        """So that a backward pass that needs the old values fails, as it would after an operation of PyTorch's."""
        if not array.is_inference():
            sys.modules["torch"].autograd.graph.increment_version(array)

    def stream(self, array: Any) -> tuple[int, object] | None:
        current = sys.modules["torch"].cuda.current_stream(array.device)
        return current.cuda_stream, current


class CuPy(NumPy):
    def adopt(self, given: Any) -> Any:
        return given

    def place(self, array: Any) -> str:
        return "rocm" if sys.modules["cupy"].cuda.runtime.is_hip else f"cuda:{array.device.id}"

    def address(self, array: Any) -> int:
        return int(array.data.ptr)

    def packed(self, array: Any, kind: str) -> Any:
        with array.device:
            return array.astype(kind, order="C", copy=False)

    def copy(self, array: Any) -> Any:
        with array.device:
            return array.copy(order="C")

    def empty(self, like: Any, shape: Shape, kind: str) -> Any:
        with like.device:
            return sys.modules["cupy"].empty(shape, kind)

    def joined(self, arrays: list[Any]) -> Any:
        with arrays[0].device:
            return sys.modules["cupy"].concatenate(arrays)

    def beside(self, array: Any) -> Any:
        return array.device

    def to_host(self, array: Any) -> NDArray[Any]:
        return np.asarray(array.get())

    def from_host(self, like: Any, array: NDArray[Any]) -> Any:
        with like.device:
            return sys.modules["cupy"].asarray(array)

    def stream(self, array: Any) -> tuple[int, object] | None:
        with array.device:
            current = sys.modules["cupy"].cuda.get_current_stream()
        return current.ptr, current


class Jax(NumPy):
    """JAX shows no stream, so its arrays are waited for. Results go into new arrays that nobody has yet seen."""

    is_mutable = False

    def adopt(self, given: Any) -> Any:
        return given

    def place(self, array: Any) -> str:
        first, *others = array.devices()
        if others:
            return "several"
        return f"cuda:{first.local_hardware_id}" if "cuda" in first.client.platform_version else str(first.platform)

    def address(self, array: Any) -> int:
        return int(array.block_until_ready().unsafe_buffer_pointer())

    def strides(self, array: Any) -> Shape:
        steps = [array.dtype.itemsize]
        for length in array.shape[::-1]:
            steps.insert(0, steps[0] * length)
        return tuple(steps[1:])

    def _with_64_bits(self) -> Any:
        jax = sys.modules["jax"]
        return (jax if hasattr(jax, "enable_x64") else jax.experimental).enable_x64(True)  # it moved in 0.8

    def packed(self, array: Any, kind: str) -> Any:
        with self._with_64_bits():
            return array.astype(kind)

    def copy(self, array: Any) -> Any:
        with self._with_64_bits():
            return array.copy()

    def empty(self, like: Any, shape: Shape, kind: str) -> Any:
        with self._with_64_bits():
            return sys.modules["jax"].numpy.zeros(shape, kind, device=next(iter(like.devices())))

    def joined(self, arrays: list[Any]) -> Any:
        with self._with_64_bits():
            return sys.modules["jax"].numpy.concatenate(arrays)

    def from_host(self, like: Any, array: NDArray[Any]) -> Any:
        with self._with_64_bits():
            return sys.modules["jax"].device_put(array, next(iter(like.devices())))

    def usual(self, result: Any) -> Any:
        """Unless 64 bits are turned on, JAX warns at each use of them. Ids that need them keep them."""
        if result.dtype not in (np.int64, np.float64) or sys.modules["jax"].config.jax_enable_x64:
            return result
        with self._with_64_bits():
            if result.dtype == np.float64:
                return result.astype(np.float32)
            narrow = result.astype(np.int32)
            return narrow if (narrow == result).all() else result


NUMPY = NumPy()
_OTHERS = (("torch", "Tensor", Torch()), ("cupy", "ndarray", CuPy()), ("jax", "Array", Jax()))


def library_of(given: object) -> NumPy:
    if type(given) is not np.ndarray:
        for module, name, library in _OTHERS:
            if isinstance(given, getattr(sys.modules.get(module), name, ())):
                return library
    return NUMPY
