#!/bin/sh
# Runs the small programs that pass through the kernels under NVIDIA's compute-sanitizer.
# Usage: sanitize_cuda.sh BUILD_FOLDER
set -eu

command -v compute-sanitizer >/dev/null || {
    echo "this needs compute-sanitizer, from NVIDIA's CUDA toolkit" >&2
    exit 1
}
cd "$1/tests"
export RADDLE_DEVICE=cuda RADDLE_TUNING=''
for tool in memcheck racecheck; do
    printf '%s\n' ./test_*races | grep -v atomics | # its 5,000 groups wait for each other, for minutes under racecheck
        xargs -n 1 -P "$(nproc)" compute-sanitizer --tool "$tool" --report-api-errors no --error-exitcode 1
done
