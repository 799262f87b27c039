#!/bin/sh
# LAPACK's own tests of its linear equations and eigenproblems, on our libblas.so.3. By default a few of them, in double
# precision and at fewer sizes; with RADDLE_LONG_TESTS set, all the tests of linear equations, in every precision.
# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"

lapack=$SYSTEM/lapack
needs "$lapack/xlintstd" liblapack-test
gets_ours "$lapack/xlintstd"

# passes PROGRAM LEAST_GROUPS <INPUT
passes() {
    on_ours "$lapack/$1" >"$1.log" 2>&1 || fail "$1 ended with status $?: $(tail "$1.log")"
    groups=$(grep -c 'passed the threshold' "$1.log" || true)
    [ "$groups" -ge "$2" ] || fail "$1 passed $groups groups, not $2: $(tail "$1.log")"
    counts "$1.log" 'End of tests' 1
    echo "$1: $groups groups pass"
}

if [ -n "${RADDLE_LONG_TESTS:-}" ]; then
    for p in s d c z; do passes xlintst$p 40 <"$lapack/${p}test.in"; done
else
    sed -E -e '2s/^7/3/; 4s/^7/3/; 3s/.*/1 5 33/; 5s/.*/1 5 33/' -e '17,${/^D(GE|PO|SY|TR|QR) /!d}' "$lapack/dtest.in" |
        passes xlintstd 8
fi
passes xeigtstd 10 <"$lapack/sep.in"
