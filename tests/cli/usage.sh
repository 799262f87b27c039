#!/bin/sh
# Help, wrong usage, and the small commands.
# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"

ok --version
grep -qx 'raddle [0-9]*\.[0-9]*\.[0-9]*' out || fail "no version"
for command in search build track bench convert info devices; do
    ok --help
    grep -q "^  $command " out || fail "$command is not listed"
    ok "$command" --help
    grep -oE '^  (-., )?--?[a-zA-Z_]+' out | grep -oE -- '-+[a-zA-Z_]+$' | while read -r option; do
        grep -qF -- "\`$option" "$tests/../../docs/cli.md" || fail "docs/cli.md lacks $option"
    done
    grep -q -- '--threads N' out || fail "the shared options are not listed"
done

refuses 2 Usage:
refuses 2 'unknown command "find"' find
refuses 2 'the command comes first' --json devices
refuses 2 'search needs BASE QUERIES' search base.csv
refuses 2 'unexpected argument "more"' info base.csv more
refuses 2 'unknown option --fast' search base.csv queries.csv --fast
refuses 2 'unknown option -x' search base.csv queries.csv -x
refuses 2 '-k needs a value' search base.csv queries.csv -k
refuses 2 '--json takes no value' devices --json=yes
refuses 2 '-k is given twice' search base.csv queries.csv -k 1 -k 2
for k in 0 -1 1.5 ten '' 99999999999999999999; do
    refuses 2 'it must be a whole number from 1 up' search base.csv queries.csv -k "$k"
done
refuses 2 'give -k or --radius, not both' search base.csv queries.csv -k 1 --radius 2
refuses 2 'it must be a number' search base.csv queries.csv --radius nan
refuses 2 'it must be l2, ip, cosine or hamming' search base.csv queries.csv --metric jaccard
refuses 2 'or plain' search base.csv queries.csv --variant quick
refuses 2 '--threads is "0"' info base.csv --threads 0
refuses 2 abacus search base.csv queries.csv --device abacus
refuses 1 cuda search base.csv queries.csv --device cuda:99

ok devices
[ "$(awk -F '\t' '$2 == "yes" { print $1 }' out)" = cpu ] || fail "the chosen device is not marked"
for backend in cuda opencl; do
    awk -F '\t' -v name="^$backend" '$1 ~ name && ($3 || $NF) { found = 1 } END { exit !found }' out ||
        fail "$backend has neither a device nor a reason"
done

printf 'Fruit\nname;x;y\napple;0,5;1\n' >fruit.csv
ok info fruit.csv
holds out 'format part rows dim type metric labels layout|text  1 2 f32  yes semicolons, decimal commas, header on line 2, vectors from line 3, labels from column 1'
ok convert fruit.csv fruit.tsv
holds fruit.tsv 'label 0 1|apple 0.5 1.0'
ok convert fruit.csv fruit.F16BIN
says 'the labels were left out'
ok info fruit.F16BIN
holds out 'format part rows dim type metric labels layout|f16bin  1 2 f16  no '
refuses 1 'does not fit u8' convert fruit.csv fruit.bvecs
refuses 1 'the name must say the format' convert fruit.csv fruit.xyz
refuses 2 'would replace' convert fruit.csv ./fruit.csv

printf '0,1\n7,8\n' >counting.csv
refuses 1 '--header yes or --header no' convert counting.csv a.csv
ok convert counting.csv a.csv --header no --labels 2
holds a.csv 'label,0|1,0.0|8,7.0'
refuses 2 'numbers from 1 to 2' info counting.csv --labels 3
