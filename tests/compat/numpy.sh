#!/bin/sh
# Debian's NumPy, and through it Debian's LAPACK, on our libblas.so.3.
# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"

needs /usr/lib/python3/dist-packages/numpy python3-numpy
on_ours /usr/bin/python3 "$tests/linear_algebra.py"
