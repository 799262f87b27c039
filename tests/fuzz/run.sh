#!/bin/sh
# Fuzzes each target for so many seconds. The corpus, the log and any input that fails stay in BUILD/fuzz/TARGET.
# Usage: run.sh BUILD SECONDS [TARGET...]
set -eu
build=$(cd "$1" && pwd) seconds=$2
shift 2
[ $# -gt 0 ] || set -- vectors container faiss graphs events geometry tuning directives factory listing

if [ $# -gt 1 ]; then
    printf '%s\n' "$@" | xargs -n 1 -P "${JOBS:-1}" "$0" "$build" "$seconds"
    exit
fi

mkdir -p "$build/fuzz/$1/corpus" "$build/fuzz/$1/seeds"
cd "$build/fuzz/$1"
if ! CMOCKA_TEST_ABORT=1 RADDLE_TUNING='' UBSAN_OPTIONS=print_stacktrace=1 "$build/tests/test_fuzzer" "--$1" \
    -max_total_time="$seconds" -timeout=20 corpus seeds >log 2>&1; then
    grep -v '^#[0-9]\|^INFO\|NEW_FUNC\|fuzzer::' log | head -n 40 | cut -c 1-200
    echo "$1 failed; the input is in $PWD"
    exit 1
fi
echo "$1: $(grep -o '^#[0-9]*[[:space:]]*DONE.* corp' log | awk '{ print substr($1, 2), "inputs reached", $4, "edges" }')"
