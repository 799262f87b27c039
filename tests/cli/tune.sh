#!/bin/sh
# Tuning on the CPU, and carrying the results elsewhere.
# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"
export RADDLE_TUNING="$scratch/new/folder/tuning.txt"

refuses 1 'no tuning results' tune export
refuses 2 'the operations are' tune nonsense
refuses 2 'in that precision and size class' tune refine:f64
refuses 2 '--budget is "0"' tune --budget 0
refuses 2 '--budget is for tuning' tune show --budget 5
refuses 2 'import needs FILE' tune import
refuses 1 'nothing of that to tune on cpu' tune graph_route
RADDLE_TUNING='' refuses 1 'name a file in RADDLE_TUNING' tune minima

ok tune MINIMA --budget 100
[ "$(column tried) $(column failed)" = '5 0' ] || fail "it did not try each of five values"
chosen=$(column values)
ok tune minima
says 'nothing to try'
ok tune show minima
[ "$(column values)" = "$chosen" ] || fail "the winner is not in use"
column origin | grep -q '^user, line' || fail "the origin is not the user's file"

printf 'minima 99 any any GROUPS_PER_UNIT=4\nminima 1 any' >>"$RADDLE_TUNING"
ok tune show minima
says 'it is for version 99'
says 'an entry starts with'
[ "$(column values)" = "$chosen" ] || fail "a useless entry was used"
ok tune export -o exported.txt
ok tune export --fastest 2
[ "$(grep -c ' us$' out)" = 2 ] || fail "it did not keep two times"

RADDLE_TUNING=$scratch/other.txt
exits 1 tune import base.csv exported.txt absent.txt
says 'base.csv: it holds no tuning result'
says 'absent.txt: cannot open'
holds out 'file imported skipped|exported.txt 6 0'
ok tune export
cmp out exported.txt || fail "the results changed on the way"

# The same times, as if from another model, make a default for this one.
RADDLE_TUNING=$scratch/third.txt
sed 's/model [^;]*/model Another/' exported.txt >another.txt
ok tune import another.txt
RADDLE_ISA=baseline ok tune show minima
column origin | grep -q 'default, from . device' || fail "no default was derived"
