"""The package against the C headers, and how it loads."""

import ctypes
import re
import subprocess

import numpy as np
from helpers import ROOT, in_new_process

import raddle
from raddle import _arrays, _structs


def test_every_struct_is_laid_out_as_in_the_headers(tmp_path):
    lines = ["#include <stddef.h>", "#include <raddle/raddle.h>"]
    lines.append("#define KIND(x) _Generic((x), float: 1, double: 1, default: 0)")
    for name, struct in vars(_structs).items():
        if not (isinstance(struct, type) and hasattr(struct, "_fields_")):
            continue
        c_name = "raddle" + re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), name)
        lines.append(f'_Static_assert(sizeof({c_name}) == {ctypes.sizeof(struct)}, "{name}");')
        for field, kind in struct._fields_:
            member, is_real = f"(({c_name} *)0)->{field}", int(kind in (ctypes.c_float, ctypes.c_double))
            place = f"offsetof({c_name}, {field}) == {getattr(struct, field).offset}"
            size = f"sizeof {member} == {ctypes.sizeof(kind)}"
            lines.append(f'_Static_assert({place} && {size} && KIND({member}) == {is_real}, "{name}.{field}");')
    assert len(lines) > 300
    (tmp_path / "layout.c").write_text("\n".join(lines))
    subprocess.run(["cc", "-fsyntax-only", "-I", ROOT / "include", tmp_path / "layout.c"], check=True)


def test_every_public_name_exists():
    assert all(getattr(raddle, name) for name in dir(raddle))


def test_importing_starts_no_driver():
    maps = in_new_process("""
        import raddle, raddle.blas, raddle.faiss, raddle.graph, raddle.track
        raddle.Index, raddle.faiss.IndexFlatL2(4).add([[1, 2, 3, 4]])
        print(open("/proc/self/maps").read())
    """)
    assert "libraddle" in maps
    assert not re.search("libcuda|libOpenCL|libnvrtc", maps)


def test_nvrtc_is_offered_from_wheels_of_either_layout(tmp_path):
    folders = [tmp_path / "nvidia" / name / "lib" for name in ("cuda_nvrtc", "cu13")]
    for folder in folders:
        folder.mkdir(parents=True)
        (folder / "libnvrtc.so.12").touch()
    offered = in_new_process(
        f"""
        import os, sys, raddle
        sys.path.append("{tmp_path}")
        raddle.devices()
        print(os.environ["RADDLE_NVRTC_PATH"], end="")
        """,
        RADDLE_NVRTC_PATH="/mine",
    ).split(":")
    assert offered[0] == "/mine"
    assert set(map(str, folders)) <= set(offered)


def test_a_quick_view_has_the_bytes_of_the_struct():
    rows = np.zeros((3, 5), np.int64)
    assert _arrays.quick_view(rows, "int64") == bytes(_arrays.host_view(rows))
