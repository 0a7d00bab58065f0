#!/bin/sh
# run.sh [FOLDER...] builds and runs each trial with all work sent to the GPU. A folder's name starts
# with its target. One that holds old.c or old.cpp must print what that program prints.
#
#   UNDER   a command to run each trial under, such as 'compute-sanitizer --error-exitcode 1'
set -u
cd "$(dirname "$0")"
export LC_ALL=C

if [ $# != 1 ]; then
    [ $# -gt 0 ] || set -- *-*/
    printf '%s\n' "$@" | xargs -P "$(nproc)" -n 1 ./run.sh | sort >results
    grep -v '^ok' results
    echo "$(grep -c '^ok' results) of $# ok"
    [ "$(grep -c '^ok' results)" = $# ]
    exit
fi

trial=${1%/}
cd "$trial" && . ./settings || exit 1
toolkit=$(nvcc --dryrun -c none.c 2>&1 | sed -n 's/^.* TOP=//p')
case $trial in
    opencl-*) libraries=-lOpenCL ;;
    *) libraries="-Wl,--as-needed -lcublas -lcusolver -lcusparse -lcudart" ;;
esac

fail() {
    echo "FAILED $trial: $1: $(grep -v ' -> ' log | head -n 6 | cut -c 1-200 | paste -sd '|' -)"
    exit 1
}

# build PROGRAM SOURCE...
build() {
    program=$1 objects=
    shift
    for source; do
        case $source in
            *.cu) nvcc -O2 -arch=native --fmad=false -lineinfo -c "$source" -o "$source.o" ;;
            *support.c) gcc -O1 -isystem "$toolkit/include" -c "$source" -o "$source.o" ;;
            *) gcc -O1 $flags -I. -I../include -isystem "$toolkit/include" -c "$source" -o "$source.o" ;;
        esac || return
        objects="$objects $source.o"
    done
    g++ $flags $objects -o "$program" -L"$toolkit/lib64" -Wl,-rpath,"$toolkit/lib64" $libraries -pthread
}

# Each line is a type letter and numbers. Floating-point ones may differ by rounding.
agree() {
    awk 'function abs(x) { return x < 0 ? -x : x }
        function finite(x) { return x !~ /nan|inf/ }
        {
            if ((getline line <"new.out") <= 0 || split(line, new) != NF) exit 1
            if ($1 == "i" && line != $0) { print "line " NR ": the integers differ"; exit 1 }
            scale = 1
            for (i = 2; i <= NF; i++) if (finite($i) && abs($i) > scale) scale = abs($i)
            most = scale * ($1 == "d" ? 1e-11 : $1 == "f" ? 1e-4 : 0)
            for (i = 2; i <= NF; i++)
                if (finite($i) ? !finite(new[i]) || abs($i - new[i]) > most : finite(new[i])) {
                    print "line " NR ", element " i - 2 ": " new[i] ", not " $i
                    exit 1
                }
        }
        END { if (!NR || (getline line <"new.out") > 0) exit 1 }' old.out
}

old=$(ls | grep -E '^old\.c(pp)?$')
[ -x rewritten ] || build rewritten $(ls | grep -E '\.(c|cpp|cu)$' | grep -v '^old') >log 2>&1 || fail "the build"
echo "$runs" | while read -r arguments; do
    RECOGNIZE_MIN_WORK=0 RECOGNIZE_LOG=1 RECOGNIZE_OPENCL_DEVICE=gpu ${UNDER:-} ./rewritten $arguments \
        </dev/null >new.out 2>log || { cat new.out >>log; fail "./rewritten $arguments"; }
    ! grep -q 'cannot use' log || fail "the GPU gave out"
    grep -Eq -e '-> (cu|clEnqueue)' log || fail "the GPU did not run"
done || exit 1
if [ -n "$old" ]; then
    { build original "$old" support.c && ./original >old.out; } >log 2>&1 || fail "the original"
    sed -i '/^=========/d' new.out
    agree >log || fail "the results differ"
fi
echo "ok $trial"
