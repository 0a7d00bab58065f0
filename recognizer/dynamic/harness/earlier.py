"""The support files that earlier rewrites have left in a project."""

from dataclasses import dataclass, replace
from pathlib import Path

from recognizer.base.files import display_path
from recognizer.driver.project import SOURCES, files_in, is_excluded
from recognizer.dynamic.harness.program import Instrumented, Program
from recognizer.frontend import markers, read_source
from recognizer.frontend.flags import values_of
from recognizer.targets.target import load_target
from recognizer.targets.toolchain import build_flags


@dataclass(frozen=True)
class SupportFile:
    path: str
    text: bytes
    section: markers.Support

    @property
    def holds_kernels(self) -> bool:
        return self.path.endswith(".cu")

    @property
    def remainder(self) -> bytes:
        """What is left once the generated code is defined elsewhere."""
        return b"" if self.holds_kernels else self.text[self.section.end :]


def support_files(program: Program) -> list[SupportFile]:
    """Those that the program may be linked with. A build command may use any in the tree."""
    if (project := program.project) is None:
        return []
    root = [Path(program.root or ".").resolve()] * bool(program.build)
    files = [file for place in (*project.roots, *root) for file in files_in(place)]
    if beside := [Path(each.path).parent for each in program.inputs if _is_rewritten(each.path)]:
        folders = dict.fromkeys([*beside, Path()])
        files += project.generated_files
        files += [file for folder in folders for file in sorted(folder.glob("*"))]
    paths = dict.fromkeys(
        display_path(f) for f in files if f.suffix in {*SOURCES, ".cu"} and f.is_file()
    )
    asked = (path for path in paths if not is_excluded(path, project.exclude))
    return [
        SupportFile(path, text, section)
        for path in asked
        if markers.is_support_file(Path(path))
        and (section := markers.support(text := read_source(path), path))
    ]


def with_support_files(program: Program, added: Instrumented) -> Instrumented:
    """For a program with no build of its own. Those that `added` replaces are its affair."""
    built = {*added.files, *(each.path for each in program.inputs)}
    macros = ["".join(each) for each in values_of(program.inputs[0].flags, "-D")]
    for number, file in enumerate(support_files(program)):
        target = load_target(file.section.target)
        flags = build_flags(target)
        # It is read where it lies, beside its header.
        text = b'#include "%s"\n' % bytes(Path(file.path).resolve())
        own = {} if file.path in built else {f"earlier{number}{Path(file.path).suffix}": text}
        added = replace(
            added,
            support={**added.support, **own},
            compile=(*added.compile, *flags.compile),
            for_support=(*added.for_support, *macros * bool(own)),
            link=(*added.link, *flags.link),
            kernel_compiler=added.kernel_compiler or target.kernel_compiler,
        )
    return added


def _is_rewritten(path: str) -> bool:
    return Path(path).is_file() and markers.declarations(read_source(path), path) is not None
