"""The C API's structs. The class FooBar is raddle_foo_bar, and a test compares each field with the headers'."""

import operator
from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    c_char_p,
    c_double,
    c_float,
    c_int,
    c_int32,
    c_int64,
    c_uint16,
    c_uint32,
    c_uint64,
    c_void_p,
    pointer,
    sizeof,
)
from typing import Any, TypeVar

from ._errors import InvalidError

Struct = TypeVar("Struct", bound=Structure)
ProgressFunction = CFUNCTYPE(c_int, c_void_p, c_double)


def _each(kind: Any, names: str) -> tuple[tuple[str, Any], ...]:
    return tuple((name, kind) for name in names.split())


_SIZE = ("size", c_uint32)
_RESERVED = ("reserved", c_uint32)
_PROGRESS = (("progress", ProgressFunction), ("progress_context", c_void_p))
_SETTINGS = (*_each(c_int64, "probes breadth"), ("refine_factor", c_double))
_SHAPE = _each(c_int64, "rows columns")


def sized(struct: type[Struct], /, **fields: Any) -> Struct:
    """A struct with its size filled in. None leaves a default, and a number that would wrap round is refused."""
    made = struct(sizeof(struct))
    kinds = dict(struct._fields_)  # type: ignore[arg-type]
    for name, value in fields.items():
        kind = kinds[name]
        if value is None:
            continue
        if kind in (c_int32, c_int64, c_uint32, c_uint64) and kind(operator.index(value)).value != value:
            raise InvalidError(f"{name} cannot be {value}")
        setattr(made, name, pointer(value) if isinstance(value, Structure) and kind is not type(value) else value)
    return made


class Array(Structure):
    _fields_ = (
        _SIZE,
        ("type", c_int),
        ("data", c_void_p),
        *_SHAPE,
        ("row_bytes", c_int64),
        ("buffer", c_void_p),
        ("offset", c_int64),
    )
    owner: Any  # keeps the memory alive


class DeviceInfo(Structure):
    _fields_ = (
        *_each(c_char_p, "name problem model vendor architecture driver"),
        ("memory_bytes", c_int64),
        *_each(c_int32, "compute_units is_gpu flushes_denormals"),
    )


class DeviceOptions(Structure):
    _fields_ = (_SIZE, ("threads", c_uint32), ("memory_bytes", c_int64))


class IndexOptions(Structure):
    _fields_ = (
        _SIZE,
        ("dim", c_uint32),
        *_each(c_int, "metric storage"),
        ("capacity", c_int64),
        *_each(c_char_p, "variant factory"),
        ("seed", c_uint64),
    )


class SearchSettings(Structure):
    _fields_ = (_SIZE, _RESERVED, *_SETTINGS)


class IndexInfo(Structure):
    _fields_ = (
        _SIZE,
        ("dim", c_uint32),
        *_each(c_int, "metric storage"),
        *_each(c_int64, "count memory_bytes"),
        *_each(c_char_p, "variant factory"),
        *_each(c_int64, "mapped_bytes is_trained lists"),
        *_SETTINGS,
        *_each(c_int64, "centroid_dim is_on_host"),
    )


class IdSet(Structure):
    _fields_ = (_SIZE, ("kind", c_int), ("data", c_void_p), *_each(c_int64, "first count complement"))
    owner: Any


class ChangeOptions(Structure):
    _fields_ = (_SIZE, _RESERVED, *_PROGRESS)


class ReconstructOptions(Structure):
    _fields_ = (_SIZE, _RESERVED, *_PROGRESS)


class TrainOptions(Structure):
    _fields_ = (_SIZE, _RESERVED, *_PROGRESS, ("centroids", POINTER(Array)))


class SearchOptions(Structure):
    _fields_ = (
        _SIZE,
        _RESERVED,
        *_PROGRESS,
        ("filter", POINTER(IdSet)),
        ("distances_computed", c_void_p),
        ("settings", POINTER(SearchSettings)),
    )


class IndexSaveOptions(Structure):
    _fields_ = (
        _SIZE,
        ("check_only", c_uint32),
        *_PROGRESS,
        ("format", c_int),
        ("id_map", c_uint32),
        ("mapped_ids", POINTER(Array)),
    )


class IndexOpenOptions(Structure):
    _fields_ = (_SIZE, _RESERVED, *_PROGRESS, ("variant", c_char_p))


class BuildOptions(Structure):
    _fields_ = (
        _SIZE,
        ("format", c_int),
        *_PROGRESS,
        ("recall", c_double),
        *_each(c_int64, "k memory_bytes"),
        *_each(POINTER(Array), "queries training"),
        ("report", c_void_p),
        ("borrows", c_int64),
    )


class KmeansOptions(Structure):
    _fields_ = (
        _SIZE,
        ("rounds", c_uint32),
        *_PROGRESS,
        ("seed", c_uint64),
        ("spherical", c_int64),
        ("objective", POINTER(c_double)),
        ("team", c_void_p),
    )


class KnnGraphOptions(Structure):
    _fields_ = (_SIZE, ("metric", c_int), *_PROGRESS)


class Scalar(Structure):
    _fields_ = _each(c_double, "real imaginary")


class Matrix(Structure):
    _fields_ = (
        _SIZE,
        ("type", c_int),
        *_each(c_void_p, "data buffer"),
        *_each(c_int64, "offset rows columns row_step column_step"),
        ("flags", c_uint64),
        *_each(c_int64, "below above batch_step"),
        ("batch_offsets", c_void_p),
    )
    source: tuple[Any, bool]  # the operand, and whether it is transposed
    owner: Any


class BlasOptions(Structure):
    _fields_ = (_SIZE, ("flags", c_uint32), ("batch", c_int64), *_each(c_void_p, "alphas betas"))


