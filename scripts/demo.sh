#!/bin/sh
# Searches Fashion-MNIST on the best device, or generated vectors of its size where it is not installed.
# Usage: demo.sh BUILD_FOLDER [FOLDER_OF_THE_IMAGES]
set -eu

build=$1
images=${2:-/usr/share/datasets/fashion-mnist}
base=$images/train-images-idx3-ubyte.gz
queries=$images/t10k-images-idx3-ubyte.gz

echo
if [ -r "$base" ] && [ -r "$queries" ]; then
    echo "Finding the 10 nearest of Fashion-MNIST's 60,000 training images for each of its 10,000 test images."
    echo "A first run fills the kernel cache, which takes a few seconds on a GPU; the second is shown."
    "$build/raddle" search "$base" "$queries" -k 10 -o "$build/demo-neighbours.npy" 2>/dev/null || true
    set -- search "$base" "$queries" -k 10 --check 100 -o "$build/demo-neighbours.npy"
else
    echo "Fashion-MNIST (package dataset-fashion-mnist) is not here, so this searches generated vectors of its size."
    set -- bench --rows 60000 --dim 784 --queries 10000 --batch 10000 -k 10 --check 100
fi
printf '\n$ %s\n' "$build/raddle $*"
"$build/raddle" "$@"
