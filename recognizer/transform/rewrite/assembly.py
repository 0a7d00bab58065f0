"""The results for all the files of a rewrite, with the files of support code that they share."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from recognizer.base.errors import RecognizeError
from recognizer.base.files import display_path, folders_above
from recognizer.base.options import Options, Rewritten
from recognizer.frontend import lexer, markers, read_source
from recognizer.recognition.file_analysis import FileAnalysis
from recognizer.targets.target import continues
from recognizer.transform.codegen.replacement import KernelText
from recognizer.transform.rewrite.output import FileResult, rewrite_file
from recognizer.transform.rewrite.splicing import earlier_units, extends, units_of
from recognizer.transform.support.templates import Templates, Unit, templates_of

SUPPORT, KERNELS = "recognize_support.c", "recognize_kernels.cu"


def rewrite_files(
    analyses: Sequence[FileAnalysis], options: Options, default_support: str, device_path: str
) -> Rewritten:
    taken = frozenset(name for analysis in analyses for name in analysis.program.names().functions)
    shared = options.support is not None or len(analyses) > 1
    done = {analysis.path: rewrite_file(analysis, options, taken, shared) for analysis in analyses}
    launchers = (analysis.path for analysis in analyses if markers.kernels(analysis.raw))
    inherited = [support_paths(Path(path), options.target)[1] for path in launchers]
    return assemble(done, options, default_support, device_path, inherited)


def support_paths(output: Path, target: str) -> tuple[str, str]:
    """The places of one file's support file and kernels' file.

    They are those of its project, if an earlier run has made them: two would clash when linked.
    """
    own = [output.with_name(f"{output.stem}.{ending}") for ending in ("support.c", "kernels.cu")]
    for folder in () if any(map(Path.exists, own)) else (output.parent, *folders_above(output)):
        path = shared_paths(folder)[0]
        earlier = markers.is_support_file(Path(path)) and markers.support(read_source(path), path)
        if earlier and continues(target, earlier.target):
            return shared_paths(folder)
    return str(own[0]), str(own[1])


def shared_paths(folder: Path) -> tuple[str, str]:
    """The same for several files."""
    return display_path(folder / SUPPORT), display_path(folder / KERNELS)


def assemble(
    done: Mapping[str, FileResult],
    options: Options,
    default_support: str,
    device_path: str,
    inherited: Sequence[str] = (),
) -> Rewritten:
    """`inherited` names the files that hold the kernels which the inputs launch already."""
    templates = templates_of(options.target)
    units = frozenset(unit for each in done.values() if each.is_separate for unit in each.units)
    path = options.support or default_support
    every = frozenset(unit for each in done.values() for unit in each.units)
    kernels = [kernel for each in done.values() for kernel in each.kernels]
    device = device_file(device_path, every, kernels, options, templates, inherited)
    return Rewritten(
        files={name: each.text for name, each in done.items()},
        support=(path, _support_file(path, units, options, templates)) if units else None,
        kernels=(device_path, device) if device else None,
        originals={name: each.original for name, each in done.items()},
        verdicts=tuple(verdict for each in done.values() for verdict in each.verdicts),
    )


def _support_file(
    path: str, units: frozenset[Unit], options: Options, templates: Templates
) -> bytes:
    """What an earlier run put there stays, since other files may call it."""
    old, earlier = _earlier(path, "is no support file; name another with --support")
    units |= earlier_units(earlier, options, path)
    code = templates.definitions(units, separate=True)
    new = lexer.encode(
        markers.section(
            markers.begin("support", options.target, units, options.ifdef), code, options.ifdef
        )
    )
    return old[: earlier.start] + new + old[earlier.end :] if earlier else new


def device_file(
    path: str,
    units: frozenset[Unit],
    kernels: Sequence[KernelText],
    options: Options,
    templates: Templates,
    inherited: Sequence[str] = (),
) -> bytes | None:
    """What an earlier run put there stays, since other files may launch it."""
    if not templates.device_code(units) and not any(kernel.device for kernel in kernels):
        return None
    for name, count in Counter(each.name for each in kernels).items():
        if count > 1:
            raise RecognizeError(f"two files of one name would each have a kernel {name}")
    texts: dict[str, str] = {}
    for source in (path, *inherited):
        old, earlier = _earlier(source, "holds no generated kernels")
        if earlier and extends(options.target, earlier):
            units |= units_of(earlier)
        texts |= {name: lexer.decode(old[start:end]) for name, start, end in markers.kernels(old)}
    for each in kernels:
        new = markers.section(markers.kernel(each.name), f"{each.device}\n", None).rstrip()
        if Path(path).name == KERNELS and texts.get(each.name, new) != new:
            raise RecognizeError(
                f"{path}: it has another kernel {each.name}; delete that if no file launches it, "
                "or else move the new loop to another line"
            )
        texts[each.name] = new
    shared = markers.section(
        markers.begin("support", options.target, units, None), templates.device_code(units), None
    )
    before, after = markers.around_generated(_earlier(path, "holds no generated kernels")[0], path)
    code = "".join([shared, *(f"\n{text}\n" for text in texts.values())])
    return before + lexer.encode(code) + after


def _earlier(path: str, complaint: str) -> tuple[bytes, markers.Support | None]:
    """What lies at the place of a generated file. A file of the user's own is never replaced."""
    old = read_source(path) if Path(path).exists() else b""
    earlier = markers.support(old, path)
    if old.strip() and earlier is None:
        raise RecognizeError(f"{path}: it exists and {complaint}")
    return old, earlier
