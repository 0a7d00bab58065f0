"""Writing again what rewritten files need and no file holds: wrappers, their header, kernels."""

import os
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from recognizer import frontend
from recognizer.base.errors import RecognizeError
from recognizer.base.options import Options
from recognizer.base.process import variables_set
from recognizer.driver.drafts import Draft
from recognizer.driver.project import SOURCES, files_in
from recognizer.frontend import markers
from recognizer.frontend.lexer import code_only, encode
from recognizer.recognition.file_analysis import analyze_file
from recognizer.targets.target import load_target
from recognizer.transform.codegen.replacement import KernelText
from recognizer.transform.rewrite.choose import Chooser
from recognizer.transform.rewrite.editor import Editor
from recognizer.transform.rewrite.output import FileResult
from recognizer.transform.rewrite.splicing import extends, units_in
from recognizer.transform.support.templates import Unit, templates_of


@dataclass(frozen=True)
class _Loss:
    path: str
    done: FileResult
    declared: markers.Support
    lacks_wrappers: bool
    kernels: Set[str]

    def fits(self, options: Options) -> bool:
        return self.declared.ifdef == options.ifdef and extends(options.target, self.declared)


@contextmanager
def supplying_lost_headers(paths: Iterable[str]) -> Iterator[None]:
    """Within the block, the files at these paths can be parsed even if their header is lost.

    Stand-ins are found through CPATH, which also reaches the worker processes.
    """
    lost: dict[str, str] = defaultdict(str)
    for file in (file for path in paths for file in files_in(Path(path))):
        if (file.suffix in SOURCES or frontend.is_header(file.name)) and file.is_file():
            with suppress(OSError, RecognizeError):  # it is reported if the file is ever parsed
                found = markers.declarations(raw := file.read_bytes(), os.fspath(file))
                if found and found.header and _lost_header(file, found):
                    units = units_in(raw, found)
                    lost[found.header] += templates_of(found.target).declarations(units, True)
    if not lost:
        yield
        return
    with tempfile.TemporaryDirectory() as top:
        folder = Path(top, *["below"] * max(name.count("..") for name in lost))
        folder.mkdir(parents=True, exist_ok=True)
        for name in (each for each in lost if not Path(each).is_absolute()):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            section = markers.section(
                markers.begin("support", "any", frozenset(), None), lost[name], None
            )
            (folder / name).write_bytes(encode(section))
        usual = os.environ.get("CPATH", "")
        with variables_set(CPATH=f"{usual}:{folder}" if usual else os.fspath(folder)):
            yield


def _lost_header(file: Path, declared: markers.Support) -> Path | None:
    header = file.parent / declared.header if declared.header else None
    return header if header and not header.exists() else None


def recovered(draft: Draft) -> tuple[Draft, list[str]]:
    """The draft with all that was lost, and notes that say what that is."""
    losses, options = list(_losses(draft)), draft.options
    is_idle = not any(each.units for each in draft.files.values())
    if losses and is_idle and not any(each.fits(options) for each in losses):
        widest = max((each.declared for each in losses), key=lambda each: len(each.target))
        options = replace(options, target=widest.target, ifdef=widest.ifdef)
    headers = (_lost_header(Path(each.path), each.declared) for each in losses)
    if is_idle and not options.support and (header := next(filter(None, headers), None)):
        draft = replace(draft, support=markers.support_of(header) or draft.support)
    files, notes = {**draft.files, **({} if is_idle else _upgraded(draft))}, []
    for loss in losses:
        path, done = loss.path, loss.done
        if not loss.fits(options):
            notes.append(f"{path}: its support code is lost; run transform on it alone")
            continue
        kernels = _derived_again(loss, draft, options) if loss.kernels else {}
        if loss.lacks_wrappers:
            notes.append(
                f"{path}: its header was lost, so {markers.header_path(draft.support)} is written"
                if _lost_header(Path(path), loss.declared)
                else f"{path}: no file held its wrappers, so they go to {draft.support}"
            )
        if kernels:
            notes.append(f"{path}: no file held its kernels, so they go to {draft.kernels}")
        for name in sorted(loss.kernels - kernels.keys()):
            notes.append(
                f"{path}: the kernel {name} is lost, and its loop no longer gives the same one; "
                "restore the kernels file, or start again from the original"
            )
        if loss.lacks_wrappers or kernels:
            files[path] = replace(
                done,
                units=done.units | units_in(done.original, loss.declared),
                is_separate=done.is_separate or loss.lacks_wrappers,
                kernels=(*done.kernels, *(each for each in kernels.values() if each.device)),
            )
    return replace(draft, files=files, options=options), notes


