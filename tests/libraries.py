"""How the tests link each target."""

from recognizer.targets.target import load_target
from recognizer.targets.toolchain import build_flags


def libraries_with(standin_flags):
    """The flags that build each target's output; CUDA and cuBLAS are the stand-in."""
    stood_in = [*standin_flags, "-lstdc++"]
    real = {name: build_flags(load_target(name)) for name in ("cblas", "openmp", "opencl")}
    found = {name: [*flags.compile, *flags.link] for name, flags in real.items()}
    return found | {"cublas": stood_in, "cuda": stood_in}
