#!/bin/sh
# Text from a user's file stays text in the CSV, JSON and HTML that the program writes. curves.sh has SVG.
# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"

cat >names.csv <<'END'
name,x,y
=1+1,1,2
'@SUM(A1),3,4
-5,5,6
"+a,""b""",7,8
-,9,0
END
ok convert names.csv once.csv
cut -d . -f 1 once.csv >starts
holds starts "label,0,1|\"'=1+1\",1|\"''@SUM(A1)\",3|-5,5|\"'+a,\"\"b\"\"\",7|-,9"
ok convert once.csv twice.csv
cmp once.csv twice.csv || fail "the labels do not come back as they were"
ok kmeans twice.csv -k 1
[ "$(column label)" = "=1+1 '@SUM(A1) -5 +a,\"b\" -" ] || fail "the labels have changed"

printf "source,target\n=1+1,'=1+1\n" >pair.csv
ok convert pair.csv pair.raddle --format csv
ok convert pair.raddle again.csv
holds again.csv "source,target|\"'=1+1\",\"''=1+1\""
ok graph bfs again.csv --source =1+1 -o levels.csv
holds levels.csv "vertex,distance,predecessor|\"''=1+1\",1,\"'=1+1\"|\"'=1+1\",0,"

event='=<b>&"\x'
printf 'x,y,z\n5,5,12\n6,6,37\n7,7,62\n' >"$event.csv"
ok track "$event.csv" -o tracks.csv --report page.html
grep -q "^\"'=<b>&\"\"\\\\x\",0," tracks.csv || fail "the event's name is not text in CSV"
grep -qF '=&#60;b&#62;&#38;' page.html || fail "the event's name is not text in HTML"
ok track "$event.csv" -o tracks.jsonl
[ "$(jq -r .event tracks.jsonl)" = "$event" ] || fail "the event's name is not text in JSON lines"
if [ -n "$HAS_JSON" ]; then
    ok track "$event.csv" --json --stop-after velo-hits
    jq -e '.events == 1' out >/dev/null || fail "the summary is no JSON"
fi
