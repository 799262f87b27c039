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

# Faiss's own files. It rounds the tables of a fast scan, so those files give only most of its answers.
count=0
for file in "$SAMPLES"/*.faiss; do
    name=$(basename "$file" .faiss) count=$((count + 1))
    ok convert "$file" ours.raddle
    for index in "$file" ours.raddle; do
        ok search "$index" "$SAMPLES/query.npy" --truth "$SAMPLES/results/$name.ivecs"
        case $name in
        *fs*) says 'recall:  0.9' ;;
        *) says 'recall:  1.0000' ;;
        esac
    done
done
[ $count = 23 ] || fail "there are $count of Faiss's files, not 23"
