#!/usr/bin/env bash
# Takes examples/matmul.c from query to a timed program. Run by `make demo`.
set -euo pipefail
cd "$(dirname "$0")/.."
export LC_NUMERIC=C

source=examples/matmul.c
out=build/demo
mkdir -p $out

heading() { printf '\n== %s\n\n' "$1"; }
show() { echo "\$ $*"; "$@"; }

median_seconds() { sort -g "$1" | sed -n 3p; }

heading "What does the loop compute?"
show recognize query $source matrix_matrix_r

heading "Rewritten for cuBLAS"
show recognize transform $source --target cublas -o $out/cublas.c
echo
sed -n '/^static void multiply/,/^}/p' $out/cublas.c

heading "Rewritten for CBLAS, and built"
show recognize transform $source --target cblas -o $out/cblas.c
read -ra flags < <(recognize flags --target cblas)
show gcc -O3 -march=native $source -o $out/original
show gcc -O3 -march=native $out/cblas.c -o $out/rewritten "${flags[@]}"

heading "Both programs, five runs each"
rm -f $out/*.times
for _ in 1 2 3 4 5; do
    for program in original rewritten; do
        $out/$program $out/$program.result >>$out/$program.times
    done
done
show cmp $out/original.result $out/rewritten.result
echo "The results are equal, bit for bit."
awk -v before="$(median_seconds $out/original.times)" -v after="$(median_seconds $out/rewritten.times)" \
    'BEGIN { printf "Median: original %.1f ms, rewritten %.1f ms: %.1f times as fast.\n",
             1000 * before, 1000 * after, before / after }'
