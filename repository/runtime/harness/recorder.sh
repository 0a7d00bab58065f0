#!/bin/sh
# Runs a compiler as it was asked to, and records the command.

# A compiler cache looks for the real compiler on the path, and must not find this script.
PATH=@PATH@
printf '%s\0' $# "$(pwd -P)" @COMPILER@ "$@" >>@LOG@/$$
exec @COMPILER@ "$@"
