#!/bin/sh
# raddle graph, and graphs in convert, info and knn-graph.
# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"

is() { [ "$1" = "$2" ] || fail "\"$1\" is not \"$2\""; }
rounded() { column "$1" | awk '{ for (i = 1; i <= NF; i++) printf "%s%.6f", (i > 1 ? " " : ""), $i }'; }

printf '3 1\n3\n\n1\n' >gap.graph
ok graph components gap.graph --verify
holds out 'vertex component|1 1|2 2|3 1'
says '2 components; verified'

printf 'p edge 4 1\ne 1 2\n' >one.col
for method in largest-first max maxmin; do
    ok graph color one.col --method $method --verify
    is "$(column vertex)" '1 2 3 4'
    says '2 colours'
done
ok graph mis one.col --verify
case "$(column in_set)" in '1 0 1 1' | '0 1 1 1') ;; *) fail "the set is not maximal" ;; esac

printf '7 400000000\n400000000 90000000000\n' >path.txt
ok graph pagerank path.txt --verify
is "$(column vertex)" '7 400000000 90000000000'
is "$(rounded pagerank)" '0.184417 0.341171 0.474412'
ok graph pagerank path.txt --personalize 400000000 --damping 0.5
is "$(rounded pagerank)" '0.000000 0.666667 0.333333'
printf 'vertex;share\n90000000000;3\n400000000;1\n' >shares.csv
for shares in shares.csv '400000000, 90000000000=3'; do
    ok graph pagerank path.txt --personalize "$shares" --damping 0.5
    is "$(rounded pagerank)" '0.000000 0.222222 0.777778'
done
ok graph pagerank path.txt --rounds 2 --tolerance 1e-6 --precision f32
says '2 rounds'
ok graph bfs path.txt --source 400000000 --verify
holds out 'vertex distance predecessor|7 inf |400000000 0 |90000000000 1 400000000'
ok graph betweenness path.txt --undirected --verify
is "$(column betweenness)" '0 2 0'
printf '7\n400000000\n' >sources.txt
for sources in sources.txt 7 7,400000000; do
    ok graph betweenness path.txt --undirected --source $sources
    is "$(column betweenness)" '0 1 0'
done
ok graph betweenness path.txt --samples 2 --seed 3
says '2 sources'
ok graph color path.txt --distance 2 --verify
says '3 colours'
ok graph color path.txt --improve --verify
says '2 colours'

printf 'p sp 4 6\na 1 2 7\na 1 2 3\na 1 2 9\na 2 2 5\na 2 3 2000000000\na 3 4 4000000000\n' >roads.gr
ok graph sssp roads.gr --verify
holds out 'vertex distance predecessor|1 0 |2 3 1|3 2000000003 2|4 6000000003 3'
says 'dropped 1 self-loop'
says 'dropped 2 repeated arcs, keeping the least weight'
ok graph apsp roads.gr --unweighted --verify
holds out 'from to distance|1 2 1|1 3 2|1 4 3|2 3 1|2 4 2|3 4 1'
printf 'p sp 2 2\na 1 2 1\na 2 1 -2\n' >cycle.gr
refuses 1 'negative' graph sssp cycle.gr
refuses 2 'is a name for a graph' graph color roads.gr -o cycle.gr
holds cycle.gr 'p sp 2 2|a 1 2 1|a 2 1 -2'
refuses 1 'absent.raddle: cannot open' convert absent.raddle absent.mtx

printf 'Flights\n\nFrom;To;Distance (km)\nOslo;"Paris, FR";1,5\n"Paris, FR";Rome;2\nOslo;Rome;4\n' >flights.csv
ok convert flights.csv flights.raddle
says 'semicolons, header on line 3, names in columns 1 and 2, weights in column 3'
for file in flights.csv flights.raddle; do
    ok graph sssp $file --source Oslo -o paths.csv
    holds paths.csv 'vertex,distance,predecessor|Oslo,0,|"Paris, FR",1.5,Oslo|Rome,3.5,"Paris, FR"'
    [ ! -s out ] || fail "it printed the rows too"
    ok info $file
    is "$(column vertices) $(column arcs) $(column kind) $(column names)" '3 3 directed yes'
