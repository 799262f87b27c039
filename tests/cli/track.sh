#!/bin/sh
# Tracking on simulated events, and on hits that can be followed by eye.
# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"

# between NAME N LOW HIGH: the percentage in the Nth line of that name lies there.
between() {
    grep -F "  $1  " out | sed -n "$2s/^[^%]* \([0-9.]*\)%.*/\1/p" | awk -v low="$3" -v high="$4" \
        '$1 >= low && $1 <= high { ok = 1 } END { exit !ok }' || fail "$1 ($2) is not from $3 to $4"
}

ok track --simulate 40 -o all.jsonl --report page.html --vertices vertices.csv
between long 1 99.3 100
between 'long, p > 5 GeV' 2 96 100
between ghosts 1 0.01 0.7
between ghosts 2 0.01 3
between all 1 88 99.9
between 'right charge' 1 99 100
grep -q 'resolution 1[0-9].[0-9]%, bias [-+][0-2]' out || fail "the momenta are off"
[ "$(wc -l <all.jsonl)" = 40 ] || fail "there is not a line for each event"
says "$(($(wc -l <vertices.csv) - 1)) vertices"
[ "$(grep -c '<figure' page.html)" = 7 ] || fail "the page lacks a picture"
! grep -qi 'http\|[ ML]-*nan\|<script' page.html || fail "the page is not self-contained, or holds NaN"
ok track --simulate 40 --batch 7 --threads 1 -o again.jsonl
cmp all.jsonl again.jsonl
ok track --simulate 40 --seed 1 -o again.jsonl
! cmp -s all.jsonl again.jsonl || fail "the seed changes nothing"
ok track --simulate 40 --cuts tight
between 'long, p > 5 GeV' 2 30 85
ok track --simulate 40 --cuts tight --least-pt 0
between 'long, p > 5 GeV' 2 85 100
ok track --simulate 1 --stop-after velo-hits -o hits.jsonl
grep -q '"velo_tracks":\[\].*"velo_hits":{"id":\[2' hits.jsonl || fail "the hits are missing"
ok bench track --seconds 0 --batch 5 --queues 2
[ "$(column chain)" = 'whole whole whole velo velo velo' ] || fail "the benchmark's rows are wrong"

# Two tracks from z = -100, and a stray hit.
printf '%s\n' x,y,z 10,0,0 0,-8,0 12.5,0,25 0,-10,25 3,30,50 15,0,50 0,-12,50 17.5,0,75 >hits.csv
tracks() { cut -d , -f 1-3 tracks.csv | paste -sd '|'; }
gives() {
    ok track "$1" -o tracks.csv
    [ "$(tracks)" = "event,track,hits|$2" ] || fail "$1 gives $(tracks)"
}
gives hits.csv 'hits,0,6 3 1|hits,1,7 5 2 0'
awk -F , 'NR == 3 { exit !($6 > -100.01 && $6 < -99.99 && $7 > 0.0999 && $7 < 0.1001) }' tracks.csv || fail "the state is wrong"
ok track hits.csv
holds out 'event velo_hits velo_tracks vertices ut_hits ut_tracks|hits 8 2 0 0 0'
mkdir other
{ printf '\357\273\277Run 12\r\n\r\nNote;Hit Z [mm];X (mm);y_mm\r\n' && awk -F , 'NR > 1 { printf "a;%s;%s;%s\r\n;;;\r\n", $3, $1, $2 }' hits.csv | tr . ,; } >other/hits.CSV
gives other 'hits,0,6 3 1|hits,1,7 5 2 0'
sed 1d hits.csv | tr , '\t' >hits.tsv
gives hits.tsv 'hits,0,6 3 1|hits,1,7 5 2 0'
awk 'NR == 1 { print "Event ID," $0; next } { print "\"b,1\"," $0; print "a," $0 }' hits.csv >mixed.csv
ok track mixed.csv -o mixed.jsonl --stop-after velo-tracks
holds mixed.jsonl '{"event":"b,1","velo_tracks":[{"hits":[6,3,1]},{"hits":[7,5,2,0]}],"ut_tracks":[],"vertices":[]}|{"event":"a","velo_tracks":[{"hits":[6,3,1]},{"hits":[7,5,2,0]}],"ut_tracks":[],"vertices":[]}'
echo '"b,1",1,oops,3' >>mixed.csv
exits 1 track mixed.csv -o mixed.jsonl
says 'event b,1 is left out: mixed.csv:18: y is "oops"'
[ "$(grep -c '"error"' mixed.jsonl) $(grep -c '7,5,2,0' mixed.jsonl)" = '1 1' ] || fail "the good event is lost"
awk 'NR == 1 { print "Run,evtNumber," $0; print ",,mm,mm,mm"; next } { print "1,7," $0; print "2,7" (NR % 2 ? ".0," : ",") $0 }' hits.csv >runs.csv
ok track runs.csv
holds out 'event velo_hits velo_tracks vertices ut_hits ut_tracks|1_7 8 2 0 0 0|2_7 8 2 0 0 0'
sed '1s/evtNumber/my event/' runs.csv >unsure.csv
refuses 1 'name it event' track unsure.csv
awk -F , -v OFS=, 'NR > 1 { $1 += 2; $2 -= 1 } 1' hits.csv >moved.dat
ok track /dev/stdin --format csv --beam 2,-1 -o /dev/stdout <moved.dat
grep -q '"hits":.7,5,2,0.,"state":{"x":2[.,].*"z":-\(100\|99.99\)' out || fail "the beam has not moved"
ok track --simulate 2 -o /dev/stdout
[ "$(wc -l <out)" = 2 ] || fail "the table is among the results"
refuses 1 'No space' track --simulate 1000000 -o /dev/full
refuses 2 'write it elsewhere' track other -o other/tracks.csv
refuses 1 'no files of events' track hits.csv "$(mktemp -d -p .)"
sed '1s/x/x [cm]/' hits.csv >units.csv
refuses 1 'which are in mm' track units.csv

if [ "$HAS_JSON" ]; then
    # The second particle's track is a third someone else's, which makes it a ghost.
    printf '{"x":[10,0,12.5,0,3,15,0,17.5],"y":[0,-8,0,-10,30,0,-12,0],"z":[0,0,25,25,50,50,50,75],"montecarlo":{%s,%s}}' \
        '"description":["pid","p","pt","eta","charge","isLong","hasVelo","hasUT","fromBeautyDecay","fromStrangeDecay","hits"]' \
        '"particles":[[211,6000,600,3,1,true,true,true,false,false,[0,2,5,4,6]],[211,3000,240,3.2,1,1,1,1,0,0,[1,3]]]' >one.json
    ok track one.json
    grep -q 'long  *1 of  *2  50.00%   0.00%  75.00%  *60.00%' out || fail "the score is wrong"
    between ghosts 1 50 50
    head -c 100 one.json >cut.json
    exits 1 track cut.json one.json --json
    says 'event cut is left out'
    grep -q '"failed_events": 1' out || fail "the report is missing"
fi

mkdir -p raw/velo
head -c 8 /dev/zero >raw/velo/1.bin
refuses 2 'need --geometry' track raw
refuses 1 'velo_geometry.bin' track raw --geometry raw
refuses 2 'either EVENTS or --simulate' track
refuses 2 'would replace' track hits.csv -o hits.csv
refuses 2 'cannot be -1' track hits.csv --most-scatter -1
refuses 1 'absent' track absent
