#!/bin/sh
# Makes a virtual environment with the listed packages, unless it already has them.
# Usage: venv.sh FOLDER REQUIREMENTS_FILE
set -eu

cmp -s "$2" "$1/installed.txt" && exit
echo "Installing into $1: $(xargs <"$2")"
python3 -m venv "$1"
"$1/bin/pip" install --quiet --disable-pip-version-check --no-compile -r "$2"
cp "$2" "$1/installed.txt"
