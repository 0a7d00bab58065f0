#!/bin/sh
# Checks the kernels rewritten for cublas and cuda against their originals, then times them beside
# direct cuBLAS calls or a reference kernel. All times include the transfers. Needs a GPU, make,
# and nvcc with cuBLAS, cuSOLVER and cuSPARSE.
#
#   CHECK_SIZES          the values of n that are checked
#   SIZES                those that are timed; by default, each kernel has its own
#   ROUNDS               how many samples a median is taken of
#
# Exit status: 0 all is well, 1 a wrong result or a failure, 3 the GPU path did not run,
# 4 a goal was missed.
set -eu
cd "$(dirname "$0")"
export LC_ALL=C RECOGNIZE_OPENCL_DEVICE=gpu
unset RECOGNIZE_MIN_WORK RECOGNIZE_LOG
: "${CHECK_SIZES:=2 37 150}" "${ROUNDS:=21}"

fail() {
    echo "FAILED: $1"
    exit 1
}

# Sets target, sizes, goal and tolerance, and the libraries original, rewritten and direct.
choose() {
    goal= tolerance=1e-10 direct=
    . "kernels/$1/settings"
    original=out/$1/original.so rewritten=out/$1/rewritten.so
    [ ! -f "kernels/$1/direct.c" ] && [ ! -f "kernels/$1/direct.cu" ] || direct=out/$1/direct.so
}

# Whether every line of the driver's output has a small error.
right() {
    awk -v most="$tolerance" '$2 !~ /^[0-9]/ || $2 > most + 0 { wrong = 1 } END { exit wrong }' out/times
}

# once N LIBRARY... runs each library once, and lists the paths that the wrappers took.
once() {
    size=$1
    shift
    RECOGNIZE_LOG=1 out/driver "$size" 0 0 "$@" >out/times 2>out/log || { cat out/log >&2; return 1; }
    sed -n 's/^recognize: .* -> //p' out/log | sort -u | paste -sd+ -
}

make -s || fail "the build; are nvcc, its libraries and make installed?"
nvidia-smi --query-gpu=name,driver_version --format=csv,noheader 2>/dev/null || true

echo "Checking, with all work sent to the GPU:"
wrong=0
missed=0
for kernel in $(ls kernels); do
    choose "$kernel"
    for n in $CHECK_SIZES; do
        path=$(export RECOGNIZE_MIN_WORK=0; once "$n" "$original" "$rewritten") ||
            fail "$kernel at n = $n"
        if right; then result=right; else result=WRONG wrong=1; fi
        if [ -f "kernels/$kernel/cpu-only" ]; then
            place="with no GPU routine"
        else
            # A blocked routine finishes its smallest blocks in a loop.
            place="on the GPU"
            grep -q -e '-> cu' -e '-> clEnqueue' out/log && ! grep -q 'cannot use' out/log ||
                place="NOT on the GPU" missed=1
        fi
        printf '  %-16s n = %-5s %s, %s (%s)\n' "$kernel" "$n" $result "$place" "${path:-original}"
        grep -v ' -> ' out/log | sed 's/^/    /'
    done
done
[ $wrong = 0 ] || fail "a rewritten kernel gave a wrong result"
if [ $missed = 1 ]; then
    echo "THE GPU PATH DID NOT RUN in the checks so marked. They say nothing about the GPU."
    echo "Nothing was timed."
    exit 3
fi

echo
echo "Median microseconds a call. For kernels, all work is sent to the GPU and the original is not timed."
row='  %-16s %7s %14s %14s %14s %6s %-12s %s\n'
printf "$row" kernel n original direct rewritten share goal "path by default"
short=
for kernel in $(ls kernels); do
    choose "$kernel"
    forced=
    [ "$target" = cublas ] || forced=RECOGNIZE_MIN_WORK=0 original=
    for n in ${SIZES:-$sizes}; do
        path=$(once "$n" "$rewritten") || fail "$kernel at n = $n"
        env $forced out/driver "$n" "$ROUNDS" 10000 $original "$rewritten" $direct \
            >out/times 2>out/log || fail "$kernel at n = $n: $(cat out/log)"
        right || fail "$kernel gave a wrong result at n = $n"
        [ ! -s out/log ] || fail "the GPU gave out while $kernel was timed: $(cat out/log)"
        set -- $(awk '{ printf "%.1f ", $1 / 1000 }' out/times)
        [ -n "$original" ] || set -- - "$@"
        share=- verdict=-
        [ -z "$direct" ] ||
            share=$(awk '{ own = last; last = $1 } END { printf "%.3f", last / own }' out/times)
        if [ -n "$goal" ] && [ "$n" = "${sizes##* }" ]; then
            verdict="$goal met"
            awk "BEGIN { exit $share < $goal }" || verdict="$goal MISSED" short="$short $kernel"
        fi
        printf "$row" "$kernel" "$n" "$1" "${3:--}" "$2" "$share" "$verdict" "${path:-original}"
    done
done
echo
echo "Every result is right, and every kernel with a GPU routine ran it in the checks."
[ -z "$short" ] || { echo "Short of their goals:$short"; exit 4; }
