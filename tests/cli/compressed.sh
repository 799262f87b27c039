#!/bin/sh
# Against the compressors' own programs.
# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"

if [ "$HAS_COMPRESSION" != ON ]; then
    gzip base.csv
    refuses 1 'install libarchive-dev' info base.csv.gz
    refuses 1 'install libarchive-dev' convert queries.csv a.npy.zst
    skip "this build lacks libarchive"
fi

numbers 300 5 >plain.csv
ok convert plain.csv expected.npy
same() {
    ok convert "$1" seen.npy
    cmp expected.npy seen.npy || fail "$1 gave other vectors"
}

formats='csv npy fvecs fbin idx'
[ "$HAS_HDF5" != ON ] || formats="$formats hdf5"
for pair in gzip:gz xz:XZ zstd:zst bzip2:bz2; do
    tool=${pair%:*} ending=${pair#*:}
    for format in $formats; do
        ok convert plain.csv "ours.$format.$ending"
        $tool -dc <"ours.$format.$ending" >"a.$format" || fail "$tool does not take our file"
        $tool -c <"a.$format" >"a.$format.$ending"
        same "a.$format.$ending"
    done
    cp "a.npy.$ending" unnamed
    same unnamed

    head -n 100 plain.csv | $tool -c >first
    tail -n +101 plain.csv | $tool -c >second
    cat first second >"joined.csv.$ending"
    same "joined.csv.$ending"
    { cat first && head -c 3 second; } >"cut.csv.$ending"
    refuses 1 "its $tool data is cut short" info "cut.csv.$ending"
    head -c -1 "a.csv.$ending" >"cut.csv.$ending"
    refuses 1 "its $tool data is cut short" info "cut.csv.$ending"
    printf '??' | dd of="a.csv.$ending" bs=1 seek=1000 conv=notrunc status=none
    refuses 1 "its $tool data is cut short or damaged" info "a.csv.$ending"
done

cp a.fvecs unpacked-on-download.fvecs.gz
same unpacked-on-download.fvecs.gz
