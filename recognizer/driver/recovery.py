"""Writing again the wrappers and kernels that rewritten files call, if no file holds them now."""

import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from recognizer import frontend
from recognizer.base.errors import RecognizeError
from recognizer.base.options import Options
from recognizer.driver.drafts import Draft
from recognizer.driver.extent import SOURCES, files_in
from recognizer.frontend import markers
from recognizer.frontend.lexer import code_only, encode
from recognizer.recognition.file_analysis import analyze_file
from recognizer.targets.target import load_target
from recognizer.transform.codegen.replacement import KernelText
from recognizer.transform.rewrite.output import FileResult, rewrite_file
from recognizer.transform.rewrite.splicing import extends, units_of


@dataclass(frozen=True)
class _Loss:
    path: str
    done: FileResult
    declared: markers.Support
    lacks_wrappers: bool
    kernels: Set[str]

    def fits(self, options: Options) -> bool:
        return self.declared.ifdef == options.ifdef and extends(options.target, self.declared)


def recovered(draft: Draft) -> tuple[Draft, list[str]]:
    """The draft with all that was lost, and notes that say what that is."""
    losses, options = list(_losses(draft)), draft.options
    is_idle = not any(each.units for each in draft.files.values())
    if losses and is_idle and not any(each.fits(options) for each in losses):
        widest = max((each.declared for each in losses), key=lambda each: len(each.target))
        options = replace(options, target=widest.target, ifdef=widest.ifdef)
    files, notes = dict(draft.files), []
    for loss in losses:
        path, done = loss.path, loss.done
        if not loss.fits(options):
            notes.append(f"{path}: its support code is lost; run transform on it alone")
            continue
        kernels = _derived_again(loss, draft, options) if loss.kernels else {}
        if loss.lacks_wrappers:
            notes.append(f"{path}: no file held its wrappers, so they go to {draft.support}")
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
                units=done.units | units_of(loss.declared),
                is_separate=done.is_separate or loss.lacks_wrappers,
                kernels=(*done.kernels, *(each for each in kernels.values() if each.device)),
            )
    return replace(draft, files=files, options=options), notes


def _losses(draft: Draft) -> Iterator[_Loss]:
    stock = _Stock(draft)
    for path in draft.readers:
        done = draft.files.get(path) or FileResult(raw := frontend.read_source(path), raw, ())
        if declared := markers.declarations(done.original, path):
            is_served = done.is_separate or markers.support(done.text, path)
            lacks_wrappers = not is_served and bool(stock.lacking_units(declared))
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

    def lacking_units(self, declared: markers.Support) -> Set[tuple[str, str]]:
        left = set(declared.units)
        for file, text in self._files() if left else ():
            held = markers.support(text, os.fspath(file)) if file.suffix != ".cu" else None
            if held and {*declared.target.split(",")} <= {*held.target.split(",")}:
                left -= held.units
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
    raw, source = loss.done.original, Path(loss.path)
    flags = ["-iquote", os.fspath(source.parent), *draft.readers[loss.path].flags]
    every_loop = replace(options, matches=None, only=(), concept=(), only_faster=None)
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, source.name)
        copy.write_bytes(markers.with_regions_unmarked(raw))
        try:
            derived = rewrite_file(analyze_file(os.fspath(copy), flags), every_loop).kernels
        except RecognizeError:
            return {}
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
