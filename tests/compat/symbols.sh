#!/bin/sh
# A stand-in exports the C and Fortran symbols of the library that it stands in for, and no others.
# Usage: symbols.sh PATH_UNDER_SYSTEM PACKAGE
# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"

needs "$SYSTEM/$1" "$2"
exports() { nm --dynamic --defined-only "$1" | awk '$3 !~ /^(_Z|__odr_asan)/ { print $3 }' | sort; }
exports "$SYSTEM/$1" >theirs
exports "$COMPAT/${1##*/}" >ours
grep -qi dgemm theirs || fail "no symbols were found"
grep -q gemmtr theirs || sed -i /gemmtr/d ours # which came with the reference BLAS 3.12.1
diff theirs ours || fail "the symbols differ"
