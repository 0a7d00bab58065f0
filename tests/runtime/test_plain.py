"""Each plain C file of the repository compiles by itself, without a warning."""

import pytest

from recognizer.base.resources import REPOSITORY
from tests.runtime.building import C_ONLY, CLANG, STRICT, compile_c
from tests.standin import header_flags

RUNTIME = REPOSITORY / "runtime"
INSTRUMENTS = [*RUNTIME.glob("verify/*.[ch]"), *RUNTIME.glob("profile/*.c")]
UNITS = [
    file
    for file in sorted(REPOSITORY.rglob("*.[ch]"))
    if file.parent.name not in ("verify", "profile", "harness")
]
SEARCHED = ["-iquote", RUNTIME, "-iquote", RUNTIME / "harness"]


def check(folder, files, compiler, *flags):
    """A header that has its .c file is read through that."""
    own = [file for file in files if file.suffix == ".c" or not file.with_suffix(".c").exists()]
    stubs = [folder / f"{file.parent.name}_{file.stem}.c" for file in own]
    for stub, file in zip(stubs, own, strict=True):
        stub.write_text(f'#include "{file}"\ntypedef int not_empty;\n')
    unused = ["-Wno-unused-function", "-Wno-unused-variable"]  # they serve the units that need them
    compile_c("-fsyntax-only", *SEARCHED, *flags, *unused, *stubs, compiler=compiler)


@pytest.mark.parametrize("compiler", ["gcc", CLANG])
@pytest.mark.parametrize("language", [["-std=c89", *C_ONLY], ["-x", "c++"]], ids=["c89", "c++"])
def test_units(tmp_path, compiler, language):
    check(tmp_path, UNITS, compiler, *language, *STRICT, "-fopenmp", *header_flags())


@pytest.mark.parametrize("compiler", ["gcc", CLANG])
def test_instruments(tmp_path, compiler):
    """They are built only by the tool, and always as C."""
    settings = ['-DRECOGNIZE_DATA=""', "-DRECOGNIZE_FIRST_CALLS=1", "-DRECOGNIZE_THREADED=0"]
    settings.append("-DRECOGNIZE_LOOPS=1")
    check(tmp_path, INSTRUMENTS, compiler, "-Wall", "-Wextra", "-Wpedantic", "-Werror", *settings)


@pytest.mark.parametrize("compiler", ["gcc", CLANG])
def test_macros_for_the_users_code_have_no_old_style_cast(tmp_path, compiler):
    headers = ["guard", "length", "real", "same_kind", "side"]
    (tmp_path / "a.cpp").write_text(
        '#pragma GCC diagnostic push\n#pragma GCC diagnostic ignored "-Wold-style-cast"\n'
        + "".join(f'#include "{name}.h"\n' for name in headers)
        + """#pragma GCC diagnostic pop
        float x[3];
        long side[] = {RECOGNIZE_SIDE(1, 2), RECOGNIZE_LENGTH(x), RECOGNIZE_SIZEOF(*x)};
        bool is_float = RECOGNIZE_SAME_KIND(*x, float);
        recognize_range range = RECOGNIZE_SPAN(x, 3, 1, 1, 0);
        """
    )
    flags = ["-fsyntax-only", *SEARCHED, *STRICT, "-Wold-style-cast"]
    compile_c(tmp_path / "a.cpp", *flags, compiler=compiler)
