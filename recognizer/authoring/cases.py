"""A case: a program whose comments announce what the rules make of it. See docs/rules.md."""

import re
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from recognizer import api, frontend, markers
from recognizer.authoring.agreement import assert_same
from recognizer.authoring.programs import (
    TIME_LIMIT,
    Failed,
    Run,
    build,
    rewrite_to,
    run,
    uses_support,
)
from recognizer.errors import RecognizeError
from recognizer.options import Rewritten, Verdict
from recognizer.resources import CASES

_SUFFIXES = (".c", ".cc", ".cpp", ".cxx")
_EXPECT = r"/[/*] *expect((?: \w+)*): *(.*?)\s*(?:\*/)?$"


@dataclass(frozen=True)
class Case:
    path: Path

    @property
    def text(self) -> bytes:
        return frontend.read_source(str(self.path))

    def announced(self, key: str) -> list[str]:
        text = self.text.decode(errors="replace")
        return re.findall(rf"^/[/*] *{key}: *(.*?)\s*(?:\*/)?\s*?$", text, re.M)

    @property
    def flags(self) -> list[str]:
        try:
            return shlex.split(" ".join(self.announced("flags")))
        except ValueError as error:
            raise RecognizeError(f"{self.path}: its flags cannot be read: {error}") from None

    @property
    def announces_anything(self) -> bool:
        text = self.text.decode(errors="replace")
        return bool(self.announced("(?:goal|not)") or re.search(_EXPECT, text, re.M))

    def expected(self, target: str) -> dict[int, str]:
        """`expect:` and `expect TARGET:` comments, by the line of the loop that follows."""
        lines = self.text.decode(errors="replace").splitlines()
        found = {}
        for number, line in enumerate(lines, 1):
            said = re.search(_EXPECT, line)
            if said and target in (said[1].split() or [target]):
                following = (n for n in range(number, len(lines)) if not _is_directive(lines, n))
                found[next(following, number) + 1] = said[2]
        return found


@dataclass(frozen=True)
class Builder:
    """How to build a case and its rewrite."""

    folder: Path
    link: Sequence[str]
    support: Path = CASES / "support.c"
    sanitize: bool = True
    kernel_compiler: Sequence[str] = ()
    time_limit: float = TIME_LIMIT

    def compare(self, original: Path, rewritten: Sequence[Path], flags: Sequence[str]) -> Run:
        """The run of the rewritten program, which agrees with that of the original."""
        shared = [self.support] * uses_support(original.read_bytes())
        flags = [*flags, "-iquote", str(original.parent)]
        runs = []
        for name, sources, link in (("old", [original], ()), ("new", rewritten, self.link)):
            try:
                program, compiler = self.folder / name, self.kernel_compiler
                build([*sources, *shared], program, flags, link, self.sanitize, compiler)
                runs.append(run(program, self.time_limit))
            except Failed as failure:
                raise Failed(f"in the {'rewrite' if runs else 'original'}, {failure}") from None
        assert_same(runs[0].output, runs[1].output)
        return runs[1]


def cases_in(paths: Iterable[Path]) -> list[Case]:
    """In a folder, they are the sources that announce something."""
    found: list[Case] = []
    for path in paths:
        if path.is_dir():
            files = (file for file in sorted(path.rglob("*")) if file.suffix in _SUFFIXES)
            found += (case for case in map(Case, files) if case.announces_anything)
        elif Case(path).announces_anything:
            found.append(Case(path))
        else:
            raise RecognizeError(f"{path}: it has no `// goal:`, `// not:` or `// expect:` comment")
    return found


def check_goals(case: Case) -> None:
    flags = [f"-I{CASES}", *case.flags]
    for goal in case.announced("goal"):
        if not api.query(case.path, goal, flags=flags).matches:
            raise Failed(f"it has no match for {goal}")
    for goal in case.announced("not"):
        if matches := api.query(case.path, goal, flags=flags).matches:
            raise Failed(f"line {matches[0].start_line} is a match for {goal}, and should be none")


def check_rewrite(case: Case, target: str, builder: Builder) -> Run | None:
    """The run of the rewritten program; none if nothing is rewritten, or there is no `main`."""
    prefer = tuple(case.announced("prefer"))
    result, sources = rewrite_to(
        builder.folder, case.path, case.flags, target=target, prefer=prefer
    )
    _check_verdicts(case, target, result)
    regions = markers.regions(text := result.files[str(case.path)])
    if not regions or not re.search(rb"\bmain\s*\(", case.text):
        return None
    done = builder.compare(case.path, sources, case.flags)
    for number, (start, end) in enumerate(regions) if uses_support(text) else ():
        if number not in done.regions_reached:
            heading = text[start:end].decode(errors="replace").splitlines()[0].strip("/* ")
            raise Failed(f"no run reaches the call in region {number + 1}, '{heading}'")
    return done


def _check_verdicts(case: Case, target: str, result: Rewritten) -> None:
    """A case that expects anything must announce every nest that has a concept."""
    expected = case.expected(target)
    told = {v.line: v for v in result.verdicts if v.concepts or v.line in expected}
    wrong = []
    for line in sorted({*expected, *told}) if expected else ():
        found = _summary(told[line]) if line in told else "no verdict"
        if found != expected.get(line):
            detail = f": {told[line].detail}" if line in told and told[line].detail else ""
            wrong += [
                f"line {line}: expected {expected.get(line, 'nothing')}, found {found}{detail}"
            ]
    if wrong:
        raise Failed("\n".join(wrong))


def _summary(verdict: Verdict) -> str:
    if verdict.status == "refused":
        return f"refused {verdict.code}"
    return " ".join([verdict.status, *dict.fromkeys(verdict.concepts)])


def _is_directive(lines: Sequence[str], index: int) -> bool:
    return lines[index].lstrip().startswith(("#", "// expect")) or lines[index - 1].endswith("\\")
