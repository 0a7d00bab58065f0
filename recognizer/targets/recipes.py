"""What to tell the user about building a result: a command, or lines for Make and CMake."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from recognizer.targets.toolchain import BuildFlags

_HERE = "${CMAKE_CURRENT_SOURCE_DIR}"


def build_command(
    sources: Sequence[str],
    cxx: bool,
    flags: Sequence[str],
    build: BuildFlags,
    kernels: str | None,
    kernel_compiler: Sequence[str],
) -> str:
    """`kernels` is the one of the sources, if any, that only its own compiler can build."""
    inputs = [f"{each}.o" if each == kernels else each for each in sources]
    words = ["c++" if cxx else "cc", "-O2", *flags, *build.compile, *inputs]
    name = Path(sources[0]).stem
    program = f"{name}.out" if Path(name).is_dir() else name
    command = shlex.join([*words, "-o", program, *build.link, "-lm"])
    if kernels is None:
        return command
    return (
        f"{shlex.join([*kernel_compiler, '-O2', '-c', kernels, '-o', f'{kernels}.o'])} && {command}"
    )


def build_lines(
    support: str | None,
    defined: Sequence[str],
    build: BuildFlags,
    kernels: str | None,
    kernel_compiler: Sequence[str],
) -> str:
    """What to add to a Makefile, and to a CMakeLists.txt."""
    sources = [each for each in (support, kernels) if each]
    compiling, linking = [*defined, *build.compile], [*build.link, "-lm"]
    objects = (re.sub(r"[ :%]", r"\\\g<0>", str(Path(each).with_suffix(".o"))) for each in sources)
    make = [f"OBJS += {_escaped(' '.join(objects))}"] * bool(sources)
    make += [f"LDLIBS += {for_make(linking)}"]
    make += [f"CPPFLAGS += {for_make(compiling)}"] * bool(compiling)
    make += [f"%.o: %.cu ; {shlex.join(kernel_compiler)} -O2 -c $< -o $@"] * bool(kernels)
    cmake = [f"enable_language(C{' CUDA' * bool(kernels)})  # right after project()"] * bool(
        sources
    )
    cmake += cmake_lines("YOURS", sources, compiling, linking)
    if kernels:
        cmake.append(
            f"string(APPEND CMAKE_CUDA_FLAGS {_quoted(' ' + shlex.join(kernel_compiler[1:]))})"
        )
    parts = (
        ["with Make, add this above the rule that links, with its objects for OBJS:", *make],
        ["with CMake, add this, with your target for YOURS:", *cmake],
    )
    return "\n".join("\n    ".join(part) for part in parts)


def cmake_lines(
    target: str,
    sources: Sequence[str],
    compiling: Sequence[str],
    linking: Sequence[str],
    is_library: bool = True,
) -> list[str]:
    """The paths of the sources are relative to the CMakeLists.txt that gets these lines."""
    paths = (
        _quoted(each) if Path(each).is_absolute() else f'"{_HERE}/{_quoted(each)[1:]}'
        for each in sources
    )
    lines = [f"target_sources({target} PRIVATE {' '.join(paths)})"] * bool(sources)
    # target_link_libraries would have to match the form that the project already uses.
    properties = ["LINK_LIBRARIES", *["INTERFACE_LINK_LIBRARIES"] * is_library] * bool(linking)
    words = " ".join(map(_quoted, linking))
    lines += [f"set_property(TARGET {target} APPEND PROPERTY {p} {words})" for p in properties]
    options = _quoted(f"$<$<COMPILE_LANGUAGE:C,CXX>:SHELL:{shlex.join(compiling)}>")
    return lines + [f"target_compile_options({target} PRIVATE {options})"] * bool(compiling)


def for_make(words: Sequence[str]) -> str:
    return _escaped(shlex.join(words))


def _escaped(text: str) -> str:
    return text.replace("$", "$$").replace("#", "\\#")


def _quoted(word: str) -> str:
    return '"' + re.sub(r'(["\\;]|\$(?!<))', r"\\\1", word) + '"'
