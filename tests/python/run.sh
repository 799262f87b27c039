#!/bin/sh
# Runs pytest on the package's source and a built library, with the packages of requirements-NAME.txt.
# Usage: run.sh BUILD_FOLDER NAME PYTEST_ARGUMENT...
set -eu

build=$(realpath "$1") name=$2
shift 2
scripts/venv.sh "$build/python-$name" "tests/python/requirements-$name.txt"
RADDLE_LIBRARY=$build/libraddle.so RADDLE_CACHE=$build/kernel-cache RADDLE_TUNING='' POCL_WORK_GROUP_SPECIALIZATION=0 \
    PYTHONPATH=$PWD/python HYPOTHESIS_STORAGE_DIRECTORY=$build/hypothesis "$build/python-$name/bin/pytest" --quiet "$@"
