#!/bin/sh
# With too little memory on the device, every command gives what it gives with enough.
# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"

numbers 6000 20 >many.csv
numbers 9 20 >asked.csv
ok convert many.csv many.fvecs

alike() {
    ok "$@"
    mv out expected
    ok "$@" --memory 600kB
    cmp out expected || fail "the rows differ"
}

alike search many.fvecs asked.csv --metric cosine --check 9
says "in the host's memory"
alike search many.csv asked.csv --radius 90000
alike kmeans many.fvecs -k 7 --rounds 3
alike knn-graph many.fvecs -k 2
for kind in Flat IVF8,Flat; do
    ok build many.fvecs --index $kind -o whole.raddle
    ok build many.fvecs --index $kind --memory 600kB -o capped.raddle
    says "in the host's memory"
    alike search capped.raddle asked.csv
    ok search whole.raddle asked.csv --memory 600kB
    cmp out expected || fail "the indexes differ"
done
ok build many.fvecs --recall 0.6 --memory 400kB -o measured.raddle
refuses 1 'what the device can hold' build many.fvecs --recall 0.99 --memory 400kB -o large.raddle
ok build many.fvecs --recall 0.99 --index IVF8,Flat --memory 400kB -o measured.raddle
says "in the host's memory"
ok build many.fvecs --recall 0.6 --size 300kB -o measured.raddle
! grep -q "host's memory" err || fail "a limit on the index capped the device"
ok build many.fvecs --memory 300kB -o exact.raddle
says 'index:   Flat'
refuses 1 'only 0.3 MB are allowed' build many.fvecs --index IVF8,Flat --size 300kB -o large.raddle
ok search many.fvecs asked.csv --memory 100MB
! grep -q "host's memory" err || fail "it left the device, which had room"
ok bench many.fvecs asked.csv --memory 600kB --batch 9 --seconds 0.01
exits 1 search many.fvecs asked.csv --memory 1kB
says 'a cap of 0.001 MB'
refuses 2 'it must be a size' kmeans many.fvecs -k 2 --memory 0
