"""Particle tracking in LHCb's VELO and UT. Units are mm and MeV.

for found in raddle.track.reconstruct("minbias", geometry="geometry"):
    print(found.event.name, len(found.velo_tracks), 1 / found.ut_tracks["qop"])
"""

import itertools
import os
import warnings
from collections import deque
from collections.abc import Iterable, Iterator
from ctypes import byref, c_int64, c_uint64, string_at
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _structs
from ._arrays import column
from ._device import DeviceLike, device_of
from ._errors import BadFileError, FileError, InvalidError, TooBusyError
from ._native import Handle, PathLike, check, choice, handle_type, lib, text
from ._structs import sized

__all__ = ["Event", "Particle", "Tracks", "read", "reconstruct", "simulate"]

_STAGES = ("all", "velo-hits", "velo-tracks", "velo-fits", "vertices", "ut-hits", "ut-tracks")
_CUTS = {name for name, *_ in _structs.TrackOptions._fields_ if name.startswith(("most_", "least_"))}
_WHOLE_COLUMNS = {"id": "uint32", "module": "uint8", "layer": "uint8"}  # these may be left out
_VELO_TRACK, _UT_TRACK, _VERTEX = map(np.dtype, (_structs.VeloTrack, _structs.UtTrack, _structs.PrimaryVertex))
_GPU_BATCHES = 3
_Reader = handle_type("raddle_track_reader_close")
_Detector = handle_type("raddle_detector_close")
_Batch = handle_type("raddle_track_batch_free")

Hits = dict[str, NDArray[Any]]


class Particle(NamedTuple):
    """What truly crossed the detector. `traits` has the bits of track_reader.h."""

    velo_hits: NDArray[np.uint32]
    ut_hits: NDArray[np.uint32]
    traits: int
    pdg_code: int
    p: float
    pt: float
    eta: float
    charge: float
    phi: float


@dataclass(eq=False)
class Event:
    """Each detector's data is raw banks, or hits as columns by name: a dict, a record array or a data frame.

    The VELO's columns are x, y and z, and perhaps id and module. The UT's are x_at_y0, z, y_begin, y_end and weight,
    and perhaps id and layer.
    """

    name: str = ""
    velo_banks: bytes | None = None
    ut_banks: bytes | None = None
    velo_hits: Any = None
    ut_hits: Any = None
    particles: list[Particle] | None = None
    true_vertices: NDArray[Any] | None = None
    is_simulated: bool = False  # so that its banks are those of the built-in detector

    def __repr__(self) -> str:
        return f"<raddle.track.Event {self.name}>"


class Tracks(NamedTuple):
    """What was found in one event. The tracks and vertices are record arrays, with the fields of track.h."""

    event: Event
    velo_tracks: NDArray[Any]
    track_hits: NDArray[np.uint32]
    ut_tracks: NDArray[Any]
    vertices: NDArray[Any]
    velo_hits: Hits | None  # if they were kept
    ut_hits: Hits | None
    narrowed_tracks: int

    def hits_of(self, velo_track: int) -> NDArray[np.uint32]:
        """The ids of a VELO track's hits, from high z to low."""
        first, count = self.velo_tracks[["first_hit", "hit_count"]][velo_track].item()
        return self.track_hits[first : first + count]


def _copy(address: int | None, count: int, kind: Any) -> NDArray[Any]:
    dtype = np.dtype(kind)
    return np.frombuffer(bytearray(string_at(address or 0, count * dtype.itemsize)), dtype)


def _columns_of(hits: Any) -> Hits | None:
    names = [name for name, *_ in hits._fields_[1:] if getattr(hits, name)]
    return {name: _copy(getattr(hits, name), hits.count, _WHOLE_COLUMNS.get(name, "float32")) for name in names} or None


