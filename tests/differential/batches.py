"""Dividing a number of functions among files, each with one target, compiler and build."""

import re
from dataclasses import dataclass
from random import Random

from tests.differential.statements import generate

# PoCL compiles each kernel as it runs, which costs several times all the rest.
SHARES = {"cblas": 30, "openmp": 33, "cuda": 20, "cublas": 12, "opencl": 5}
_ENVIRONMENTS = ("errno", "errno", "floating-point flags", "rounding mode")
_SECOND_BUILD = ("-DSINGLE", "-DLARGE", "-DREAL=float", "-DWIDTH=6")


@dataclass(frozen=True)
class Setting:
    target: str
    language: str = "c"
    compiler: str = "gcc"
    optimization: str = "-O0"
    # For `transform` and the compiler.
    flags: tuple[str, ...] = ()
    # For the compiler alone.
    build_flags: tuple[str, ...] = ()
    # One of _ENVIRONMENTS, or none. A use in one function can keep every loop of its file.
    environment: str = ""

    @property
    def calls_only(self):
        return self.target in ("cblas", "cublas")

    def narrows(self, text):
        """Whether this build makes a type in the text `float`."""
        changed = {"real_t": "-DSINGLE", "REAL": "-DREAL=float"}
        return any(changed[name] in self.build_flags for name in re.findall("real_t|REAL", text))


@dataclass(frozen=True)
class Batch:
    setting: Setting
    name: str
    count: int

    def functions(self):
        return [generate(Random(f"{self.name} {n}"), self.setting) for n in range(self.count)]


def batches(count, seed, targets, size=50):
    total, done, share = sum(SHARES[target] for target in targets), 0, 0
    for target in targets:
        share += SHARES[target]
        wanted = round(count * share / total) - done
        done += wanted
        for start in range(0, wanted, size):
            name = f"{target}-{seed}-{start // size}"
            yield Batch(_setting(Random(name), target), name, min(size, wanted - start))


def _setting(random, target):
    flags, build_flags, environment = [], [], random.random() < 0.12
    if random.random() < 0.3:
        build_flags = random.sample(_SECOND_BUILD, random.randint(2, 4))
        if random.random() < 0.5:
            flags, build_flags = ["-DNDEBUG"], [*build_flags, "-UNDEBUG"]
    flags += ["-fwrapv"] * (random.random() < 0.08)
    return Setting(
        target,
        random.choice(["c", "c", "cpp"]),
        random.choice(["gcc", "clang"]),
        # An optimizer may move arithmetic past a call that tests or sets the environment.
        "-O1" if random.random() < 0.2 and not environment else "-O0",
        tuple(flags),
        tuple(build_flags),
        random.choice(_ENVIRONMENTS) if environment else "",
    )
