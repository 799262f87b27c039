#!/bin/sh
# Approximate indexes in build, search, info and convert, and binary vectors.
# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"

numbers 3000 8 >many.csv
numbers 200 8 >some.csv
ok search many.csv some.csv -o truth.ivecs
ok search many.csv some.csv
mv out exact

recall_is() {
    sed -n 's/^recall: *\([0-9.]*\).*/\1/p' err | awk -v least="$1" -v most="$2" '{ ok = $1 >= least && $1 <= most } END { exit !ok }' ||
        fail "the recall is not from $1 to $2"
}

# Settings are stored, and those of a call take their place, under either name.
ok build many.csv --index 'ivf32, flat' --probes 3 -o lists.raddle
ok info lists.raddle
[ "$(column index) $(column rows) $(column lists) $(column probes) $(column breadth)" = 'IVF32,Flat 3000 32 3 ' ] || fail "info is wrong"
ok search lists.raddle some.csv --truth truth.ivecs
says 'probes 3'
recall_is 0.5 0.95
for name in probes nprobe; do
    ok search lists.raddle some.csv --$name 99 --breadth 5
    says 'probes 32'
    says '--breadth has no effect'
    cmp out exact || fail "all the lists do not give the exact answer"
done
ok build many.csv --index PQ2x4,RFlat -o refined.raddle
ok search refined.raddle some.csv --k_factor 300
cmp out exact || fail "refining everything does not give the exact answer"
ok build many.csv --index HNSW2 --efSearch 11 -o graph.raddle
ok search graph.raddle some.csv --truth truth.ivecs
says 'breadth 11'
recall_is 0.1 0.9
ok search graph.raddle some.csv --truth truth.ivecs --breadth 1000
recall_is 0.95 1

# Vectors that share a code have one distance, which makes them no better as neighbours.
ok build many.csv --index PQ1x2 -o coarse.raddle
ok search coarse.raddle some.csv --truth truth.ivecs
recall_is 0 0.05

ok build many.csv --index IVF64,Flat --recall 0.9 --queries some.csv -o tuned.raddle
says 'on 200 of the queries'
ok search tuned.raddle some.csv --truth truth.ivecs
recall_is 0.9 0.96
seq 7000 9999 >own.txt
ok search many.csv some.csv --ids own.txt -k 5 -o own.ivecs
ok build many.csv --size '0.4 MB' --recall 0.8 -k 5 --ids own.txt --seed 3 -o small.raddle
says 'at k = 5, on 300 held-out vectors'
ok search small.raddle some.csv -k 5 --truth own.ivecs
recall_is 0.78 1
sed -n 's/^index: .*, \([0-9.]*\) MB.*/\1/p' err | awk '{ ok = $1 <= 0.4 } END { exit !ok }' || fail "the index is too large"
ok build base.csv --index Auto -o few.raddle
says 'an exact search suits'
ok build some.csv --index IVF256,Flat --train many.csv -o trained.raddle
refuses 1 256 build some.csv --index IVF256,Flat -o trained.raddle

# To Faiss's format and back. Its files are known by their first bytes too.
ok search lists.raddle some.csv --probes 5
mv out expected
ok convert lists.raddle lists.faiss --nprobe 5
[ "$(head -c 4 lists.faiss)" = IwFl ] || fail "it is not in Faiss's format"
cp lists.faiss lists.index
ok info lists.index
[ "$(column format) $(column index) $(column probes)" = 'faiss IVF32,Flat 5' ] || fail "info is wrong"
ok convert lists.index back.raddle
ok build many.csv --index IVF32,Flat --probes 5 -o direct.FAISS
for file in lists.index back.raddle direct.FAISS; do
    ok search $file some.csv
    cmp out expected || fail "$file gives other results"
done

# Each value is a byte of bits, however the file spells it.
printf '0,0\n255,1\n7,0\n1,128\n' >bits.csv
printf '3,0\n' >asked.csv
printf '0,0\n-1,1\n7,0\n1,-128\n' >signed.csv
ok convert signed.csv signed.i8bin
ok build bits.csv --metric hamming -o bits.raddle
ok convert bits.raddle bits.faiss
mv bits.faiss bits.index
for file in bits.csv signed.i8bin bits.raddle bits.index; do
    ok search $file asked.csv --metric hamming -k 5 --check 1
    holds out 'query rank id distance|0 1 2 1|0 2 0 2|0 3 3 2|0 4 1 7'
    says '4 of 16 bits'
done
ok search bits.raddle asked.csv -k 5 --distances distances.csv
holds distances.csv '1.0,2.0,2.0,7.0,inf'
echo 2,3 >tied.csv
for file in bits.csv bits.raddle; do
    ok search $file asked.csv --metric hamming -k 2 --truth tied.csv
    recall_is 1 1
done
refuses 1 'signed.csv: for the Hamming distance, each value must be a byte' search signed.csv asked.csv --metric hamming
refuses 1 '2 bytes in bits.raddle, but 8' search bits.raddle some.csv
refuses 2 'the indexes for binary vectors' build bits.csv --metric hamming --index HNSW8 -o a.raddle

refuses 2 'must divide the dimension, 8' build many.csv --index PQ3 -o a.raddle
for recall in 0 95 nan 0.9,0.95 ''; do
    refuses 2 'it must be a number from 0.01 to 1' build many.csv --recall "$recall" -o a.raddle
done
for size in 0 -1G 5MBs lots 1e30; do
    refuses 2 'it must be a size' build many.csv --memory $size -o a.raddle
done
refuses 1 'no index of these vectors fits in 0.001024 MB' build many.csv --size 1KiB -o a.raddle
refuses 1 'cannot reach recall 0.9' build many.csv --index PQ1x2 --recall 0.9 -o a.raddle
refuses 2 '--probes is chosen by measuring' build many.csv --recall 0.9 --probes 2 -o a.raddle
refuses 2 '--queries is for measuring' build many.csv --index IVF8,Flat --queries some.csv -o a.raddle
refuses 1 '8 in many.csv, but 2 in base.csv' build many.csv --index IVF8,Flat --train base.csv -o a.raddle
refuses 2 'would replace' build many.csv --recall 0.9 --queries some.csv -o some.csv
refuses 2 'give --probes or --nprobe, not both' search lists.raddle some.csv --probes 1 --nprobe 1
refuses 2 'it must be a number from 1 up' search refined.raddle some.csv --refine 0.5
refuses 2 '--check is for exact search' search lists.raddle some.csv --check 3
refuses 2 'must end with .raddle or .faiss' convert lists.raddle a.npy
refuses 2 'makes an index of them' convert many.csv a.faiss
refuses 2 '--probes is for an index' convert many.csv a.npy --probes 2
refuses 1 'no checksums' info lists.faiss --verify
head -c 500 lists.faiss >short.index
refuses 1 'cut off' search short.index some.csv
[ ! -e a.raddle ] || fail "a failed build left a file"