def _hits_from(kind: Any, given: Any, kept: list[Any]) -> Any:
    hits = kind()
    if given is None:
        return hits
    present = {str(name).lower(): name for name in getattr(getattr(given, "dtype", None), "names", None) or given}
    lengths = set()
    for name, *_ in kind._fields_[1:]:
        if name in present:
            kept.append(
                values := column(given[present[name]], f"hits' values of {name}", _WHOLE_COLUMNS.get(name, "float32"))
            )
            lengths.add(len(values))
            setattr(hits, name, values.ctypes.data)
        elif name not in _WHOLE_COLUMNS:
            raise InvalidError(f"the hits have no column {name}")
    if len(lengths) > 1:
        raise InvalidError(f"the hits' columns have different lengths: {sorted(lengths)}")
    hits.count = lengths.pop()
    return hits


def _particle(it: _structs.Particle) -> Particle:
    hits = _copy(it.velo_hits, it.velo_hit_count, "uint32"), _copy(it.ut_hits, it.ut_hit_count, "uint32")
    return Particle(*hits, it.traits, it.pdg_code, it.p, it.pt, it.eta, it.charge, it.phi)


def _events(reader: Handle, has_truth: bool, is_simulated: bool) -> Iterator[Event]:
    while True:
        record = sized(_structs.TrackRecord)
        try:
            check(lib.raddle_track_reader_next(reader, byref(record)))
        except (BadFileError, FileError) as failure:
            warnings.warn(str(failure), stacklevel=2)
        if not record.name:
            return
        if not record.event:
            continue
        data = record.event[0]
        event = Event(os.fsdecode(record.name), is_simulated=is_simulated)
        event.velo_banks = string_at(data.velo_banks, data.velo_bytes) if data.velo_banks else None
        event.ut_banks = string_at(data.ut_banks, data.ut_bytes) if data.ut_banks else None
        event.velo_hits, event.ut_hits = _columns_of(data.velo_hits), _columns_of(data.ut_hits)
        if has_truth and record.particles:
            event.particles = [_particle(record.particles[number]) for number in range(record.particle_count)]
        if has_truth and record.vertices:
            event.true_vertices = _copy(record.vertices, record.vertex_count, _structs.TrueVertex)
        yield event


def read(path: PathLike, *, truth: PathLike | bool = False, format: str | None = None) -> Iterator[Event]:  # noqa: A002
    """The events of a folder of banks, or of MDF, JSON or CSV. A damaged one is skipped, with a warning that names it.

    `truth` is a folder, or True for what lies with the events.
    """
    reader, folder = _Reader(), None if isinstance(truth, bool) else truth
    options = sized(_structs.TrackReaderOptions, truth=text(folder), format=text(format))
    check(lib.raddle_track_reader_open(text(path), byref(options), byref(reader)))
    return _events(reader, bool(truth), False)


def simulate(count: int, seed: int = 0, *, truth: bool = True) -> Iterator[Event]:
    """Events of the built-in detector. Each depends only on the seed and its number."""
    reader = _Reader()
    check(lib.raddle_track_reader_simulate(c_int64(count), c_uint64(seed), byref(reader)))
    return _events(reader, truth, True)


def _add(batch: Handle, event: Event, has_geometry: bool) -> bool:
    if (event.velo_banks or event.ut_banks) and not (has_geometry or event.is_simulated):
        raise InvalidError(f"event {event.name} holds raw banks, which need a geometry")
    kept: list[Any] = []
    data = sized(_structs.TrackEvent)
    data.velo_hits = _hits_from(_structs.VeloHits, event.velo_hits, kept)
    data.ut_hits = _hits_from(_structs.UtHits, event.ut_hits, kept)
    for detector, banks in ("velo", event.velo_banks), ("ut", event.ut_banks):
        if banks is not None:
            kept.append(view := np.frombuffer(banks, np.uint8))
            setattr(data, f"{detector}_banks", view.ctypes.data)
            setattr(data, f"{detector}_bytes", len(view))
    try:
        check(lib.raddle_track_batch_add(batch, byref(data), None))
    except (BadFileError, TooBusyError) as failure:
        warnings.warn(f"event {event.name}: {failure}", stacklevel=2)
        return False
    return True


