#!/bin/sh
# build, and saved indexes in search and info.
# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"

ok build base.csv -o base.raddle
says 'wrote the index to base.raddle'
ok search base.raddle queries.csv -k 2 --check 2
holds out 'query rank id distance|0 1 2 1|0 2 0 2|1 1 1 1|1 2 3 10'
ok info base.raddle
holds out "format index rows dim type metric bytes verified trained lists probes breadth refine|raddle Flat 4 2 f32 l2 $(wc -c <base.raddle) no yes    "
ok info base.raddle --verify
[ "$(column verified)" = yes ] || fail "it does not say that it verified"

# An index answers as its base does, under any name.
numbers 700 5 >many.csv
numbers 9 5 >some.csv
ok convert many.csv many.u8bin
seq 5000000000 3 5000002097 >own.txt
seq 5000000000 6 5000001000 >list.txt
for metric in l2 ip cosine; do
    ok build many.u8bin --index Flat --metric "$metric" --ids own.txt --output "$metric.index"
    for options in '-k 800' '--radius 0.99' '--allow list.txt' '--deny list.txt --variant portable --check 3'; do
        # shellcheck disable=SC2086
        ok search many.u8bin some.csv --metric "$metric" --ids own.txt $options
        mv out expected
        # shellcheck disable=SC2086
        ok search "$metric.index" some.csv $options
        cmp out expected || fail "the index and its base differ"
    done
    says "700 of 5 dimensions, u8; 9 queries; $metric"
done

# Recall forgives a tie, and only a tie: 0 and 3 are equally far from the first query.
printf '2,3\n1,2\n' >truth.csv
ok search base.raddle queries.csv -k 2 --truth truth.csv --metric l2
says 'recall:  0.7500'

printf 'name,x\napple,1\npear,2\n' >named.csv
ok build named.csv -o named.raddle
says 'the labels were left out'

refuses 2 'build needs -o FILE' build base.csv
refuses 2 'no index "IVF16,LSH"' build base.csv --index IVF16,LSH -o a.raddle
refuses 2 'would replace' build base.csv -o ./base.csv
refuses 1 'nowhere/a.raddle: cannot write' build absent.csv -o nowhere/a.raddle
refuses 1 'cannot be written as gzip' build base.csv -o a.raddle.gz
refuses 2 'was built for l2' search base.raddle queries.csv --metric ip
refuses 2 'holds its own ids' search base.raddle queries.csv --ids own.txt
refuses 1 'the dimensions differ: 2 in base.raddle, but 5' search base.raddle some.csv
refuses 1 'not a saved index' search base.csv base.raddle
refuses 1 'absent.raddle: cannot open' info absent.raddle
refuses 1 'not a Raddle file' info base.csv --verify
head -c 300 base.raddle >short.raddle
refuses 1 'cut off: it has 300 of its' search short.raddle queries.csv

# Opening does not read the vectors of a large file; --verify does.
numbers 40000 1 >long.csv
ok build long.csv -o long.raddle
printf X | dd of=long.raddle bs=1 seek=1000000 conv=notrunc 2>/dev/null
ok info long.raddle
refuses 1 'section "vectors" does not match its checksum' info long.raddle --verify

cp base.raddle before
(
    ulimit -f 100
    refuses 1 'File too large' build long.csv -o base.raddle
)
cmp base.raddle before || fail "a failed build changed the old file"
[ -z "$(find . -name '*.part')" ] || fail "a temporary file is left"
