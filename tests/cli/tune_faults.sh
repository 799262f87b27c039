#!/bin/sh
# A kernel of the user's whose candidates are wrong, do not compile, fault and hang.
# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"
export RADDLE_TUNING="$scratch/tuning.txt" RADDLE_DEVICE=opencl

"$RADDLE" devices >out 2>err || skip "there is no OpenCL device"
ok tune --kernel "$tests/../tune/faulty.cl" --limit 3
[ "$(column tried) $(column failed) $(column values)" = '6 5 WAY=0' ] || fail "it did not survive five of six"
for outcome in '1 : failed, it does not compile' '2 : failed, .* to.960. is not' '3 : failed, .* past the end' \
    '4 : failed' '5 : failed, it hung'; do
    grep -q "WAY=$outcome" "$RADDLE_TUNING" || fail "the results lack WAY=$outcome"
done
ok tune show --kernel "$tests/../tune/faulty.cl"
column origin | grep -q '^user' || fail "the origin is not the user's file"
