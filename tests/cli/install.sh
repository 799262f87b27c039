#!/bin/sh
# Installs to a temporary prefix, moves that, and uses it as another project would.
# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"

source=$tests/../..
DESTDIR=$scratch/stage cmake --install "$BUILD" --prefix /opt/raddle >out
mv stage/opt/raddle prefix
library=$(find "$scratch/prefix" -name libraddle.so)
export PKG_CONFIG_PATH="${library%/*}/pkgconfig"

RADDLE=prefix/bin/raddle
ok --version
holds out "raddle $(pkg-config --modversion raddle)"
ldd $RADDLE | grep -q "libraddle.so.0 => $scratch/" || fail "the program does not use the installed library"

for stand_in in libblas.so.3 libclblast.so.1; do
    [ ! -e "${library%/*}/$stand_in" ] || fail "$stand_in is on the loader's path"
    ldd "${library%/*}/raddle/$stand_in" | grep -q "libraddle.so.0 => $scratch/" || fail "$stand_in finds no library"
done

if readelf --dynamic "$BUILD/raddle" "$BUILD/libraddle.so" "$BUILD"/compat/*.so.? | grep -E 'PATH.*(\[:|::|:\])'; then
    fail "the loader would look for libraries in the current folder"
fi

cp -r "$source/examples" .
answer='query 0: yellow at 8100|query 0: red at 27225|query 1: blue at 16129|query 1: black at 16384'
cmake -S examples -B examples/build -DCMAKE_PREFIX_PATH="$scratch/prefix" >out
cmake --build examples/build >out
examples/build/nearest >out
holds out "$answer"
examples/build/approximate base.csv queries.csv base.raddle >out
holds out 'Flat finds 2, 0 and 3 for the first query'
examples/build/duplicates base.csv 2.1 >out
holds out '0 2 3'
examples/build/least_squares >out
holds out 'y = 1.00 + 2.00 t'
examples/build/tracks >out
[ "$(grep -c '^[1-9] vertices, .* [1-9][0-9]* with momentum' out)" = 5 ] || fail "the example finds no tracks"
export LSAN_OPTIONS="suppressions=$tests/../support/driver_leaks.txt"
if $RADDLE devices --device opencl >/dev/null 2>&1; then
    RADDLE_DEVICE=opencl RADDLE_TUNING='' examples/build/own_kernel examples/row_norms.cl >out
    holds out 'GROUP=128 TEAM=32: 9 25'
fi
# shellcheck disable=SC2046,SC2086
$CC $CFLAGS -std=c11 -Wall -Wextra -pedantic -Werror examples/nearest.c $(pkg-config --cflags --libs raddle) -o nearest
LD_LIBRARY_PATH=${library%/*} ./nearest >out
holds out "$answer"

nm --dynamic --defined-only "$library" | awk '{ print $3 }' | sort >exported
rm -f prefix/include/raddle/mpi.h # which is another library's, with tests of its own
sed -n 's/^RADDLE_API[^(]*\(raddle_[a-z0-9_]*\)(.*/\1/p' prefix/include/raddle/*.h | sort >declared
grep -qx raddle_version declared || fail "no declarations were found"
diff declared exported || fail "the library must export what the headers declare, and nothing else"

for header in prefix/include/raddle/*.h; do
    printf '#include <raddle/%s>\nint main() { return !raddle_version(); }\n' "${header##*/}" >user.cpp
    # shellcheck disable=SC2046,SC2086
    c++ $CFLAGS -std=c++11 -Wall -Wextra -pedantic -Werror user.cpp $(pkg-config --cflags --libs raddle) -o user ||
        fail "$header does not serve C++"
done
