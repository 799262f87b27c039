#!/bin/sh
# raddle ordering audit, on a listing that is right and then damaged.
# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"
clang -print-targets 2>/dev/null | grep -q amdgcn || skip "this needs clang"

# A compiler whose listing is clang's, changed by the sed script in $CHANGE.
cat >changed <<'END'
#!/bin/sh
[ "$1" != --version ] || exec clang --version
[ -e listing ] || clang "$@" >listing
sed "$CHANGE" listing
END
chmod +x changed
set -- ordering audit --clang ./changed --target gfx900 --only compiler

export CHANGE=
ok "$@"
says ' 0 of 274 probes depart'

CHANGE=/buffer_wbinvl1_vol/d
exits 1 "$@"
grep -q 'load acquire agent global.no buffer_wbinvl1_vol between.*global_load_dword .* glc | s_waitcnt' out ||
    fail "the departure is not shown"
if [ "$HAS_JSON" = ON ]; then
    exits 1 "$@" --json
    jq -e '.departure_count == (.departures | length) and (.departures[0].source | test("__kernel"))' out >/dev/null ||
        fail "the JSON lacks the departures"
fi

CHANGE='s/s_barrier/s_swappc_b64 s[30:31], s[4:5]/'
refuses 1 'which the audit cannot see into' "$@"
CHANGE=d
refuses 1 'lacks the kernel' "$@"
