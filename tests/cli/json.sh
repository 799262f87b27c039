#!/bin/sh
# --json, for every command.
# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"

if [ "$HAS_JSON" != ON ]; then
    refuses 1 'install libjansson-dev' devices --json
    skip "this build lacks Jansson"
fi

gives() { jq --slurp --exit-status "length == 1 and (.[0] | $1)" out >/dev/null || fail "not so: $1"; }

ok devices --json
gives '.devices | map(select(.default)) | length == 1 and .[0].name == "cpu" and .[0].problem == null'
ok info base.csv --json
gives '.format == "text" and .rows == 4 and .dim == 2 and .type == "f32" and .arrays[0].labels == false'
ok convert base.csv base.npy --json
gives '. == {rows: 4, dim: 2, labels: false}'
printf '2\n0\n' >truth.txt
ok search base.npy queries.csv -k 3 --truth truth.txt --check 1 --json
gives '.device == "cpu" and .k == 3 and .radius == null and .results == 6 and .recall == 0.5 and .checked == 1'
ok search base.npy queries.csv --radius 2.5 --json
gives '.k == null and .radius == 2.5 and .results == 4 and .recall == null and .search_ms > 0'
ok build base.npy -o base.raddle --json
gives '.index == "Flat" and .rows == 4 and .queries == null and .bytes > 0 and .save_ms > 0'
ok info base.raddle --verify --json
gives '.format == "raddle" and .index == "Flat" and .rows == 4 and .metric == "l2" and .verified'
ok build base.npy --index IVF2,Flat --probes 2 -o lists.raddle --json
gives '.index == "IVF2,Flat" and .probes == 2 and .breadth == null and .recall == null and .index_bytes > 0'
ok convert lists.raddle lists.faiss --json
gives '.format == "faiss" and .index == "IVF2,Flat" and .rows == 4'
ok bench base.npy queries.csv -k 2 --index IVF2,Flat --probes 2 --seconds 0 --json
gives '(.cases | map([.index, .probes, .recall])) == [["Flat", null, 1], ["IVF2,Flat", 2, 1]] and .cases[1].train_ms > 0'
ok bench --rows 50 --dim 3 --queries 4 --batch 1,4 --seconds 0 --json
gives '.generated == "clustered" and (.cases | map(.batch)) == [1, 4] and .cases[0].median_ms > 0'
refuses 1 'cannot open' info absent.npy --json
