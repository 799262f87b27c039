#!/bin/sh
# Importing the results of CLBlast's tuners.
# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"
export RADDLE_TUNING="$scratch/tuning.txt"

cat >card.json <<'END'
{"kernel_family": "xger", "precision": "6464", "device": "Tesla V100", "device_vendor": "NVIDIA Corporation",
 "device_type": "GPU", "clblast_device_architecture": "SM7.0", "results": [
  {"kernel": "Xger", "time": 0.5, "parameters": {"PRECISION": 6464, "WGS1": 32, "WGS2": 4, "WPT": 1}},
  {"kernel": "Xger", "time": 0.25, "parameters": {"PRECISION": 6464, "WGS1": 64.0, "WGS2": "2", "WPT": 2}},
  {"kernel": "Xger", "time": 0.1, "parameters": {"PRECISION": 6464, "WGS1": 48, "WGS2": 2, "WPT": 2}}]}
END
if [ "$HAS_JSON" != ON ]; then
    refuses 1 'libjansson-dev' tune import card.json
    skip "this build reads no JSON"
fi
ok tune import card.json
says '48 is not among the values of WIDTH'
ok tune export
grep -qxF '[opencl model Tesla V100; architecture sm_70; vendor nvidia; type gpu]' out || fail "the device is misread"
grep -qx 'ger [0-9]* c64 any WIDTH=64 HEIGHT=2 WORK=2[A-Z_=0-9 ]*' out || fail "the fastest is not chosen"
sed 's/"xger"/"xgemm_1"/' card.json >gemm.json
refuses 1 "CLBlast's xgemm_1" tune import gemm.json
head -n 3 card.json >short.json
refuses 1 'short.json: line' tune import short.json

[ -f "$CLBLAST_SAMPLE" ] || skip "the sample of CLBlast's output is absent"
rm "$RADDLE_TUNING"
ok tune import "$CLBLAST_SAMPLE"
[ $(($(column imported) + $(column skipped))) = 171 ] || fail "results were lost"
ok tune export --fastest 1
grep -q 'f32 any WIDTH=64 HEIGHT=8 WORK=4.* : 41.000 us' out || fail "the fastest result is misread"
