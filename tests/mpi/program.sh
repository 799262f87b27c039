#!/bin/sh
# raddle-mpi prints and writes what raddle does, on any number of ranks.
# shellcheck source=../cli/common.sh
. "$(dirname "$0")/../cli/common.sh"

alone=$RADDLE
# on RANKS STATUS ARGUMENTS...
on() {
    ranks=$1 code=$2
    shift 2
    RADDLE=$MPIEXEC exits "$code" -n "$ranks" "$RADDLE_MPI" "$@"
    RADDLE=$alone
}

# alike RANKS ARGUMENTS...: the rows and any files named result.* are the same.
alike() {
    count=$1
    shift
    rm -rf expected found && mkdir expected found
    ok "$@"
    find . -maxdepth 1 \( -name 'result.*' -o -name out \) -exec mv {} expected \;
    on "$count" 0 "$@"
    find . -maxdepth 1 \( -name 'result.*' -o -name out \) -exec mv {} found \;
    diff -r expected found >out || fail "$count ranks differ from one process"
}

numbers 500 6 >many.csv
numbers 9 6 >some.csv
seq 1000 -2 1 >ids.txt
ok search many.csv some.csv -o truth.npy
alike 1 search many.csv some.csv
alike 2 search many.csv some.csv --metric cosine --ids ids.txt -o result.npy --distances result.fbin --check 3
alike 3 search many.csv some.csv --radius 9000 --truth truth.npy
alike 4 search base.csv queries.csv -k 9
alike 3 kmeans many.csv -k 5

on 3 0 build many.csv --index IVF4,Flat --probes 4 -o base.raddle
[ "$(echo base.raddle* base.raddle/*)" = 'base.raddle base.raddle/0-of-3.raddle base.raddle/1-of-3.raddle base.raddle/2-of-3.raddle' ] ||
    fail "the shards are not as they should be"
for count in 1 2 4; do
    on $count 0 search base.raddle some.csv --truth truth.npy -o found.npy
    cmp found.npy truth.npy || fail "$count ranks find other neighbours in three shards"
    says 'recall:  1.0000'
done
refuses 1 'raddle-mpi search' search base.raddle some.csv
ok build many.csv -o single.raddle
alike 2 search single.raddle some.csv

alike 3 track --simulate 8 --batch 2 -o result.jsonl --vertices result.csv
mkdir events
for event in 1 2 3 4 5; do
    printf 'event,x,y,z\n%s,5,5,12\n%s,6,6,37\n%s,7,7,62\n9%s,1,1,12\n' $event $event $event $event >events/$event.csv
done
alike 2 track events events/2.csv --batch 3
printf 'x,y,z\n1,1,oops\n' >events/2.csv
on 2 1 track events --batch 2 -o tracks.jsonl
says 'event 2 is left out'
[ "$(wc -l <tracks.jsonl)" = 9 ] || fail "the other events were not all written"

# A rank that fails is heard once, and nothing is left half written.
on 3 2 search many.csv some.csv -k 0
[ "$(grep -c 'raddle: -k is' err)" = 1 ] || fail "the message is not given once"
on 2 1 build many.csv --index IVF400,Flat -o base.raddle
[ "$(echo base.raddle*/*)" = 'base.raddle/0-of-3.raddle base.raddle/1-of-3.raddle base.raddle/2-of-3.raddle' ] ||
    fail "the old index is not as it was"
mkdir elsewhere
RADDLE=$MPIEXEC
refuses 1 'rank 1: raddle: many.csv' -n 1 "$RADDLE_MPI" search many.csv some.csv -o lost.npy : \
    -n 1 -wdir elsewhere "$RADDLE_MPI" search many.csv some.csv -o lost.npy
rm base.raddle/2-of-3.raddle
on 2 1 search base.raddle some.csv -o lost.npy
says 'rank 1: base.raddle/2-of-3.raddle'
[ "$(echo lost*)" = 'lost*' ] || fail "a result was left"
