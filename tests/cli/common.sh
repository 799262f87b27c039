# shellcheck shell=sh
# What the tests of the program share. Each runs in an empty folder, and finds the program in $RADDLE.
set -eu
tests=$(cd "$(dirname "$0")" && pwd)
export tests RADDLE_DEVICE=cpu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    printf 'FAILED: %s\n' "$*"
    tail -n 20 out err 2>/dev/null
    exit 1
}

skip() {
    echo "skipped: $*"
    exit 77
}

# exits STATUS ARGUMENTS...: runs the program, and leaves what it wrote in the files out and err.
exits() {
    wanted=$1 status=0
    shift
    echo "raddle $*"
    "$RADDLE" "$@" >out 2>err || status=$?
    [ "$status" = "$wanted" ] || fail "the status is $status, not $wanted"
    ! grep -q 'Sanitizer\|runtime error' err || fail "a sanitizer spoke"
}

ok() { exits 0 "$@"; }

says() { grep -qF -- "$1" err || fail "standard error lacks: $1"; }

# holds FILE TEXT, where the text has a space for each tab and a bar between lines.
holds() { [ "$(tr '\t' ' ' <"$1" | paste -sd '|')" = "$2" ] || fail "$1 is not: $2"; }

# column NAME: the cells under that heading in the file out, with spaces between them.
column() {
    awk -F '\t' -v name="$1" 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) at = i } NR > 1 { print $at }' out |
        paste -sd ' '
}

# refuses STATUS WORDS ARGUMENTS...
refuses() {
    code=$1 words=$2
    shift 2
    exits "$code" "$@"
    says "$words"
    [ ! -s out ] || fail "it printed results"
}

# numbers ROWS COLUMNS: repeatable whole numbers below 251, as CSV.
numbers() {
    awk -v rows="$1" -v columns="$2" 'BEGIN {
        x = rows
        for (i = 0; i < rows * columns; i++) {
            x = x * 16807 % 2147483647
            printf "%d%s", x % 251, (i + 1) % columns ? "," : "\n"
        }
    }'
}

printf '0,0\n3,4\n1,0\n0,2\n' >base.csv
printf '1,1\n3,3\n' >queries.csv
