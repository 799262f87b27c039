#!/bin/sh
# raddle ordering explain and litmus, and what all three actions refuse.
# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"

ok ordering explain gfx942 load acquire agent global
[ "$(column step)" = "1 2 3    " ] || fail "the steps are not numbered"
case $(column code) in
"global_load_dword sc1 s_waitcnt vmcnt(0) buffer_inv sc1 rd_atomic_load("*"ld.acquire.gpu"*"memory_scope_device"*) ;;
*) fail "the code is wrong" ;;
esac
ok ordering explain GFX1100 rmw acquire workgroup --no-return --one-as
grep -q s_waitcnt_vscnt out || fail "an add that returns nothing waits for the store counter"
ok ordering explain gfx1100 rmw acquire workgroup --mode cu
! grep -q buffer_gl0_inv out || fail "CU mode invalidates nothing"

# For each mode, 11 accesses at 4 scopes in 3 memories, and 16 fences. There is no local memory in tgsplit mode.
for target in gfx900:148 gfx942:252 gfx10-11:296 gfx12:296; do
    ok ordering explain "${target%:*}" --table
    [ "$(sed 1d out | wc -l)" = "${target#*:}" ] || fail "the table is not whole"
done
[ "$(awk '{ print index($0, " " $3 " ") }' out | sort -u | wc -l)" = 1 ] || fail "the table is not aligned"
ok ordering explain gfx90a --table --markdown --mode tgsplit
[ "$(awk '{ print length }' out | sort -u | wc -l)" = 1 ] || fail "the Markdown is not aligned"
grep -q '^| tgsplit | fence  *| acquire | workgroup |  *| .s_waitcnt vmcnt(0); buffer_wbinvl1_vol. ' out || fail "a row"

refuses 2 'unknown target "gfx999"' ordering explain gfx999 load acquire agent
refuses 2 'unknown target "gfx999"' ordering explain gfx999 --table
refuses 2 'unknown target "gfx999"' ordering audit --target gfx942,gfx999
refuses 2 'a load cannot release' ordering explain gfx942 load release agent
refuses 2 'gfx900 has no wgp mode' ordering explain gfx900 --table --mode wgp
refuses 2 'gfx900 has no wgp mode' ordering audit --target gfx900 --mode wgp
refuses 2 'a target alone' ordering explain gfx942 load --table
refuses 2 'is not explain, audit or litmus' ordering check
refuses 2 '--clang is for audit' ordering litmus --clang clang
refuses 2 'no litmus test "XY"' ordering litmus XY
refuses 1 'cannot run ./absent' ordering audit --clang ./absent
refuses 1 'true is not clang' ordering audit --clang true

ok ordering litmus --seconds 0.3
[ "$(column test)" = "MP SB LB S R 2+2W WRC IRIW CoRR CoWW Atomicity MP+fences SB+fences" ] || fail "tests are missing"
says ' 0 failed'
ok ordering litmus coww mp --seconds 0.05 --threads 1
[ "$(column verdict)" = "inconclusive passed" ] || fail "one thread can show only the twin of CoWW"
