#!/bin/sh
# bench with indexes: recall against speed.
# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"

numbers 2000 8 >'R&D <1>.csv'
numbers 100 8 >some.csv
cp 'R&D <1>.csv' many.csv
ok search many.csv some.csv -o truth.ivecs

# The recall is the one that search reports.
ok build many.csv --index IVF32,Flat --probes 2 -o lists.raddle
ok search lists.raddle some.csv --truth truth.ivecs
recall=$(sed -n 's/^recall: *\([0-9.]*\).*/\1/p' err | sed 's/0*$//')
ok bench many.csv some.csv --index IVF32,Flat --probes 2,32 --seconds 0
[ "$(column index)|$(column probes)|$(column recall)" = "Flat IVF32,Flat IVF32,Flat| 2 32|1 $recall 1" ] || fail "the rows are wrong"
ok bench lists.raddle some.csv --truth truth.ivecs --nprobe 2 --batch 1,500 --seconds 0
[ "$(column batch)|$(column recall)|$(column train_ms)" = "1 100|$recall $recall| " ] || fail "the rows are wrong"

# One probe fewer than it finds is too few.
ok bench many.csv some.csv --index IVF32,Flat --index PQ1x2 --recall 0.95 --truth truth.ivecs --seconds 0
says 'PQ1x2 falls short of recall 0.95'
probes=$(column probes)
ok bench many.csv some.csv --index IVF32,Flat --probes $((probes - 1)),"$probes" --truth truth.ivecs --seconds 0
column recall | awk '{ exit !($1 < 0.95 && $2 >= 0.95) }' || fail "$probes is not the least number of probes"

ok bench 'R&D <1>.csv' some.csv --index IVF32,Flat --index HNSW4 --index IVF16,PQ4x4fs,RFlat --refine 2,8 --seconds 0 --svg chart.svg
awk -F '\t' '$1 == "IVF32,Flat" { if ($7 < last) exit 1; last = $7; rows++ } END { exit !(rows > 4 && last >= 0.999) }' out ||
    fail "the curve does not rise to the top"
[ "$(grep -c '<circle' chart.svg)" = $(($(wc -l <out) - 1)) ] || fail "the chart lacks a point for each row"
for words in 'R&#38;D &#60;1&#62;.csv' '>HNSW4<' '>IVF16,PQ4x4fs,RFlat, refine 8<' 'Recall of the 10 nearest' '</svg>'; do
    grep -qF "$words" chart.svg || fail "the chart lacks $words"
done
awk -F "'" '/<circle/ && !($2 >= 84 && $2 <= 830 && $4 >= 72 && $4 <= 472) { exit 1 }' chart.svg || fail "a point is outside the axes"

ok bench --rows 3000 --dim 16 --queries 50 --index Auto --recall 0.8,0.9 --seconds 0
column recall | awk '{ exit !(NF == 3 && $2 >= 0.75 && $3 >= 0.85) }' || fail "Auto falls short"
ok bench --rows 900 --dim 64 --queries 50 --metric hamming --index BIVF8 --probes 8 -k 1,20 --seconds 0
[ "$(column k)|$(column recall)" = '1 20 1 20|1 1 1 1' ] || fail "the rows are wrong"

refuses 2 '--svg needs --index' bench --svg chart.svg
refuses 2 '--probes needs --index' bench --probes 4
refuses 2 '--check is for exact search' bench --index HNSW4 --check 4
refuses 2 'no index "Tree"' bench many.csv some.csv --index HNSW4 --index Tree
refuses 2 'give it or them' bench --index HNSW4 --recall 0.9 --breadth 20
refuses 2 'a list, with commas, of numbers from 0.01 to 1' bench --index HNSW4 --recall 0.9,99
refuses 2 'both BASE and QUERIES' bench many.csv --index HNSW4
refuses 2 'needs --truth' bench lists.raddle some.csv
refuses 2 'is an index already' bench lists.raddle some.csv --index HNSW4
refuses 2 'a multiple of 8' bench --metric hamming --dim 12
refuses 2 'would replace' bench many.csv some.csv --index HNSW4 --svg some.csv
refuses 1 'nowhere/a.svg: cannot write' bench --index HNSW4 --svg nowhere/a.svg
