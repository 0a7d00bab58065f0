"""The commands that build the support code, and a program that has no build of its own."""

import json
import os
import shlex
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from recognizer.base.resources import REPOSITORY
from recognizer.dynamic.harness.program import Instrumented, Program
from recognizer.dynamic.harness.redirection import in_flags
from recognizer.dynamic.harness.scratch import Scratch
from recognizer.frontend import is_cxx, is_header
from recognizer.frontend.flags import INCLUDE_FOLDERS, values_of

EXECUTABLE = "a.out"
_ARCHIVE = "librecognize.a"


def compile_flags(added: Instrumented) -> list[str]:
    """Instrumented code is not held to the project's warnings, which may be errors."""
    return [*added.compile, "-w"]


def source_flags(added: Instrumented, compiler: Sequence[str]) -> list[str]:
    """For the user's own files."""
    names = (Path(shutil.which(word) or word).resolve().name for word in compiler)
    is_clang = any("clang" in name for name in (*names, *compiler))
    return [*compile_flags(added), *(added.for_clang if is_clang else added.for_gcc)]


def link_flags(program: Program, added: Instrumented, scratch: Scratch, folder: Path) -> list[str]:
    """As an archive, the support code enters only the programs that call it."""
    archive = [os.fspath(folder / _ARCHIVE)] * bool(added.support)
    has_kernels = any(name.endswith(".cu") for name in added.support)
    runtime = ["-lstdc++"] * has_kernels
    return [*archive, *in_flags(program.link, scratch), *added.link, *runtime, "-lm", "-pthread"]


def support_commands(added: Instrumented, folder: Path, data: Path) -> Iterator[list[str]]:
    """For the support files, once they lie in the folder."""
    shared = ["-O2", "-fPIC", *added.for_support, f"-I{REPOSITORY / 'runtime/harness'}"]
    shared += [f"-DRECOGNIZE_DATA={json.dumps(os.fspath(data), ensure_ascii=False)}"]
    sources = [os.fspath(folder / name) for name in added.support if not is_header(name)]
    for source in sources:
        if source.endswith(".cu"):
            compiler = [*_tool("NVCC", [*added.kernel_compiler, "-Xcompiler", "-fPIC"]), "-O2"]
        else:
            compiler = [*compiler_for(is_cxx(source, ())), *shared, *compile_flags(added)]
        yield [*compiler, "-c", source, "-o", f"{source}.o"]
    if sources:
        yield ["ar", "rcs", os.fspath(folder / _ARCHIVE), *(f"{each}.o" for each in sources)]


def program_commands(
    program: Program, added: Instrumented, scratch: Scratch, folder: Path, executable: Path
) -> Iterator[list[str]]:
    """They run in the copy's working folder, since a flag may name a file to write."""
    sources = {each.path: each.flags for each in program.inputs if not is_header(each.path)}
    objects = [os.fspath(folder / f"{number}.o") for number in range(len(sources))]
    for (path, flags), result in zip(sources.items(), objects, strict=True):
        beside = ["-iquote", os.fspath(Path(path).absolute().parent)]
        includes = [*_copied_includes([*beside, *flags], scratch), *beside]
        compiler = compiler_for(is_cxx(path, flags))
        words = [*compiler, "-O2", *includes, *in_flags(flags, scratch)]
        words += source_flags(added, compiler)
        yield [*words, "-c", os.fspath(scratch.place(path)), "-o", result]
    flags = next(iter(sources.values()), ())
    linker = compiler_for(any(is_cxx(*each) for each in sources.items()))
    words = [*linker, *objects, *in_flags(flags, scratch), *compile_flags(added), "-x", "none"]
    yield [*words, *link_flags(program, added, scratch, folder), "-o", os.fspath(executable)]


def _copied_includes(flags: Sequence[str], scratch: Scratch) -> Iterator[str]:
    """A header may be instrumented too, so the copy's folders are searched first."""
    for option, folder in values_of(flags, *INCLUDE_FOLDERS):
        yield from (option, os.fspath(scratch.place(folder)))


def compiler_for(cxx: bool) -> list[str]:
    return _tool("CXX", ["c++"]) if cxx else _tool("CC", ["cc"])


def _tool(variable: str, usual: Sequence[str]) -> list[str]:
    return shlex.split(os.environ.get(variable, "")) or list(usual)