done
ok graph pagerank flights.raddle --weighted --personalize 'Paris, FR' --verify
ok info flights.raddle --verify
is "$(column verified)" yes
ok graph sssp flights.csv --fields to,from --source Rome -o paths.npy
ok convert paths.npy paths.txt
holds paths.txt '1.0|1.0|0.0'
ok convert flights.raddle flights.graph --undirected
says "the weights and the vertices' names were left out"
holds flights.graph '3 3|2 3|1 3|1 2'
ok convert gap.graph row_mmap.bin
ok graph components col_mmap.bin
holds out 'vertex component|0 0|1 1|2 0'
"$RADDLE" graph components /dev/stdin --format graph <gap.graph >out
holds out 'vertex component|1 1|2 2|3 1'
# shellcheck disable=SC2002
cat flights.raddle | "$RADDLE" graph components /dev/stdin >out
is "$(column component)" 'Oslo Oslo Oslo'

printf '%%%%MatrixMarket matrix coordinate pattern general\n2 3 4\n1 1\n1 2\n2 2\n2 3\n' >jacobian.mtx
refuses 1 'this is 2 by 3' graph color jacobian.mtx
ok convert jacobian.mtx jacobian.raddle
refuses 1 'was saved as a matrix' graph pagerank jacobian.raddle
for file in jacobian.mtx jacobian.raddle; do
    ok graph color $file --columns --verify
    holds out 'column color|1 1|2 0|3 1'
done

printf '0,0\n9,9\n1,0\n9,7\n' >points.csv
ok knn-graph points.csv -k 1
cp out rows.tsv
for file in near.raddle near.mtx near.npy near.csv; do ok knn-graph points.csv -k 1 -o $file; done
ok convert near.npy table.csv
ok knn-graph points.csv -k 9 --undirected -o all.graph
holds all.graph '4 6 1|2 162 3 1 4 130|1 162 3 145 4 4|1 1 2 145 4 113|1 130 2 4 3 113'
for file in rows.tsv near.raddle near.npy near.csv 'table.csv --format neighbours'; do
    # shellcheck disable=SC2086
    ok graph components $file
    holds out 'vertex component|0 0|1 1|2 0|3 1'
done
for file in rows.tsv near.raddle near.mtx; do
    ok graph apsp $file
    is "$(column distance)" '1 4 1 4'
done

printf 'p edge 2 0\n' >none.col
ok graph pagerank none.col
holds out 'vertex pagerank|1 0.5|2 0.5'
printf '0 0\n' >empty.graph
for algorithm in color mis components pagerank betweenness apsp; do
    ok graph $algorithm empty.graph --verify
    is "$(wc -l <out)" 1
done

refuses 2 'unknown algorithm "colors"' graph colors one.col
refuses 2 '--source is for bfs, not mis' graph mis one.col --source 1
refuses 2 '--undirected' graph mis one.col --directed --undirected
refuses 2 'above 0 and below 1' graph pagerank one.col --damping 0
refuses 2 'would replace' graph mis one.col -o one.col
refuses 2 'holds vectors' convert near.npy out.raddle
refuses 1 'no vertex "0": the first is 1 and the last is 4' graph bfs one.col --source 0
refuses 1 'cannot write' graph mis one.col -o absent/set.tsv
refuses 1 'must say the format' convert one.col one.xyz
printf 'p edge 4 2\ne 1 2\ne 0 1\n' >bad.col
echo kept >set.tsv
refuses 1 'bad.col:3: there is no vertex 0' graph mis bad.col -o set.tsv
holds set.tsv kept
is "$(find . -name '*.part')" ''

if [ "$HAS_JSON" = ON ]; then
    ok graph sssp roads.gr --json
    jq --exit-status '.reached == 4 and .max_distance == 6000000003 and .arcs == 3 and .repeats == 2' out
fi
