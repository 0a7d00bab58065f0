"""The stand-in as a CUDA toolkit, so that build commands run just as they are printed."""

import shlex

from tests.standin import HERE, build, header_flags
from tests.trees import write

_NVCC = """#!/bin/sh
case $1 in --dryrun | --version) echo "release: stand-in"; echo "TOP={top}" >&2; exit ;; esac
for word; do
    shift
    case $word in --fmad=false | -arch=*) ;; *) set -- "$@" "$word" ;; esac
done
exec g++ -fPIC -ffp-contract=off {headers} -x c++ "$@"
"""
_SANITIZER = """#!/bin/sh
echo "========= COMPUTE-SANITIZER"
while [ ! -f "$1" ]; do shift; done
exec "$@"
"""


def install(top):
    """Returns the folder of its programs, for PATH."""
    build(top / "lib64")
    for name in ("cudart", "cublas", "cusolver", "cusparse"):
        (top / "lib64" / f"lib{name}.so").symlink_to("libcudastandin.so")
    (top / "include").symlink_to(header_flags()[-1])
    headers = shlex.join(["-isystem", str(HERE / "include")])
    programs = {
        "nvcc": _NVCC.format(top=top, headers=headers),
        "compute-sanitizer": _SANITIZER,
        "nvidia-smi": "#!/bin/sh\necho stand-in\n",
    }
    write(programs, top / "bin")
    for name in programs:
        (top / "bin" / name).chmod(0o755)
    return top / "bin"
