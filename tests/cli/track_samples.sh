#!/bin/sh
# The physics of tracking, on LHCb's simulated events. TRACKING_DEVICE chooses another device than the CPU.
# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"

[ -d "$TRACKING_SAMPLES" ] || skip "there are no samples"
RADDLE_DEVICE=${TRACKING_DEVICE:-cpu}

# meets NAME N CONDITION: of `found` and `percent` in the Nth line of that name.
meets() {
    grep -F "  $1  " out | sed -n "$2s/^.* \([0-9]*\) of  *[0-9]*  *\([0-9.]*\)%.*/\1 \2/p" |
        awk "{ found = \$1; percent = \$2; ok = $3 } END { exit !ok }" || fail "$1 ($2) fails $3"
}

ok track "$TRACKING_SAMPLES/minbias" "$TRACKING_SAMPLES/minbias-2018"
cat out
meets long 1 'percent >= 99.3'
meets ghosts 1 'percent <= 0.7'
meets 'long, p > 5 GeV' 2 'percent >= 92'
meets ghosts 2 'percent < 8'
meets all 1 'found >= 41'
meets false 1 'found == 0'
grep -q 'resolution 1[0-8].[0-9]%, bias [-+][0-2]' out || fail "the momenta are off"

ok track "$TRACKING_SAMPLES/minbias" -o folders.jsonl
mv out folders.txt
for name in minbias ${HAS_COMPRESSION:+minbias-zlib}; do
    ok track "$TRACKING_SAMPLES/mdf/$name.mdf" --truth "$TRACKING_SAMPLES/minbias/truth" -o mdf.jsonl --batch 2
    cmp folders.jsonl mdf.jsonl
    cmp folders.txt out
done

if [ "$HAS_COMPRESSION" ]; then
    cp -r "$TRACKING_SAMPLES/minbias" "$TRACKING_SAMPLES/geometry" . && chmod -R u+w . && gzip -r minbias/velo minbias/truth
    ok track minbias
    cmp folders.txt out
    refuses 2 'choose with --geometry' track minbias "$TRACKING_SAMPLES/minbias"
fi

for name in ${HAS_JSON:+minbias bsphiphi}; do
    ok track "$TRACKING_SAMPLES/velo-json/$name"
    cat out
    meets long 1 'percent >= 99'
    meets ghosts 1 'percent < 1.3'
done
