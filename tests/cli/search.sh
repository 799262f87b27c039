#!/bin/sh
# Searches whose answers can be worked out by hand.
# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"

finds() { holds out "query rank id distance|$1"; }

ok search base.csv queries.csv -k 2
finds '0 1 2 1|0 2 0 2|1 1 1 1|1 2 3 10'
for words in 'device:  cpu' 'variant: ' 'load ' 'index ' 'search '; do says "$words"; done
ok search --metric=IP -k1 --threads 1 --variant plain base.csv queries.csv
finds '0 1 1 7|1 1 1 21'
says 'variant: plain'
echo 0,8 >up.csv
ok search base.csv up.csv --metric cosine -k 1
finds '0 1 3 1'
ok search base.csv up.csv -k 9223372036854775807
finds '0 1 1 25|0 2 3 36|0 3 0 64|0 4 2 65'
ok search base.csv queries.csv --radius 2
finds '0 1 2 1|1 1 1 1'
ok search base.csv queries.csv --radius 0
holds out 'query rank id distance'
ok search base.csv /dev/stdin -k 1 <up.csv
finds '0 1 1 25'

for pair in bvecs:u8 i8bin:i8 f16bin:f16 ivecs:f32; do
    ok convert base.csv "base.${pair%:*}"
    ok search "base.${pair%:*}" queries.csv -k 1
    finds '0 1 2 1|1 1 1 1'
    says "dimensions, ${pair#*:};"
done

# Files of results
ok search base.csv queries.csv -k 5 -o ids.csv --distances distances.csv
holds out ''
holds ids.csv '2,0,3,1,-1|1,3,2,0,-1'
holds distances.csv '1.0,2.0,2.0,13.0,inf|1.0,10.0,13.0,18.0,inf'
ok search base.csv queries.csv --metric ip --radius 5 -o ids.csv --distances distances.csv
holds ids.csv '1,-1|1,3'
holds distances.csv '7.0,-inf|21.0,6.0'
refuses 2 'would replace' search base.csv queries.csv -o queries.csv
refuses 2 'would replace' search base.csv queries.csv -o same.npy --distances same.npy
refuses 1 'cannot write' search base.csv queries.csv --distances no/folder.npy
refuses 1 'out of memory' search base.csv queries.csv -k 1000000000000000 -o ids.npy

# Ids, filters and labels
printf 'id\n9007199254740993\n40\n30\n20\n' >own.txt
ok search base.csv queries.csv --ids own.txt -k 3
finds '0 1 30 1|0 2 20 2|0 3 9007199254740993 2|1 1 40 1|1 2 20 10|1 3 30 13'
echo 40 20 >list.txt
ok search base.csv queries.csv --ids own.txt --allow list.txt --check 2
finds '0 1 20 2|0 2 40 13|1 1 40 1|1 2 20 10'
ok search base.csv queries.csv --ids own.txt --deny list.txt -k 1
finds '0 1 30 1|1 1 30 13'
: >none.txt
ok search base.csv queries.csv --allow none.txt
holds out 'query rank id distance'
printf 'zero,0,0\n"far\taway",3,4\nright,1,0\nup,0,2\n' >named.csv
printf 'x,y,name\n3,3,probe\n' >probe.csv
ok search named.csv probe.csv --ids own.txt -k 2
holds out 'query rank id distance query_label label|0 1 40 1 probe far away|0 2 20 10 probe up'
awk -F '\t' 'NF != 6 { exit 1 }' out || fail "a label broke its row"
refuses 1 'needs one for each of its 4 vectors' search base.csv queries.csv --ids list.txt
echo 1,2,-1,4 >bad.txt
refuses 1 'vector 2 has id -1' search base.csv queries.csv --ids bad.txt
echo 1.5 >bad.txt
refuses 1 'bad.txt: ids must be whole numbers' search base.csv queries.csv --allow bad.txt

# Recall. For the first query, vectors 0 and 3 tie.
recall() {
    echo "$1" | tr '|' '\n' >truth.csv
    ok search base.csv queries.csv --truth truth.csv "$2"
    says "recall:  $3"
}
recall '2,0|1,3' -k2 '1.0000 (4 of 4'
recall '2,3|1,3' -k2 '1.0000 (4 of 4'
recall '2,1|1,0' -k2 '0.5000 (2 of 4'
recall '0|3' -k3 '0.0000 (0 of 2'
recall '2,3,0|1,-1,-1' --radius=1.5 '0.5000 (2 of 4'
printf '30\n40\n' >truth.csv
ok search base.csv queries.csv --ids own.txt --truth truth.csv
says 'recall:  1.0000'
refuses 1 'has neighbour 30, but no vector of base.csv has that id' search base.csv queries.csv --truth truth.csv
refuses 1 'neighbours of 2 queries, but up.csv has 1' search base.csv up.csv --truth truth.csv

# Bad input
echo 1,2,3 >wide.csv
refuses 1 'the dimensions differ: 2 in base.csv, but 3 in wide.csv' search base.csv wide.csv
numbers 1 65537 >wide.csv
refuses 1 '65537 dimensions; the limit is 65536' search wide.csv wide.csv
refuses 1 'absent.npy: cannot open' search absent.npy queries.csv
refuses 1 'none.txt: it is empty' search base.csv none.txt
head -c 20 base.bvecs >cut.bvecs
refuses 1 'cut.bvecs: it is cut short' search cut.bvecs queries.csv
if "$RADDLE" search base.csv queries.csv >/dev/full 2>err; then fail "a full disk went unnoticed"; fi
says 'cannot write to standard output'
