#!/bin/sh
# raddle bench blas.
# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"

ok bench blas --size 67 --seconds 0 --routine saxpy,ddot,Cgemv_t,zger,hgemm,bgemv,sgemm_split
[ "$(column routine)" = "saxpy ddot cgemv_t zger hgemm bgemv sgemm_split" ] || fail "the rows are not the routines"
says "match a plain sum"

# Ten by ten: 2,000 operations, and 2,400 bytes.
ok bench blas --size 10,1 --seconds 0.01 --routine dgemm
awk -F '\t' 'NR == 2 { exit !($4 * $3 > 0.00199 && $4 * $3 < 0.00201 && $5 * $3 > 0.00239 && $5 * $3 < 0.00241) }' out ||
    fail "the rates do not follow from the time"

refuses 2 '"sgemx" is no routine' bench blas --routine sger,sgemx
refuses 2 '"" is no routine' bench blas --routine sger,
refuses 2 'bench search' bench blas -k 3
refuses 2 'bench blas' bench --size 3
refuses 2 'unexpected argument "more"' bench blas more

RADDLE=$FAULTY_RADDLE
refuses 1 "sgemm is wrong at row" bench blas --size 20 --routine sgemm
