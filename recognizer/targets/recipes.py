"""What to tell the user about building a result: a command, or lines for Make and CMake."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from recognizer.targets.toolchain import BuildFlags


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
    make = [f"OBJS += {' '.join(objects)}", f"LDLIBS += {shlex.join(linking)}"]
    make += [f"CPPFLAGS += {shlex.join(compiling)}"] * bool(compiling)
    make = [line.replace("$", "$$").replace("#", "\\#") for line in make]
    make += [f"%.o: %.cu ; {shlex.join(kernel_compiler)} -O2 -c $< -o $@"] * bool(kernels)
    cmake = [
        f"enable_language(C{' CUDA' * bool(kernels)})  # right after project()",
        f"target_sources(YOURS PRIVATE {' '.join(map(_quoted, sources))})",
        # target_link_libraries would have to match the form that the project already uses.
        *(
            f"set_property(TARGET YOURS APPEND PROPERTY {each} {' '.join(map(_quoted, linking))})"
            for each in ("LINK_LIBRARIES", "INTERFACE_LINK_LIBRARIES")
        ),
    ]
    if compiling:
        options = _quoted(f"$<$<COMPILE_LANGUAGE:C,CXX>:SHELL:{shlex.join(compiling)}>")
        cmake.append(f"target_compile_options(YOURS PRIVATE {options})")
    if kernels:
        cmake.append(
            f"string(APPEND CMAKE_CUDA_FLAGS {_quoted(' ' + shlex.join(kernel_compiler[1:]))})"
        )
    parts = (
        ["with Make, add this above the rule that links, with its objects for OBJS:", *make],
        ["with CMake, add this, with your target for YOURS:", *cmake],
    )
    return "\n".join("\n    ".join(part) for part in parts)


def _quoted(word: str) -> str:
    return '"' + re.sub(r'(["\\;]|\$(?!<))', r"\\\1", word) + '"'
