#!/bin/sh
# Runs a compiler with the flags that instrumented code needs.

# A compiler cache looks for the real compiler on the path, and must not find this script.
PATH=@PATH@
for word; do
    case $word in
    --version | -dumpversion | -dumpfullversion | -dumpmachine | -print-* | -r)
        exec @COMPILER@ "$@" ;;
    -c | -S | -E | -M | -MM | -fsyntax-only | c-header | c++-header)
        exec @COMPILER@ "$@" @COMPILE@ ;;
    esac
done
if [ $# -eq 0 ] || [ "$*" = -v ]; then exec @COMPILER@ "$@"; fi
exec @COMPILER@ "$@" @COMPILE@ -x none @LINK@
