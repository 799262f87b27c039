#!/bin/sh
# A file of ann-benchmarks as base, queries and truth at once.
# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"

if [ "$HAS_HDF5" != ON ]; then
    echo anything >a.hdf5
    refuses 1 'install libhdf5-dev' info a.hdf5
    skip "this build lacks libhdf5"
fi

"$MAKE_HDF5" a.hdf5 angular
ok search a.hdf5 a.hdf5 --truth a.hdf5 -k 2 -o ids.csv
holds ids.csv 1,2
says '1 query; cosine'
says 'recall:  1.0000'
ok search a.hdf5 a.hdf5 --metric l2 -k 2 -o ids.csv
holds ids.csv 2,0
ok info a.hdf5
cut -f 2-6 out >parts
holds parts 'part rows dim type metric|base 3 2 f32 cosine|queries 1 2 f64 cosine|neighbours 1 2 i32 cosine|distances 1 2 f32 cosine'
ok convert a.hdf5 test.csv --part queries
holds test.csv 1.0,1.5

head -c 3000 a.hdf5 >cut.hdf5
refuses 1 'cut.hdf5: it is cut short' info cut.hdf5
[ "$(wc -l <err)" = 1 ] || fail "libhdf5 printed"
"$MAKE_HDF5" a.hdf5 jaccard
refuses 1 'its metric is "jaccard"' search a.hdf5 a.hdf5
