"""The patches that make a selection of rewrites: each layout, with each change to the build."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from recognizer.base.files import display_path
from recognizer.base.options import Options, Rewritten
from recognizer.driver.assembly import assemble
from recognizer.driver.drafts import draft_of
from recognizer.driver.jobs import rewrite_project
from recognizer.driver.project import SUPPORT, Project
from recognizer.driver.workers import Workers
from recognizer.dynamic.harness.workspace import Workspace
from recognizer.dynamic.optimize.builds import cmake, make
from recognizer.dynamic.optimize.builds.needs import Build, Needs
from recognizer.dynamic.optimize.candidates import narrowed, options_for
from recognizer.dynamic.optimize.search import Selection
from recognizer.frontend import is_header
from recognizer.frontend.flags import parse_flags, words_of
from recognizer.targets.target import load_target
from recognizer.targets.toolchain import build_flags
from recognizer.transform.rewrite.splicing import defining

_MOST_LINES_INLINE = 150
_NEEDS_LIBM = re.compile(rb"<(c?math|c?fenv|complex)(\.h)?>")


@dataclass(frozen=True)
class Patch:
    result: Rewritten
    options: Options
    needs: Needs
    way: str | None = None
    """The name of its change to the build. None if the user has to make that."""
    build_files: Mapping[str, bytes] = field(default_factory=dict)
    build_originals: Mapping[str, bytes] = field(default_factory=dict)

    @property
    def files(self) -> dict[str, bytes]:
        return {**_edited(self.result), **self.result.added, **self.build_files}


@dataclass
class Patcher:
    project: Project
    options: Options
    workers: Workers
    workspace: Workspace
    build: Build | None
    """None if the sources are compiled without a build of their own."""

    def patches(self, selection: Selection) -> Iterator[Patch]:
        """The least intrusive first. The last one leaves the build to the user."""
        options = options_for(selection, self.options, self.project)
        plain = []
        for layout, result in self._layouts(selection, options):
            made = {(each.file, each.line) for each in result.verdicts if each.status != "refused"}
            if any((each.verdict.file, each.verdict.line) not in made for each in selection):
                continue
            plain.append(patch := Patch(result, options, self._needs(result, options)))
            seen = []
            for way, texts in self._changes(patch):
                if (
                    files := {display_path(f): os.fsencode(t) for f, t in texts.items()}
                ) not in seen:
                    seen.append(files)
                    originals = {name: Path(name).read_bytes() for name in files}
                    yield Patch(result, options, patch.needs, f"{layout}: {way}", files, originals)
        yield from sorted(plain, key=lambda each: bool(each.result.support))[:1]

    def _changes(self, patch: Patch) -> Iterator[tuple[str, Mapping[Path, str]]]:
        needs = patch.needs
        if not self.build or patch.result.kernels:
            return
        if not (needs.support or needs.compile or needs.link):
            yield "as it is", {}
            return
        yield from cmake.changes(needs, self.build)
        yield from make.changes(needs, self.build)

    def _layouts(self, selection: Selection, options: Options) -> Iterator[tuple[str, Rewritten]]:
        """Support code at the end of the one edited file needs the least of the build."""
        files = list(dict.fromkeys(each.chosen.file for each in selection))
        project = narrowed(self.project, files)
        lone = replace(project, lone=files[0])
        is_lone = not files[1:] and not is_header(files[0]) and lone.is_alone
        inline = None
        if is_lone and not self._earlier_support and not options.support:
            inline = self._rewritten(lone, options)
            inline = None if inline.support else inline
        is_short = inline and lines_gained(_edited(inline)) <= _MOST_LINES_INLINE
        if inline and (is_short or (not self.build and not self.project.inputs[1:])):
            yield "inline", inline
            inline = None
            if not self.build:
                return
        first = self._readers(files)[0]
        # With its neighbour's folder and suffix, the same rules and wildcards apply to it.
        usual = display_path(first.with_name(SUPPORT).with_suffix(first.suffix))
        support = options.support or self._earlier_support or usual
        yield "separate", self._rewritten(project, replace(options, support=support))
        if inline and self.build:
            yield "inline", inline

    @cached_property
    def _earlier_support(self) -> str | None:
        earlier = (each for each in self.project.generated_files if each.suffix != ".cu")
        return next(map(display_path, earlier), None)

    def _rewritten(self, project: Project, options: Options) -> Rewritten:
        outcome = rewrite_project(project, options, self.workers)
        return assemble(draft_of(outcome, options))

    def _readers(self, files: Sequence[str]) -> list[Path]:
        """The sources that are or include these files; those that the build compiles first."""
        built = {Path(each.path).resolve() for each in self.project.inputs}
        own = [Path(each).resolve() for each in files if not is_header(each)]
        readers = dict.fromkeys([*own, *sorted(self.workspace.readers_of(files))])
        return sorted(readers, key=lambda each: each not in built)

    def _needs(self, result: Rewritten, options: Options) -> Needs:
        """Without what the build has already."""
        edited = _edited(result)
        sources = self._readers(list(edited))
        commands = self.build.commands if self.build else ()
        compiles = [each.words for each in commands if {*each.sources} & {*sources}]
        links = [each.words for each in commands if each.links]
        code = b"".join([*result.added.values(), *edited.values()])
        flags = build_flags(load_target(options.target), [code])
        is_cxx = links and all("++" in each[0] for each in links)
        libm = ["-lm"] * (bool(_NEEDS_LIBM.search(code)) and not is_cxx)
        support = Path(result.support[0]).resolve() if result.support else None
        if support and any(support in each.sources for each in commands):
            sources, support = [*sources, support], None
        return Needs(
            tuple(sources),
            support,
            lacking([*flags.compile, *defining(options)], compiles),
            lacking([*flags.link, *libm], links),
        )


def lacking(flags: Sequence[str], commands: Sequence[Sequence[str]]) -> tuple[str, ...]:
    """The flags that not all of these commands have."""
    given = [set(parse_flags(each)) for each in commands] or [set()]
    return words_of(f for f in parse_flags(flags) if not all(f in each for each in given))


def lines_gained(files: Mapping[str, bytes]) -> int:
    """By these files, over what is on disk."""
    old = (Path(name).read_bytes() for name in files if Path(name).exists())
    return sum(text.count(b"\n") for text in files.values()) - sum(t.count(b"\n") for t in old)


def _edited(result: Rewritten) -> dict[str, bytes]:
    return {name: text for name, text in result.files.items() if text != result.originals[name]}
