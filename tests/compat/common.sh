# shellcheck shell=sh
# Runs other people's programs on the stand-ins in $COMPAT, in an empty folder. Debian's libraries are in $SYSTEM.
set -eu
tests=$(cd "$(dirname "$0")" && pwd)
export tests
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    echo "FAILED: $*"
    exit 1
}

skip() {
    echo "skipped: $*"
    exit 77
}

# needs FILE PACKAGE
needs() { [ -e "$1" ] || skip "$1 is missing (package $2)"; }

# Netlib's LAPACK is named too, since the system's may be another BLAS's own. A sanitizer has to be loaded first.
on_ours() {
    LD_LIBRARY_PATH=$COMPAT:$SYSTEM/lapack:${LD_LIBRARY_PATH:-} LD_PRELOAD=${PRELOAD:-} ASAN_OPTIONS=detect_leaks=0 "$@"
}

# gets_ours FILE: the loader gives that program or library our libblas.so.3.
gets_ours() {
    LD_LIBRARY_PATH=$COMPAT:$SYSTEM/lapack ldd "$1" | grep -qF "libblas.so.3 => $COMPAT/" || fail "$1 gets another BLAS"
}

# counts FILE WORDS NUMBER: so many lines hold the words, and none reports a failure.
counts() {
    found=$(grep -c -- "$2" "$1" || true)
    if [ "$found" != "$3" ] || grep -qi -e fail -e '\*\*\*' "$1"; then
        head -n 60 "$1"
        fail "$1 has $found lines with \"$2\", of $3, or reports a failure"
    fi
}
