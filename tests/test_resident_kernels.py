"""Array reductions and nests with a sequential middle loop stay on the device in a data region."""

import re
import shutil

from tests.programs import build, run
from tests.test_data_regions import PROGRAMS, counted, rewritten


def test_column_sums_scatters_and_heads_stay_on_the_device(tmp_path, libraries):
    source = shutil.copy(PROGRAMS / "training.c", tmp_path)
    strict = ["-O0", "-Wall", "-Wextra", "-Werror"]
    old = build([source], tmp_path / "old", strict, ["-lm"], sanitize=False)
    files = rewritten([source], "cuda", all=True)
    new = build(files, tmp_path / "new", strict, libraries["cuda"])
    for width in ("4", "40"):  # fewer columns than rows, and more
        few, many = (counted(new, WIDTH=width, STEPS=steps) for steps in ("3", "6"))
        assert many[0] == run(old, WIDTH=width, STEPS="6").output
        assert many[2]["cudaLaunchKernel"] - few[2]["cudaLaunchKernel"] == 9
        assert many[1] == few[1]
    assert re.search(r"mix_\d+ 3x2\b", str(run(new, WIDTH="4", STEPS="1", RECOGNIZE_LOG="1")))
    expected = run(old, WIDTH="4", STEPS="2").output
    for call in range(1, counted(new, WIDTH="4", STEPS="2")[2]["calls"] + 1, 3):
        assert run(new, WIDTH="4", STEPS="2", STANDIN_FAIL=str(call)).output == expected, call
    kernels = (tmp_path / "training.kernels.cu").read_text().split("/* recognize: begin kernel ")
    by_columns = [each for each in kernels if "RECOGNIZE_EACH(column" in each]
    assert {re.match(r"recognize_training_([a-z]+)", each)[1] for each in by_columns} == {
        "center",
        "scatter",
    }
