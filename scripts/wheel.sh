#!/bin/sh
# Leaves a source archive in BUILD_FOLDER/dist, and a wheel made from it that carries the libraries it needs.
# Usage: wheel.sh BUILD_FOLDER
set -eu

tools=$(realpath -m "$1/wheel-tools") dist=$1/dist
scripts/venv.sh "$tools" scripts/wheel-requirements.txt
rm -rf "$dist"
"$tools/bin/python" -m build --outdir "$dist" .
PATH=$tools/bin:$PATH auditwheel repair --wheel-dir "$dist" "$dist"/*-linux_*.whl
rm "$dist"/*-linux_*.whl
ls -l "$dist"
