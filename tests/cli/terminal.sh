#!/bin/sh
# The progress bar, and signals.
# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"

script -qec true /dev/null </dev/null || skip 'no pseudo-terminal can be made here'
numbers 3000 100 >base.csv

# The reader holds the first piece's rows back, so the bar is due when the second piece reports.
search="'$RADDLE' search base.csv base.csv -k 1500 | { sleep 1; head -n 4200000 >/dev/null; }"
script -qec "$search" /dev/null </dev/null >out
grep -q 'searching \[#* *\] *[0-9]*%' out || fail "no bar on a terminal"
sh -c "$search" 2>err
! grep -q searching err || fail "a bar was drawn into a file"

# Once a row has come, the search is under way; it cannot end before the pipe is read. A shell starts background jobs
# with SIGINT ignored, which env undoes.
mkfifo rows
for signal in INT:130 TERM:143; do
    env --default-signal=INT "$RADDLE" search base.csv base.csv -k 100 --distances unfinished.npy >rows 2>err &
    {
        read -r _
        kill -s "${signal%:*}" $!
        cat >out
    } <rows
    status=0
    wait $! || status=$?
    [ "$status" = "${signal#*:}" ] || fail "the status is $status after SIG${signal%:*}"
    says interrupted
    [ -z "$(find . -name 'unfinished*')" ] || fail "a file was left behind"
done

echo old >kept.csv
(ulimit -f 8 && refuses 1 'File too large' convert base.csv kept.csv)
holds kept.csv old
[ -z "$(find . -name '*.part')" ] || fail "a partial file was left behind"
