"""The generated C as a reader sees it. RECOGNIZE_UPDATE_GOLDEN=1 writes the files anew."""

import os
from pathlib import Path

import pytest

from recognizer.frontend import markers
from tests.programs import CASES, rewritten

EXPECTED = Path(__file__).with_name("expected")
SAMPLES = {
    "cblas": """plain/textbook.c plain/gemm_flat.c plain/factors.c plain/last_values.c
        spellings/row_pointers.c spellings/bias_and_activation.c spellings/skips_zero_factors.c
        spellings/mode_switch_inside.c catalogue/paired_products.c catalogue/padded.c
        spellings/comments_and_temporaries.c catalogue/searches.c
        cxx/function_template.cpp cxx/matrix_class.cpp""",
    "cublas": "plain/gemm_chain.c",
    "openmp": "loops/independent.c loops/shares.c",
    "cuda": "loops/stencils.c",
}


@pytest.mark.parametrize(
    ("case", "target"), [(case, target) for target in SAMPLES for case in SAMPLES[target].split()]
)
def test_the_regions_of_a_case(case, target):
    text = rewritten(CASES / case, target=target)
    lines = (text[text.rfind(b"\n", 0, start) + 1 : end] for start, end in markers.regions(text))
    found = b"\n\n".join(lines).decode() + "\n"
    golden = EXPECTED / f"{Path(case).stem}.{target}.txt"
    if os.environ.get("RECOGNIZE_UPDATE_GOLDEN"):
        golden.write_text(found)
    assert "recognize: end" in found
    assert found == golden.read_text()
