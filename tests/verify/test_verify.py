"""`recognize verify` and `transform --only-faster`, as a user runs them."""

import json
import re
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from recognizer.base.measured import Measurements
from tests.commands import cli, invoke
from tests.trees import ROOT, edited, write

HERE = Path(__file__).parent
WRONG = {
    "swapped transpose": (
        "routines/cblas.j2",
        "CblasNoTrans : CblasTrans{% endmacro",
        "CblasTrans : CblasNoTrans{% endmacro",
        "c[0] is ",
    ),
    "lost beta": (
        "routines/dense/gemm_routine.c.j2",
        "    if (c.cols == 1)",
        "    beta = 1;\n    if (c.cols == 1)",
        "144 elements differ",
    ),
    "off by one": ("routines/cblas.j2", '"(int)%s.cols" % x', '"(int)%s.cols - 1" % x', "sum is "),
    "missing copy back": (
        "cublas/transfer.c.j2",
        "if (operands[i].staged)",
        "if (0)",
        "c[0] is ",
    ),
    "write out of range": (
        "routines/dense/gemm_routine.c.j2",
        "{% filter c_indent %}",
        "    ((double *)c.at)[c.rows] = 7;\n{% filter c_indent %}",
        "wrote out of range, 1 element after c[11], from ",
    ),
}


@pytest.fixture(autouse=True)
def programs():
    for name in ("extremes.c", "hard.c", "products.c", "steps.cpp"):
        shutil.copy(HERE / name, name)


@pytest.fixture
def verify(libraries):
    def run(line, status=0):
        stand_in = shlex.join(libraries["cuda"])
        link = f"--link {shlex.quote(stand_in)}" if "--target cu" in line else ""
        nvcc = {"NVCC": f"g++ -x c++ {stand_in}"}
        done = cli(f"verify -o results.json {line} {link}", status, env=nvcc)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run


def regions():
    return {
        each["function"]: each for each in json.loads(Path("results.json").read_text())["regions"]
    }


def spoil(name, right, wrong):
    write({name: edited(ROOT / "repository" / name, right, wrong)}, "wrong")


@pytest.mark.parametrize("fault", WRONG)
def test_a_wrong_template_is_caught(verify, fault):
    name, right, wrong, said = WRONG[fault]
    spoil(name, right, wrong)
    target = "cublas" if name.startswith("cublas") else "cblas"
    done = verify(f"products.c --target {target} --repository wrong", 1)
    assert said in done.stdout


def test_a_lost_sign_of_infinity_and_lost_terms_do_not_pass(verify):
    spoil("routines/dense/sum.c.j2", "first < n;", "first + 1024 <= n;")
    method = '{% set method %}recognize_?vector_copy_loop(n, x, 1, y, 1); return "";{% endset %}'
    spoil("routines/dense/vector_copy.c.j2", "{% extends", f"{method}\n{{% extends")
    copy = Path("wrong/routines/dense/vector_copy.c.j2")
    copy.write_text(edited(copy, "= x[i]", "= -x[i]"))
    done = verify("extremes.c --repository wrong", 1)
    assert "y[0] is inf where the original gives -inf" in done.stdout
    statuses = {name: each["status"] for name, each in regions().items()}
    assert statuses == {"copy": "mismatch", "total": "unverified", "biased": "verified"}
    assert regions()["biased"]["largest_error"] > 100


def test_a_partly_rewritten_project(verify):
    Path("p").mkdir()
    shutil.copy("products.c", "p")
    Path("p/Makefile").write_text("LDLIBS = -lm\nproducts: products.o recognize_support.o\n")
    invoke("transform p --in-place --concept matrix_matrix_product")
    verify("p --build 'make -C p' --run p/products")
    assert {name: each["status"] for name, each in regions().items()} == {"dot": "verified"}
    invoke("profile p --hot 100")


def test_a_file_that_was_partly_rewritten_under_a_macro(verify):
    invoke("transform products.c --in-place --concept matrix_matrix_product --ifdef FAST")
    verify("products.c --ifdef FAST")
    assert regions()["dot"]["status"] == "verified" and "cblas_ddot" in regions()["dot"]["paths"]
    line = regions()["dot"]["line"]
    for command in (f"explain products.c:{line}", "report products.c --ifdef FAST"):
        assert "dot_product -> cblas_ddot" in invoke(command).stdout


@pytest.mark.parametrize("command", ["verify", "profile"])
@pytest.mark.parametrize("output", ["products.c", "hard.c"])
def test_results_never_replace_a_source(command, output):
    assert "place of a source" in invoke(f"{command} products.c -o {output}", 2).stderr
    assert Path(output).read_bytes() == (HERE / output).read_bytes()


def test_no_unit_takes_a_name_of_the_trials():
    def names(files):
        return {name for file in files for name in re.findall(r"recognize_\w+", file.read_text())}

    every = set(ROOT.glob("repository/*/**/*.[chj]*"))
    own = set(ROOT.glob("repository/runtime/verify/*"))
    wrappers = {file for file in every - own if not {"profile", "harness"} & {*file.parts}}
    borrowed = "copies customized hold let_go lock_devices logging min_work sync_to_host"
    borrowed += " unlock_devices region end_region pause_unless resume_region"
    assert names(own) & names(wrappers) <= {f"recognize_{name}" for name in borrowed.split()}