def _upgraded(draft: Draft) -> dict[str, FileResult]:
    """The files that still have their own copy of the declarations of the draft's support file."""
    is_renewed = any(each.is_separate for each in draft.files.values())
    old = _generated([Path(draft.support)] * is_renewed).get(Path(draft.support), b"")
    held, files = markers.support(old, draft.support), {}
    for path, done, declared in _rewritten_earlier(draft) if held else ():
        is_outdated = not (declared.header or done.is_separate or markers.support(done.text, path))
        if held and is_outdated and declared.units <= held.units and declared.ifdef == held.ifdef:
            files[path] = replace(done, units=units_in(done.original, declared), is_separate=True)
    return files


def _rewritten_earlier(draft: Draft) -> Iterator[tuple[str, FileResult, markers.Support]]:
    for path in draft.readers:
        done = draft.files.get(path) or FileResult(raw := frontend.read_source(path), raw, ())
        if declared := markers.declarations(done.original, path):
            yield path, done, declared


def _losses(draft: Draft) -> Iterator[_Loss]:
    stock = _Stock(draft)
    for path, done, declared in _rewritten_earlier(draft):
        is_served = done.is_separate or markers.support(done.text, path)
        lacks_wrappers = not is_served and bool(
            _lost_header(Path(path), declared)
            or stock.lacking_units(declared, units_in(done.original, declared))
        )
        launched = {name for name, _, _ in markers.kernels(done.original)}
        is_apart = launched and load_target(declared.target).kernel_compiler
        kernels = stock.lacking_kernels(launched) if is_apart else set()
        if lacks_wrappers or kernels:
            yield _Loss(path, done, declared, lacks_wrappers, kernels)


class _Stock:
    """What the generated files hold. The tree is searched only if the expected ones fall short."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._expected = _generated(map(Path, (draft.support, draft.kernels, *draft.inherited)))

    def lacking_units(self, declared: markers.Support, units: Set[Unit]) -> Set[Unit]:
        left = set(units)
        for file, text in self._files() if left else ():
            held = markers.support(text, os.fspath(file)) if file.suffix != ".cu" else None
            if held and {*declared.target.split(",")} <= {*held.target.split(",")}:
                left -= units_in(text, held)
            if not left:
                break
        return left

    def lacking_kernels(self, launched: Set[str]) -> Set[str]:
        for _, text in self._files():
            if not (launched := launched - {name for name, _, _ in markers.kernels(text)}):
                break
        return launched

    def _files(self) -> Iterator[tuple[Path, bytes]]:
        yield from self._expected.items()
        yield from self._elsewhere.items()

    @cached_property
    def _elsewhere(self) -> dict[Path, bytes]:
        """A support file may have any name. Another lone file's own serves another program."""
        draft = self._draft
        if draft.home:
            files = files_in(draft.home)
        else:
            folder = Path(*draft.files).resolve().parent
            files = files_in(Path.cwd() if folder.is_relative_to(Path.cwd()) else folder)
            files = (f for f in files if not f.name.endswith((".support.c", ".kernels.cu")))
            files = (f for f in files if f.suffix == ".cu" or not draft.options.support)
        return _generated(each for each in files if each.suffix in SOURCES | {".cu"})


def _generated(files: Iterable[Path]) -> dict[Path, bytes]:
    return {each: each.read_bytes() for each in files if markers.is_support_file(each)}


def _derived_again(loss: _Loss, draft: Draft, options: Options) -> dict[str, KernelText]:
    """From the loops that the file keeps for when there is no device.

    A kernel is taken only if its host code, which holds the loop too, is what the file has.
    """
    raw, source, build = loss.done.original, Path(loss.path), draft.readers[loss.path]
    flags = ["-iquote", os.fspath(source.parent), *build.flags]
    every_loop = replace(options, matches=None, only=(), concept=(), only_faster=None)
    every_loop = replace(every_loop, all=True, hot=None)
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, source.name)
        copy.write_bytes(markers.with_regions_unmarked(raw))
        try:
            analysis = analyze_file(os.fspath(copy), flags, definers=build.definers)
            choice = Chooser(Editor(analysis, every_loop)).choose()
        except RecognizeError:
            return {}
    edits = (*choice.edits, *choice.alternatives)
    derived = [each for edit in edits for each in edit.kernels]
    derived += (each for edit in edits if edit.resident for each in edit.resident[1].kernels)
    by_host = {}
    for each in derived:
        section = markers.section(markers.kernel(each.name), f"{each.host}\n", options.ifdef)
        by_host[_nameless(encode(section), each.name)] = each
    return {
        name: replace(found, name=name, device=found.device.replace(found.name, name))
        for name, start, end in markers.kernels(raw)
        if name in loss.kernels and (found := by_host.get(_nameless(raw[start:end], name)))
    }


def _nameless(code: bytes, name: str) -> bytes:
    """Also without its layout, which a formatter may have changed, and the pragmas for C++."""
    bare = re.sub(rb"#\s*pragma\s+GCC\s+diagnostic.*", b"", code_only(code))
    return b"".join(bare.replace(name.encode(), b"").split())
