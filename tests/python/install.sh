#!/bin/sh
# Installs the package in each of the three ways, each into a new environment outside the checkout, and uses it.
# Usage: install.sh BUILD_FOLDER
set -eu

checkout=$PWD dist=$(realpath -m "$1/dist") scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset PYTHONPATH RADDLE_LIBRARY
# The three builds compile the same files, under different temporary folders.
export TMPDIR="$scratch" SKBUILD_BUILD_DIR=build CMAKE_C_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR="$scratch" CCACHE_NOHASHDIR=1 \
    CCACHE_DIR="$scratch/ccache" RADDLE_CACHE='' RADDLE_TUNING=''
scripts/wheel.sh "$1"

wheel=$(echo "$dist"/raddle-*-py3-none-manylinux*.whl)
[ "$(wc -c <"$wheel")" -lt 10000000 ] || { echo "FAILED: $wheel is not under 10 MB" && exit 1; }

cd "$scratch"
for source in "$wheel" "$dist"/raddle-*.tar.gz "git+file://$checkout"; do
    echo "== $source"
    python3 -m venv --clear environment
    environment/bin/pip install --quiet --disable-pip-version-check --no-cache-dir --no-compile "$source"
    PATH=$scratch/environment/bin:$PATH python "$checkout/tests/python/installed.py"
done
