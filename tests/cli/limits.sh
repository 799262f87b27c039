#!/bin/sh
# Input past each limit of docs/limits.md is refused for that reason, with a gigabyte of memory.
# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"

# shellcheck disable=SC3045
[ -n "$CFLAGS" ] || ulimit -v 1000000 # a sanitizer reserves far more
export MALLOC_ARENA_MAX=1

past() {
    words=$1
    shift
    refuses "$code" "$words" "$@" --threads 2
}

code=1
printf '\001\000\000\000\001\000\001\000' >wide.u8bin
truncate -s +65537 wide.u8bin
past 'the limit is 65536' search wide.u8bin wide.u8bin
past 'from 1 to 65536' kmeans wide.u8bin -k 1
printf '\377\377\377\177\000\000\001\000' >vast.fbin
past 'cut short' search vast.fbin queries.csv
yes 1 | head -n 4194305 | paste -sd , >columns.csv
past 'more than 4194304 columns' info columns.csv
past 'out of memory' search base.csv queries.csv -k 9000000000000 -o ids.npy

printf 'p sp 2147483648 1\na 1 2 3\n' >g.gr
past 'the limit, 2147483647' graph bfs g.gr
printf 'p sp 2000000000 1\na 1 2 3\n' >g.gr
past 'too many for 1 edges' graph bfs g.gr
printf 'p sp 3 9000000000000\na 1 2 3\n' >g.gr
past 'cut short' graph bfs g.gr
printf 'p sp 3 1\na 1 2 9007199254740993\n' >g.gr
past 'the limit is 2^53' graph bfs g.gr
printf 'p sp 1000000 1\na 1 2 3\n' >g.gr
past 'out of memory' graph apsp g.gr

awk 'BEGIN { print "x,y,z"; for (i = 0; i < 65535; i++) print 5 + i % 300 / 10 "," i / 3000 ",12" }' >hits.csv
past 'the limit is 65534' track hits.csv

code=2
numbers 1 20000 >wide.csv
past 'from 1 to 16777216' build base.csv -o x.raddle --index IVF16777217,Flat
past 'from 2 to 128' build base.csv -o x.raddle --index HNSW129
past 'from 1 to 16' build base.csv -o x.raddle --index PQ1x17
past 'from 1 to 65536' build base.csv -o x.raddle --index Pad65537,Flat
past 'too many transforms' build base.csv -o x.raddle --index RR,RR,RR,RR,RR,RR,RR,RR,RR,Flat
past 'at most 255 characters' build base.csv -o x.raddle --index "$(printf '%256s' Flat)"
past 'too large a matrix' build wide.csv -o x.raddle --index PCA4,Flat
past 'codebook would be too large' build wide.csv -o x.raddle --index PQ1x16
past 'from 1 to 1000000' track --simulate 1 --batch 1000001
refuses 2 'from 1 to 4096' search base.csv queries.csv --threads 4097
