"""Targets, build flags and the text of calls."""

from dataclasses import replace

import pytest

from recognizer import using
from recognizer.base.errors import RecognizeError
from recognizer.targets.doctor import target_checks
from recognizer.targets.target import load_target, target_names
from recognizer.targets.toolchain import build_flags
from recognizer.transform.support.templates import Unit, templates_of
from tests.runtime.building import build, operand, run, single_file
from tests.trees import write


def test_an_unknown_target_suggests_the_nearest():
    assert {"cblas", "cublas"} <= set(target_names())
    with pytest.raises(RecognizeError, match="did you mean 'cublas'"):
        load_target("cublass")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("format = 99", "expected format 1"),
        ("format = 1", "missing required field"),
        ("[", "target.toml: "),
    ],
)
def test_a_bad_description_is_reported(tmp_path, text, message):
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken" / "target.toml").write_text(text)
    with using(repository=tmp_path), pytest.raises(RecognizeError, match=message):
        load_target("broken")


def test_a_missing_unit_is_reported():
    with pytest.raises(RecognizeError, match=r"no template nothing\.c\.j2"):
        templates_of("cblas").routine(Unit("nothing", "d"))


def test_gemm_call():
    step = {"m": "m", "n": "n", "k": "p", "alpha": "1", "beta": "0", "overwrite": True}
    step |= {"a": operand("a", "p", "1"), "b": operand("b", "n", "1"), "c": operand("c", "n", "1")}
    assert templates_of("cblas").call(Unit("gemm", "d"), step) == (
        "recognize_dgemm(m, n, p, 1, a, p, 1, b, n, 1, RECOGNIZE_OVERWRITE, 0, c, n, 1);"
    )


@pytest.mark.parametrize(("alpha", "start"), [("1", "s += "), ("-1", "s -= "), ("h", "s += h * ")])
def test_dot_call(alpha, start):
    step = {"n": "n", "alpha": alpha, "x": operand("x", "1"), "y": operand("y", "2"), "sum": "s"}
    assert templates_of("cblas").call(Unit("dot", "d"), step) == (
        f"{start}recognize_ddot(n, x, 1, y, 2);"
    )


def test_routines_and_symbols():
    assert templates_of("cblas").routine(Unit("gemm", "s")) == "cblas_sgemm"
    assert templates_of("cublas").routine(Unit("gemm_by_gemv", "ds")) == "cublasDgemv"
    symbols = templates_of("cblas").symbols([Unit("dot", "d")])
    assert symbols == {"cblas_ddot", "ddot_", "get_num_procs"}
    symbols = templates_of("cublas").symbols([Unit("gemm", "real")])
    assert {"cublasDgemm_v2", "cublasSgemv", "cudaMalloc", "cblas_dgemm", "dgemm_"} <= symbols


def test_the_top_of_the_file_gains_only_what_the_call_needs():
    declarations = templates_of("cublas").declarations([Unit("dot", "real")], False)
    assert "recognize_dot(" in declarations
    assert not any(word in declarations for word in ("#include", "recognize_ddot", "OVERWRITE"))


@pytest.mark.parametrize("target", ["cblas", "cublas"])
def test_the_flags_build_a_program(tmp_path, target):
    flags = build_flags(load_target(target))
    assert not flags.missing
    code = "int main(void) { double x = 2; return recognize_ddot(1, &x, 1, &x, 1) != 4; }\n"
    source = single_file(target, [Unit("dot", "d")], code)
    program = build(tmp_path, source, *flags.compile, *flags.link)
    assert "-> cblas_ddot" in run(program, RECOGNIZE_MIN_WORK=0, RECOGNIZE_LOG=1).stderr


def test_a_toolkit_needs_its_headers_and_its_libraries(tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_HOME", str(tmp_path))
    target = load_target("cublas")
    target = replace(target, fallback=None, library=replace(target.library, roots=("$CUDA_HOME",)))
    headers = [f"include/{header}" for header in target.library.providers[0].headers]
    usual = ("-lcublas", "-lcusolver", "-lcusparse", "-lcudart", "-pthread")
    for file in [*headers, "lib64/libcudart.so", "lib64/libcublas.so"]:
        assert build_flags(target) == ((), usual, ("cuBLAS",))
        called = build_flags(target, [b"cusolverDnCreate"]).link
        assert called == tuple(flag for flag in usual if flag != "-lcusparse")
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).touch()
    folder = tmp_path / "lib64"
    assert build_flags(target) == (
        ("-isystem", str(tmp_path / "include")),
        (f"-L{folder}", f"-Wl,-rpath,{folder}", "-lcublas", "-lcudart", "-pthread"),
        (),
    )


def test_pkg_config_finds_a_library_in_any_layout(tmp_path, monkeypatch):
    package = "Name: b\nDescription: b\nVersion: 1\nCflags: -I{0}/h\nLibs: -L{0}/so -lopenblas\n"
    write({"openblas.pc": package.format(tmp_path), "h/cblas.h": "", "so/libopenblas.so": ""})
    monkeypatch.setenv("PKG_CONFIG_PATH", str(tmp_path))
    target = load_target("cblas")
    target = replace(target, library=replace(target.library, roots=target.library.roots[-1:]))
    link = (f"-L{tmp_path}/so", f"-Wl,-rpath,{tmp_path}/so", "-lopenblas")
    assert build_flags(target) == (("-isystem", f"{tmp_path}/h"), link, ())


def test_doctor_checks():
    checks = {check.name: check for check in target_checks()}
    for name in ("C compiler", "CBLAS (target cblas)", "cuBLAS (target cublas)"):
        assert checks[name].found
    assert checks["NVIDIA driver"].remedy
