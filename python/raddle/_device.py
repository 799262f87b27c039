"""Devices, and their buffers and queues."""

import os
import threading
from ctypes import byref, c_int64, c_void_p
from typing import Any, NamedTuple

from . import _structs
from ._errors import UnavailableError
from ._installation import offer_nvrtc
from ._native import Handle, check, handle_type, lib, text
from ._structs import sized

_DeviceHandle = handle_type("raddle_device_close")
_Buffer = handle_type("raddle_buffer_free")
_Queue = handle_type("raddle_queue_free")
_KEPT_STREAMS = 32


class DeviceInfo(NamedTuple):
    name: str
    problem: str | None  # why it cannot be used
    model: str
    vendor: str
    architecture: str
    driver: str
    memory_bytes: int
    compute_units: int
    is_gpu: bool


def _info_of(info: _structs.DeviceInfo) -> DeviceInfo:
    fields: list[Any] = [getattr(info, name) for name in DeviceInfo._fields[:-1]]
    fields = [field.decode(errors="replace") if isinstance(field, bytes) else field for field in fields]
    return DeviceInfo._make([*fields, bool(info.is_gpu)])


def devices() -> list[DeviceInfo]:
    """Every device, and for each back end that has none, an entry whose `problem` says why."""
    offer_nvrtc()
    found: list[DeviceInfo] = []
    check(lib.raddle_device_list(_structs.VisitFunction(lambda _, info: found.append(_info_of(info[0]))), None))
    return found


DeviceInfo.__module__ = "raddle"  # pickles name it


class Device:
    """A processor: "cpu", "cuda[:N]" or "opencl[:N]". The default is $RADDLE_DEVICE, else the best GPU, else the CPU.

    Wherever a device is taken, its name will do. Make one of your own to limit the host threads, or the memory
    that it may hold; an index that does not fit stays on the host.
    """

    __module__ = "raddle"  # pickles name it

    def __init__(self, name: str | None = None, threads: int | None = None, memory_bytes: int | None = None) -> None:
        if name != "cpu":
            offer_nvrtc()
        self._handle = _DeviceHandle()
        options = sized(_structs.DeviceOptions, threads=threads, memory_bytes=memory_bytes)
        check(lib.raddle_device_open(text(name), byref(options), byref(self._handle)))
        self._limits = threads, memory_bytes
        self._queues = threading.local()
        self.info = _info_of(lib.raddle_device_describe(self._handle)[0])
        self.name = self.info.name

    def __repr__(self) -> str:
        return f"<raddle.Device {self.name}: {self.info.model}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Device, (self.name, *self._limits)

    def _buffer(self, size: int, address: int | None = None) -> Handle:
        """New memory, or the caller's at an address."""
        buffer = _Buffer()
        if address is None:
            check(lib.raddle_buffer_create(self._handle, c_int64(size), byref(buffer)))
        else:
            check(lib.raddle_buffer_adopt(self._handle, c_void_p(address), c_int64(size), byref(buffer)))
        return buffer

    def _queue(self, stream: int | None = None, owner: object = None) -> Handle:
        """This thread's own queue, or its queue on a CUDA stream. They are kept, because freeing one waits for it."""
        kept: dict[int | None, Handle] = self._queues.__dict__.setdefault("kept", {})
        if stream not in kept:
            queue = _Queue()
            if stream is None:
                check(lib.raddle_queue_create(self._handle, byref(queue)))
            else:
                check(lib.raddle_queue_adopt(self._handle, c_void_p(stream), byref(queue)))
            vars(queue)["owner"] = owner  # a stream must outlive its queue
            if len(kept) == _KEPT_STREAMS:
                del kept[next(iter(kept))]
            kept[stream] = queue
        return kept[stream]


DeviceLike = Device | str | None
_opened: dict[str | None, Device] = {}
os.register_at_fork(after_in_child=_opened.clear)


def device_of(device: DeviceLike, place: str = "cpu") -> Device:
    """The device that was asked for; by default the GPU that holds the arrays, if one does."""
    if isinstance(device, Device):
        return device
    name = str(device) if device is not None else place if place.startswith("cuda") else None  # torch.device will do
    if name not in _opened:
        made = Device(name)
        _opened.setdefault(name, _opened.setdefault(made.name, made))
    return _opened[name]


def device_or_default(name: str, limits: tuple[int | None, ...] = ()) -> Device:
    """For a pickle, which may come from another machine."""
    try:
        return Device(name, *limits) if any(limits) else device_of(name)
    except UnavailableError:
        return device_of(None)
