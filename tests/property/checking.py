"""Checking a batch of spellings in one program, and shrinking a spelling that fails."""

import re
import traceback
from dataclasses import dataclass
from pathlib import Path

from tests.programs import Run, assert_same, build, library_calls, rewrite_to, run
from tests.property.claims import exemption
from tests.property.source import program
from tests.property.spelling import Spelling

HERE = Path(__file__).parent
_FLAGS = [f"-I{HERE}"]
_CONCEPTS = {"dot": "dot_product", "gemv": "matrix_vector_product", "gemm": "matrix_matrix_product"}
NOT_REWRITTEN = "not rewritten"


@dataclass(frozen=True)
class Outcome:
    spelling: Spelling
    rewritten: bool = False
    failure: str | None = None
    detail: str = ""


class _Failure(Exception):
    """Its arguments are the kind of failure and the details."""


def _attempt(failure, action, *arguments, **options):
    try:
        return action(*arguments, **options)
    except AssertionError as error:
        raise _Failure(failure, str(error)) from None
    except Exception:
        raise _Failure(failure, traceback.format_exc(limit=-4)) from None


@dataclass(frozen=True)
class Checker:
    folder: Path
    objects: list[Path]
    link: list[str]

    def check(self, spellings, running=True):
        """An outcome for each. A batch that fails as a whole is halved to find the culprit."""
        try:
            return self._check_together(spellings, running)
        except _Failure as failure:
            if len(spellings) == 1:
                return [Outcome(spellings[0], False, *failure.args)]
        half = len(spellings) // 2
        return self.check(spellings[:half], running) + self.check(spellings[half:], running)

    def _check_together(self, spellings, running):
        path = self.folder / f"original.{spellings[0].language}"
        path.write_text(program(spellings))
        result, sources = _attempt("the tool failed", rewrite_to, self.folder, path, _FLAGS)
        programs = self._build(path, sources) if running else None
        return [
            _outcome(s, number, result.verdicts, programs) for number, s in enumerate(spellings)
        ]

    def _build(self, original, rewritten):
        """Both with sanitizers: they also show that the original is defined."""
        flags, old, new = [*_FLAGS, "-O0"], self.folder / "old", self.folder / "new"
        _attempt("bad original", build, [original, *self.objects], old, flags)
        _attempt("does not build", build, [*rewritten, *self.objects], new, flags, self.link)
        return old, new

    def shrink(self, outcome):
        """Drops choices while the failure stays. Each round's candidates share a program."""

        def failing(candidates):
            outcomes = self.check(candidates, outcome.failure != NOT_REWRITTEN)
            return {o.spelling: o for o in outcomes if o.failure == outcome.failure}

        while True:
            s = outcome.spelling
            simpler = {name: s.without(name).settled() for name in s.unusual if name != "language"}
            found = failing([*simpler.values()]) if simpler else {}
            needless = [name for name, candidate in simpler.items() if candidate in found]
            if not needless:
                return outcome
            if bolder := [s.without(*needless[: n + 1]).settled() for n in range(1, len(needless))]:
                found |= failing(bolder)
            outcome = min(found.values(), key=lambda o: len(o.spelling.unusual))


def _outcome(s, number, verdicts, programs):
    own = [v for v in verdicts if re.match(rf"f{number}(?!\d)", v.function)]
    done = [v for v in own if v.status != "refused"]
    rewritten = any(_CONCEPTS[s.kind] in v.concepts for v in done)
    try:
        calls = _compare(*programs, number) if programs else None
        if not exemption(s) and not rewritten:
            told = (f"{v.status} {' '.join(v.concepts)} {v.code}: {v.detail}" for v in own)
            raise _Failure(NOT_REWRITTEN, "\n".join(told))
        if not exemption(s) and programs and not any(s.kind in call for call in calls):
            raise _Failure("the library never ran", "\n".join(v.detail for v in done))
    except _Failure as failure:
        return Outcome(s, rewritten, *failure.args)
    return Outcome(s, rewritten)


def _compare(old, new, number):
    """Runs one function of both programs. Gives the library calls on the ordinary inputs."""
    expected = _attempt("bad original", run, old, FUNCTION=str(number))
    actual = _attempt("crashes", run, new, FUNCTION=str(number))
    for (name, want), (_, got) in zip(
        _trials(expected.output), _trials(actual.output), strict=True
    ):
        try:
            if want != got:
                assert_same(want, got)
        except AssertionError as error:
            raise _Failure("changed result", f"{name}: {error}") from None
    logs = (log for name, log in _trials(actual.log) if name == "ordinary")
    return library_calls(Run("", "".join(logs)))


def _trials(text):
    _, *parts = re.split(r"^# (.*)\n", text, flags=re.M)
    return zip(parts[::2], parts[1::2], strict=True)
