#!/bin/sh
# Netlib's six test programs for each precision named, on $RADDLE_DEVICE. They exit 0 on failure, so passes are counted.
# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"

netlib=$SYSTEM/blas
needs "$netlib/xblat1s" libblas-test
"$RADDLE" devices >devices.log || skip "there is no $RADDLE_DEVICE device"
gets_ours "$netlib/xblat1s"

# Each call on PoCL takes a round trip of its threads, so there the inputs list fewer sizes and increments.
edits=
if [ "$RADDLE_DEVICE" = opencl ] && [ -z "${RADDLE_LONG_TESTS:-}" ]; then
    edits='/NUMBER OF VALUES OF N$/{N;s/.*/3\n0 1 5/}; /NUMBER OF VALUES OF INCX/{N;s/.*/2\n1 -2/}'
fi

# run PROGRAM [INPUT]
run() {
    sed "$edits" "${2:-/dev/null}" | on_ours "$netlib/$1" >"$1.log" 2>&1 || fail "$1 ended with $?: $(tail "$1.log")"
}

for p; do
    case $p in
    s | d) level1=13 level2=16 level3=6 ;;
    *) level1=10 level2=17 level3=9 ;;
    esac
    if grep -q GEMMTR "$netlib/${p}blat3.in"; then level3=$((level3 + 1)); fi
    run "xblat1$p"
    counts "xblat1$p.log" '- PASS -' $level1
    run "x${p}cblat1"
    counts "x${p}cblat1.log" '- PASS -' 10
    for level in 2 3; do
        routines=$((level == 2 ? level2 : level3))
        run "xblat$level$p" "$netlib/${p}blat$level.in"
        counts "${p}blat$level.out" 'PASSED THE COMPUTATIONAL TESTS' $routines
        counts "${p}blat$level.out" 'PASSED THE TESTS OF ERROR-EXITS' $routines
        run "x${p}cblat$level" "$netlib/${p}in$level"
        counts "x${p}cblat$level.log" PASSED $((3 * routines))
    done
    echo "$p: all six programs pass on $RADDLE_DEVICE"
done
