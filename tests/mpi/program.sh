#!/bin/sh
# raddle-mpi prints and writes what raddle does, on any number of ranks.
# shellcheck source=../cli/common.sh
. "$(dirname "$0")/../cli/common.sh"

alone=$RADDLE
# on RANKS STATUS ARGUMENTS...: the rows go round the launcher, which in Open MPI 5.0.7 may mix its two streams.
on() {
    ranks=$1 code=$2
    shift 2
    RADDLE=$MPIEXEC exits "$code" -n "$ranks" sh -c 'exec "$@" >>out' sh "$RADDLE_MPI" "$@"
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
shards=$(echo base.raddle*/*)
[ "$(echo "$shards" | sed 's/-3[.][^.]*[.]/-3./g')" = 'base.raddle/0-of-3.raddle base.raddle/1-of-3.raddle base.raddle/2-of-3.raddle' ] ||
    fail "the shards are not as they should be"
for count in 1 2 4; do
    on $count 0 search base.raddle some.csv --truth truth.npy -o found.npy
    cmp found.npy truth.npy || fail "$count ranks find other neighbours in three shards"
    says 'recall:  1.0000'
done
refuses 1 'raddle-mpi search' search base.raddle some.csv
ok build many.csv -o single.raddle
alike 2 search single.raddle some.csv

# The folder as docs/scaling.md defines it, which every release opens. Its shards may be of different kinds.
mkdir made
seq 250 499 >later.txt
head -n 250 many.csv >first.csv
tail -n 250 many.csv >second.csv
ok build first.csv -o made/0-of-2.abc123.raddle
ok build second.csv --ids later.txt --index SQfp16 -o made/1-of-2.abc123.raddle
ok search many.csv some.csv --metric ip -o other.npy
on 2 0 search made some.csv --truth other.npy -o found.npy
cmp found.npy truth.npy || fail "two kinds of shard give other neighbours"
mv made/1-of-2.abc123.raddle made/1-of-2.xyz789.raddle
on 2 1 search made some.csv
says 'more than one index'
chmod 700 made
on 2 0 build many.csv -o made
[ "$(stat -c %a made)" = 700 ] || fail "the folder is no longer private"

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
[ "$(echo base.raddle*/*)" = "$shards" ] || fail "the old index is not as it was"
mkdir elsewhere

# apart WORDS ARGUMENTS...: the second rank works in another folder. Open MPI 5.0.7 crashes if it is given two programs.
apart() {
    cause=$1
    shift
    RADDLE=$MPIEXEC
    # shellcheck disable=SC2016
    exits 1 -n 2 sh -c '[ "${PMIX_RANK:-$PMI_RANK}" = 0 ] || cd elsewhere; exec "$@"' sh "$RADDLE_MPI" "$@"
    RADDLE=$alone
    says "$cause"
}

apart 'rank 1: raddle: many.csv' search many.csv some.csv -o lost.npy
cp many.csv elsewhere
sort some.csv >elsewhere/some.csv
apart "queries' checksum" search many.csv some.csv -o lost.npy
apart "queries' checksum" search many.csv some.csv -o lost.npy --radius 1
ok convert some.csv some.fbin
printf '\000\000\000\000\006\000\000\000' >elsewhere/some.fbin
apart 'out of step' search many.csv some.fbin -o lost.npy
cp -r events elsewhere
rm elsewhere/events/1.csv
apart 'rank 1: raddle: this rank sees 7 events' track events --batch 1 -o lost.jsonl
ok convert many.csv many.fvecs
printf '\007' | dd of=many.fvecs bs=1 seek=$((400 * 28)) conv=notrunc status=none
on 2 1 search many.fvecs some.csv -o lost.npy
says 'rank 1: raddle: many.fvecs: row 400'
rm base.raddle/2-of-3.*
on 2 1 search base.raddle some.csv -o lost.npy
says 'rank 1: base.raddle/2-of-3.'
[ "$(echo lost*)" = 'lost*' ] || fail "a result was left"