def test_right_rewrites_raise_no_alarm(verify):
    done = verify("hard.c")
    found = regions()
    assert found.pop("never_called")["detail"] == "it never ran"
    assert {each["status"] for each in found.values()} == {"verified"}
    assert set(found) >= {"cancelling", "partial_sums", "overlapping", "row_table", "solve"}
    assert "switching" in found
    assert found["cancelling"]["largest_error"] >= 1
    assert found["cancelling"]["calls"] == found["cancelling"]["compared"] == 150
    assert found["overlapping"]["declined"] == {"c overlaps b": 1}
    assert "the original ran once, because c overlaps b" in done.stdout


@pytest.mark.parametrize("target", ["cuda", "opencl", "openmp"])
def test_holds_and_templates(verify, target, monkeypatch):
    monkeypatch.setenv("RECOGNIZE_MIN_WORK", "0")
    verify(f"steps.cpp --target {target}")
    counts = {name: (each["status"], each["passed"]) for name, each in regions().items()}
    assert counts == {"relax": ("verified", 6), "energy": ("verified", 2)}


def test_a_hold_that_never_copies_back_is_caught(verify):
    end = "    recognize_copies.repeats = 0;"
    spoil("runtime/device/hold.c", f"    recognize_come_home();\n{end}", end)
    done = verify("steps.cpp --target cuda --repository wrong --only steps.cpp:9", 1)
    assert "next[249] is 0 where the original gives 0.333" in done.stdout


REPEATED = """#include <stdio.h>
#include <sys/stat.h>
double x[4000], y[4000];
double dot(int n) { double s = 0; for (int i = 0; i < n; i++) s += x[i] * y[i]; return s; }
int main(void) {
    int n = 0;
    FILE *log = fopen("log", "a+");
    if (scanf("%d", &n) != 1 || mkdir("out", 0700) || getc(log) != EOF) return 3;
    return fprintf(log, "%g", dot(n) + dot(n) + dot(n)) < 0 || puts("done") < 0;
}
"""


def test_each_timed_run_starts_from_the_same_input_and_files():
    write({"a.c": REPEATED, "log": ""})
    done = cli("verify a.c --first 1 --input - --show-output -o results.json", input="4000")
    assert done.stderr.count("done") == 1
    dot = regions()["dot"]
    assert (dot["status"], dot["calls"], dot["compared"]) == ("verified", 3, 1)
    assert dot["original_seconds"] > 0 < dot["replacement_seconds"]


def test_a_crash_leaves_what_was_gathered(verify):
    done = verify("products.c --args crash --first 2", 2)
    assert "the program crashed" in done.stderr
    update, dot = regions().values()
    assert (update["status"], update["calls"], update["compared"]) == ("verified", 3, 2)
    assert dot["status"] == "unverified"


def test_a_project_with_a_header_keeps_only_what_is_faster(verify):
    source = Path("products.c").read_text()
    start, end = source.index("void update"), source.index("double dot")
    Path("p").mkdir()
    Path("p/update.h").write_text(f"static {source[start:end]}")
    Path("p/main.c").write_text(f'{source[:start]}#include "update.h"\n{source[end:]}')
    Path("p/Makefile").write_text("main: main.c update.h\n\t$(CC) -O2 -Werror main.c -o main\n")
    verify("p --build 'make -C p' --run p/main")
    assert {each.name for each in Path("p").iterdir()} == {"Makefile", "main.c", "update.h"}
    assert [each["status"] for each in regions().values()] == ["verified"] * 2

    results = Measurements.load("results.json")
    timed = (
        replace(each, original_seconds=1, replacement_seconds=2 if each.function == "dot" else 0.5)
        for each in results.regions
    )
    Path("results.json").write_text(replace(results, regions=tuple(timed)).to_json())
    done = transform("p --diff")
    assert "recognize_try_dgemm(" in done.stdout
    assert "recognize_ddot(" not in done.stdout
    assert "[not-faster]: its measured speed-up is 0.50" in done.stderr
    assert "measured with --target cblas" in transform("p/main.c --target openmp", 2).stderr

    Path("p/update.h").write_text(f"\nstatic {source[start:end]}")
    done = transform("p/main.c", 2)
    assert "update.h: the results are not for this file" in done.stderr


def transform(line, status=0):
    return invoke(f"transform --only-faster results.json {line}", status)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("{", "not JSON"),
        ("[]", "not the results"),
        ('{"version": 1, "matches": []}', "not the results"),
        ('{"version": 2}', "expected version 1, found 2"),
    ],
)
def test_other_files_are_no_results(text, said):
    Path("results.json").write_text(text)
    assert said in transform("products.c", 2).stderr


@pytest.mark.parametrize("option", ["--input", "--args"])
def test_results_never_replace_the_programs_input(option):
    write({"in.txt": "1"})
    said = invoke(f"verify products.c {option} in.txt -o in.txt", 2).stderr
    assert "program's input" in said and Path("in.txt").read_text() == "1"
