#!/bin/sh
# Work that is answered in several pieces, and checks that must notice a wrong answer.
# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"

numbers 2100 4 >base.csv
numbers 2101 4 >queries.csv

ok search base.csv queries.csv -k 2100 -o all.ibin --check 50
says '4412100 results'
says 'all 50 sampled queries match'
ok search base.csv queries.csv --radius 1e9 -o within.ibin --check 5000 --truth all.ibin
says 'all 2101 sampled queries match'
says 'recall:  1.0000 (4412100 of 4412100'
cmp all.ibin within.ibin || fail "a boundless radius and k of all differ"

# Only the last query has matches, so the rows of the first piece must be widened.
{ sed 's/^/9999/' queries.csv && head -n 1 base.csv; } >late.csv
ok search base.csv late.csv --radius 2000 -o late-ids.csv
[ "$(head -n 2101 late-ids.csv | tr , '\n' | sort -u)" = -1 ] || fail "the padding is wrong"
tail -n 1 late-ids.csv | grep -q '^0,[0-9]' || fail "the last query did not find itself and another"

ok bench search base.csv queries.csv -k 1,7 --batch 1,100,5000,6000 --seconds 0 --variant plain --check 9
cut -f 1-4,8,11 out >cases
holds cases 'variant k batch calls distances_per_query checked|plain 1 1 3 2100 9|plain 1 100 3 2100 9|plain 1 2101 3 2100 9|plain 7 1 3 2100 9|plain 7 100 3 2100 9|plain 7 2101 3 2100 9'
awk -F '\t' 'NR > 1 && !($5 > 0 && $6 >= $5 && $7 > 0 && $9 >= 2100 * 16) { exit 1 }' out || fail "impossible figures"
for data in clustered gaussian; do
    ok bench --data $data --rows 600 --dim 7 --queries 20 --batch 16 --metric ip --seconds 0 --variant all
    says "generating $data vectors"
    says '600 of 7 dimensions, f32, generated; 20 queries; ip'
    tail -n +3 out | tail -n 1 | grep -q '^plain' || fail "not every variant ran"
done
refuses 2 'is no family' bench graph
refuses 2 'both BASE and QUERIES' bench search base.csv
refuses 2 '--rows is for generated vectors' bench base.csv queries.csv --rows 5
refuses 2 'a list, with commas' bench --batch 1,,2
refuses 1 'out of memory' bench --rows 1000000000000000

RADDLE=$FAULTY_RADDLE
export FAULT
for FAULT in id distance padding; do
    exits 1 search base.csv queries.csv --check 2 -o spoilt.npy
    says 'the check failed: for query 2100'
    [ ! -e spoilt.npy ] || fail "wrong results were saved"
    refuses 1 'the check failed: for query 0' bench base.csv queries.csv --batch 1 --seconds 0
done