class GraphOptions(Structure):
    _fields_ = (
        _SIZE,
        ("kind", c_int),
        *_PROGRESS,
        ("columns", c_int64),
        *_each(c_uint32, "ignores_weights reserved"),
        *_each(c_char_p, "format fields"),
        ("header", c_int),
        ("has_names", c_uint32),
    )


class GraphInfo(Structure):
    _fields_ = (
        *_each(c_int32, "kind is_weighted"),
        *_each(c_int64, "vertices arcs columns self_loops repeats"),
        *_each(c_char_p, "format layout"),
        ("has_names", c_int32),
    )


class GraphSaveOptions(Structure):
    _fields_ = (_SIZE, ("check_only", c_uint32), *_PROGRESS, ("left_out", POINTER(c_char_p)))


class GraphTask(Structure):
    _fields_ = (
        _SIZE,
        ("algorithm", c_int),
        *_PROGRESS,
        ("method", c_int),
        *_each(c_uint32, "distance improves is_weighted"),
        *_each(c_double, "damping tolerance"),
        ("most_rounds", c_int64),
        ("teleports", POINTER(Array)),
        ("source", c_int64),
        ("sources", POINTER(Array)),
        ("samples", c_int64),
        ("seed", c_uint64),
    )


class KernelOptions(Structure):
    _fields_ = (_SIZE, _RESERVED, *_each(c_char_p, "size_class text"))


class Argument(Structure):
    _fields_ = (*_each(c_void_p, "buffer value"), ("bytes", c_int64))


class ArgumentInfo(Structure):
    _fields_ = (*_each(c_char_p, "name type"), *_each(c_int32, "is_buffer is_const"))


class Tuned(Structure):
    _fields_ = (
        *_each(c_char_p, "device operation kernel precision size_class values origin"),
        *_each(c_double, "seconds seconds_before"),
        *_each(c_int64, "tried failed"),
    )


ReportFunction = CFUNCTYPE(None, c_void_p, POINTER(Tuned))
NoteFunction = CFUNCTYPE(None, c_void_p, c_char_p)
VisitFunction = CFUNCTYPE(None, c_void_p, POINTER(DeviceInfo))


class TuneOptions(Structure):
    _fields_ = (
        _SIZE,
        ("afresh", c_uint32),
        ("progress", ProgressFunction),
        ("report", ReportFunction),
        ("note", NoteFunction),
        ("context", c_void_p),
        ("names", POINTER(c_char_p)),
        ("kernel_file", c_char_p),
        *_each(c_double, "budget_seconds candidate_seconds"),
    )


class DetectorOptions(Structure):
    _fields_ = (_SIZE, ("moves_beam", c_uint32), *_each(c_float, "beam_x beam_y"))


class VeloHits(Structure):
    _fields_ = (("count", c_int64), *_each(c_void_p, "x y z id module"))


class UtHits(Structure):
    _fields_ = (("count", c_int64), *_each(c_void_p, "x_at_y0 z y_begin y_end weight id layer"))


class TrackEvent(Structure):
    _fields_ = (
        _SIZE,
        _RESERVED,
        *_each(c_void_p, "velo_banks ut_banks"),
        *_each(c_int64, "velo_bytes ut_bytes"),
        ("velo_hits", VeloHits),
        ("ut_hits", UtHits),
    )


class TrackOptions(Structure):
    _fields_ = (
        _SIZE,
        ("last_stage", c_int),
        ("keeps_hits", c_uint32),
        ("cuts", c_int),
        *_each(
            c_float, "most_scatter least_search_p least_search_pt least_p least_pt most_ut_chi2 least_vertex_tracks"
        ),
        _RESERVED,
    )


class VeloTrack(Structure):
    _fields_ = (
        ("first_hit", c_uint32),
        *_each(c_uint16, "hit_count is_backward"),
        *_each(c_float, "chi2 x y z tx ty"),
        ("covariance", c_float * 3),
        ("vertex", c_int32),
    )


class UtTrack(Structure):
    _fields_ = (*_each(c_uint32, "velo_track hit_count"), ("hits", c_uint32 * 4), *_each(c_float, "qop chi2 x y tx"))


class PrimaryVertex(Structure):
    _fields_ = (*_each(c_float, "x y z"), ("covariance", c_float * 6), *_each(c_float, "chi2 tracks"))


class TrackResult(Structure):
    _fields_ = (
        _SIZE,
        _RESERVED,
        *_each(c_int64, "velo_track_count ut_track_count vertex_count"),
        *_each(c_void_p, "velo_tracks track_hits ut_tracks vertices"),
        ("velo_hits", VeloHits),
        ("ut_hits", UtHits),
        ("narrowed_tracks", c_int64),
    )


class TrackReaderOptions(Structure):
    _fields_ = (_SIZE, _RESERVED, *_each(c_char_p, "truth format"))


class Particle(Structure):
    _fields_ = (
        *_each(c_void_p, "velo_hits ut_hits"),
        *_each(c_uint32, "velo_hit_count ut_hit_count traits"),
        ("pdg_code", c_int32),
        *_each(c_float, "p pt eta charge phi"),
        ("origin", c_float * 3),
        *_each(c_uint32, "key reserved"),
    )


class TrueVertex(Structure):
    _fields_ = (*_each(c_float, "x y z"), ("tracks", c_int32))


class TrackRecord(Structure):
    _fields_ = (
        _SIZE,
        _RESERVED,
        ("name", c_char_p),
        ("event", POINTER(TrackEvent)),
        *_each(c_int64, "particle_count vertex_count"),
        ("particles", POINTER(Particle)),
        ("vertices", c_void_p),
    )