def _results(batch: Handle, events: list[Event]) -> Iterator[Tracks]:
    for number, event in enumerate(events):
        found = sized(_structs.TrackResult)
        try:
            check(lib.raddle_track_batch_result(batch, c_int64(number), byref(found)))
        except TooBusyError as failure:
            warnings.warn(f"event {event.name}: {failure}", stacklevel=2)
            continue
        velo_tracks = _copy(found.velo_tracks, found.velo_track_count, _VELO_TRACK)
        yield Tracks(
            event,
            velo_tracks,
            _copy(
                found.track_hits, int((velo_tracks["first_hit"] + velo_tracks["hit_count"]).max(initial=0)), "uint32"
            ),
            _copy(found.ut_tracks, found.ut_track_count, _UT_TRACK),
            _copy(found.vertices, found.vertex_count, _VERTEX),
            _columns_of(found.velo_hits),
            _columns_of(found.ut_hits),
            found.narrowed_tracks,
        )


def _flow(events: Iterator[Event], batches: list[Handle], size: int, has_geometry: bool) -> Iterator[Tracks]:
    """Fills one batch while the others run."""
    running: deque[tuple[Handle, list[Event]]] = deque()
    for batch in itertools.cycle(batches):
        if len(running) == len(batches):
            yield from _results(*running.popleft())
        if not (offered := list(itertools.islice(events, size))):
            break
        lib.raddle_track_batch_clear(batch)
        running.append((batch, [event for event in offered if _add(batch, event, has_geometry)]))
        check(lib.raddle_track_batch_start(batch))
    for started in running:
        yield from _results(*started)


def reconstruct(
    events: PathLike | Event | Iterable[Event],
    geometry: PathLike | None = None,
    *,
    last_stage: str = "all",
    cuts: str = "loose",
    keep_hits: bool = False,
    beam: tuple[float, float] | None = None,
    batch_size: int | None = None,
    device: DeviceLike = None,
    **single_cuts: float,
) -> Iterator[Tracks]:
    """Yields each event's tracks and vertices, in order. One that is damaged or too busy is skipped, with a warning.

    `geometry` is a folder of Allen's geometry files, which real raw banks need. `cuts` is "loose" or "tight", and
    further keywords replace single ones, such as least_pt=400.
    """
    if unknown := single_cuts.keys() - _CUTS:
        raise TypeError(f"there is no cut {unknown.pop()}; there are {', '.join(sorted(_CUTS))}")
    if batch_size is not None and batch_size < 1:
        raise InvalidError(f"batch_size is {batch_size}; it must be at least 1")
    codes = {"last_stage": choice("last_stage", last_stage, _STAGES), "cuts": choice("cuts", cuts, ("loose", "tight"))}
    single_cuts = {name: -1 if value == 0 else value for name, value in single_cuts.items()}  # C takes 0 for a default
    options = sized(_structs.TrackOptions, keeps_hits=bool(keep_hits), **codes, **single_cuts)
    placing = sized(_structs.DetectorOptions)
    if beam is not None:
        placing.moves_beam, (placing.beam_x, placing.beam_y) = True, beam
    device, detector = device_of(device), _Detector()
    check(lib.raddle_detector_open(device._handle, text(geometry), byref(placing), byref(detector)))
    batches = [_Batch() for _ in range(_GPU_BATCHES if device.info.is_gpu else 1)]
    for batch in batches:
        check(lib.raddle_track_batch_create(detector, byref(options), byref(batch)))
    if isinstance(events, str | bytes | os.PathLike):
        events = read(events)
    source = iter([events] if isinstance(events, Event) else events)
    return _flow(source, batches, batch_size or lib.raddle_track_batch_good_size(batches[0]), geometry is not None)
