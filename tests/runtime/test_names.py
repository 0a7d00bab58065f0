"""One program may hold any units, and then be verified or profiled, so no two share a name."""

import pytest

from recognizer.base.resources import REPOSITORY
from recognizer.transform.support.templates import Unit, templates_of
from tests.runtime.building import build
from tests.runtime.dense_adapters import UNITS
from tests.runtime.product_adapters import RANKS
from tests.standin import header_flags

PLAIN = "hold kernel pragma row_parts row_values finite_tensor finite_vector sizes_fit same length"
REAL = [*UNITS, *RANKS, "contract", "convolve", "sparse_rows", "sparse_columns"]
TUNED = "gemm gemv dot sum asum search"
EVERY_UNIT = [
    *(Unit(name, "") for name in PLAIN.split()),
    Unit("panels", "cs"),
    *(Unit(name, "real") for name in REAL),
    *(Unit(name, variant) for name in RANKS for variant in ("ds", "sds", "c", "z")),
    *(Unit(f"tuned_{name}", variant) for name in TUNED.split() for variant in ("s", "d", "i32")),
]
PROFILE = REPOSITORY / "runtime/profile"
ON_TRIAL = ['-DRECOGNIZE_DATA=""', "-DRECOGNIZE_FIRST_CALLS=1", "-DRECOGNIZE_THREADED=0"]


@pytest.mark.parametrize(
    ("device", "units", "flags"),
    [
        ("cuda", [Unit("verify/region", "")], [f"-I{REPOSITORY / 'runtime/harness'}", *ON_TRIAL]),
        ("opencl", [], ["-DRECOGNIZE_LOOPS=1", "-include", PROFILE / "timing.h"]),
        ("cuda", [], ["-include", PROFILE / "tracking.h"]),
    ],
    ids=["verify", "timing", "tracking"],
)
def test_all_units_build_together(tmp_path, device, units, flags):
    source = templates_of(f"cublas,{device},openmp").definitions(EVERY_UNIT + units, True)
    build(tmp_path, source, "-fsyntax-only", "-DRECOGNIZE_USE_CBLAS", *flags, *header_flags())
