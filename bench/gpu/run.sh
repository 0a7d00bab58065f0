#!/bin/sh
# Times and checks everything in this bundle. `./run.sh --help` lists the options.
cd "$(dirname "$0")" && exec python3 -m bench.gpu.script "$@"
