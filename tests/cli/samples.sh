#!/bin/sh
# Real files whose neighbours were computed elsewhere, in double precision.
# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"

[ -r "$SAMPLES/base.fvecs" ] || skip "the sample vectors are not in $SAMPLES"
for metric in l2 ip cosine; do
    for format in fvecs npy; do
        ok search "$SAMPLES/base.$format" "$SAMPLES/query.$format" --metric $metric -k 100 \
            --truth "$SAMPLES/results/truth_$metric.ivecs"
        says '(10000 of 10000 true neighbours'
    done
done
ok search "$SAMPLES/base.npy" "$SAMPLES/query.npy" --ids "$SAMPLES/ids.npy" -o ids.ivecs
cmp ids.ivecs "$SAMPLES/results/idmap_flat.ivecs" || fail "the ids are not those that Faiss found"
ok convert "$SAMPLES/base.fvecs" base.npy
cmp base.npy "$SAMPLES/base.npy" || fail "the file is not the one that NumPy wrote"
