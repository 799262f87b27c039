#!/bin/sh
# Exchanges files with Faiss itself, which it installs into the build folder. `make test-faiss` calls it.
# Usage: run.sh BUILD_FOLDER [PYTEST_ARGUMENT...]
set -eu

here=$(dirname "$0") build=$1
shift
tools=$build/faiss-tools

if ! cmp -s "$here/requirements.txt" "$tools/installed.txt"; then
    echo "Installing into $tools: $(xargs <"$here/requirements.txt")"
    python3 -m venv "$tools"
    "$tools/bin/pip" install --quiet --disable-pip-version-check -r "$here/requirements.txt"
    cp "$here/requirements.txt" "$tools/installed.txt"
fi
RADDLE_LIBRARY=$build/libraddle.so RADDLE_CACHE=$build/kernel-cache PYTHONPATH=$here/../../../bench \
    "$tools/bin/pytest" --quiet -p no:cacheprovider "$here" "$@"
