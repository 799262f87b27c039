#!/bin/sh
# Clusters and graphs that can be worked out by hand.
# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"

ok knn-graph base.csv -k 1
holds out 'vector rank neighbour distance|0 1 2 1|1 1 3 13|2 1 0 1|3 1 0 4'
ok knn-graph base.csv -k 4 --metric ip -o ids.npy --distances distances.csv
ok convert ids.npy ids.csv
holds ids.csv '1,2,3,-1|3,2,0,-1|1,0,3,-1|1,0,2,-1'
holds distances.csv '0.0,0.0,0.0,-inf|8.0,3.0,0.0,-inf|3.0,0.0,0.0,-inf|8.0,0.0,0.0,-inf'
printf 'ant,0,0\nbee,0,2\n' >named.csv
ok knn-graph named.csv -k 9223372036854775807
holds out 'vector rank neighbour distance label neighbour_label|0 1 1 4 ant bee|1 1 0 4 bee ant'
printf '0,255\n1,255\n7,0\n' >bytes.csv
ok knn-graph bytes.csv -k 1 --metric hamming
holds out 'vector rank neighbour distance|0 1 1 1|1 1 0 1|2 1 1 10'
refuses 2 'would replace' knn-graph base.csv -o base.csv

printf '0,0\n2,0\n100,4\n102,4\n' >pairs.csv
for seed in 0 1 2 3; do
    ok kmeans pairs.csv -k 2 --seed "$seed" --centroids centroids.csv -o clusters.csv
    says 'objective 4'
    holds clusters.csv '0|0|1|1'
    holds centroids.csv '1.0,0.0|101.0,4.0'
done
ok kmeans named.csv -k 1 --spherical --centroids centroids.csv
holds out 'vector cluster label|0 0 ant|1 0 bee'
holds centroids.csv '0.0,1.0'
refuses 2 'needs -k' kmeans base.csv
refuses 1 'too few for 5 clusters' kmeans base.csv -k 5
echo 'nan,1' >>pairs.csv
refuses 1 'vector 4 (from 0) holds NaN' kmeans pairs.csv -k 2
