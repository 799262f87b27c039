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
says 'card.json: result 3 (WGS1=48, WGS2=2, WPT=2) is skipped: 48 is not among the values of WGS1'
ok tune export
grep -qxF '[opencl model Tesla V100; architecture sm_70; vendor nvidia; type gpu]' out || fail "the device is misread"
grep -qx 'ger [0-9]* c64 any WIDTH=64 HEIGHT=2 WORK=2[A-Z_=0-9 ]*' out || fail "the fastest is not chosen"
sed 's/"xger"/"xgemm_1"/' card.json >gemm.json
refuses 1 "CLBlast's xgemm_1" tune import gemm.json
head -n 3 card.json >short.json
refuses 1 'short.json: line' tune import short.json

cat >unfit.json <<END
{"kernel_family": "xger", "precision": "32", "device": "$(printf '%03000d' 7)", "results": [
  {"time": 0.5, "parameters": {"WGS1": 512, "WGS2": 4, "WPT": 1}},
  {"time": 0.000, "parameters": {"WGS1": 32, "WGS2": 4, "WPT": 1}},
  {"time": "soon", "parameters": {"WGS1": 32, "WGS2": 4, "WPT": 2}},
  {"time": 0.5, "parameters": {"WGS1": 32, "WPT": 1}},
  {"time": 0.5, "parameters": {"WGS1": 32, "WGS2": 4, "WPT": 1.5}},
  null]}
END
refuses 1 'unfit.json: it holds no tuning result that can be used' tune import unfit.json
says 'unfit.json: result 1 (WGS1=512, WGS2=4, WPT=1) is skipped: its values break RD_REQUIRE(WGS1'
says 'result 2 (WGS1=32, WGS2=4, WPT=1) is skipped: it needs a "time" above 0'
says 'result 3 (WGS1=32, WGS2=4, WPT=2) is skipped: it needs a "time" above 0'
says 'result 4 (WGS1=32, WPT=1) is skipped: its "parameters" need a whole number for "WGS2"'
says 'result 5 (WGS1=32, WGS2=4, WPT=1.5) is skipped: its "parameters" need a whole number for "WPT"'
says 'result 6 is skipped: its "parameters" need a whole number for "WGS1"'
! grep -q 'line\|heading\|WIDTH\|HEIGHT\|WORK' err || fail "a note speaks of what the file does not hold"
sed 's/Tesla V100/ /' card.json >nameless.json
refuses 1 '"device"' tune import nameless.json

[ -f "$CLBLAST_SAMPLE" ] || skip "the sample of CLBlast's output is absent"
rm "$RADDLE_TUNING"
ok tune import "$CLBLAST_SAMPLE"
[ $(($(column imported) + $(column skipped))) = 171 ] || fail "results were lost"
ok tune export --fastest 1
grep -q 'f32 any WIDTH=64 HEIGHT=8 WORK=4.* : 41.000 us' out || fail "the fastest result is misread"
