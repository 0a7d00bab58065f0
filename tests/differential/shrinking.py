"""Making a failing function small, and saving it as a program of its own."""

import shlex
import shutil

from tests.differential.checking import HERE, compiler
from tests.differential.comparison import TRIALS
from tests.differential.source import program

_AT_ONCE = 16


def shrink(checker, setting, outcome):
    """Simplifies the function while it fails in the same way. Candidates share a file."""
    steps, useless = [outcome], set()

    def failing(candidates):
        outcomes = checker.check(candidates, setting, confirming=False)
        return [each for each in outcomes if each.failure == outcome.failure]

    while edits := _promising(function := steps[-1].function, useless):
        found = {each.function: each for each in failing([function.edited(*e) for e in edits])}
        useful = [edit for edit in edits if function.edited(*edit) in found]
        useless |= {*edits} - {*useful}
        if bolder := _combined(function, useful):
            found |= {each.function: each for each in failing(bolder)}
        if found:
            steps.append(min(found.values(), key=lambda each: len(each.function.text)))
    # The last steps may have led to a program whose result is unspecified.
    confirmed = (checker.check([step.function], setting)[0] for step in reversed(steps[1:]))
    return next((each for each in confirmed if each.failure == outcome.failure), outcome)


def _promising(function, useless):
    sizes = {e: len(function.edited(*e).text) for e in function.edits() if e not in useless}
    return sorted(sizes, key=sizes.get)[:_AT_ONCE]


def _combined(function, edits):
    """The function after the first two edits, the first three and so on, in separate subtrees."""
    made, applied = [], []
    for name, path, template in edits:
        if all(name != other or any(map(int.__ne__, path, at)) for other, at in applied):
            function = function.edited(name, path, template)
            applied.append((name, path))
            made.append(function)
    return made[1:]


def describe(setting, outcome):
    """The program, under a comment that says what is wrong and how to see it."""
    trials = ", ".join(TRIALS[number] for number in outcome.failed_trials)
    build = [compiler(setting.compiler, setting.language), setting.optimization, *setting.flags]
    lines = [
        f"{outcome.failure}: {outcome.detail}",
        f"features: {', '.join(outcome.function.features) or 'none'}",
        f"trials: {trials or 'none'}",
        f"target: {setting.target}",
        f"flags: {shlex.join(setting.flags)}",
        f"build: {shlex.join([*build, *setting.build_flags])}, with trial.c compiled as C",
        *(f"run: echo 0 {n} | RECOGNIZE_MIN_WORK=0 ./a.out" for n in outcome.failed_trials[:1]),
    ]
    comment = "".join(f"// {line}".rstrip() + "\n" for line in "\n".join(lines).splitlines())
    return comment + program([outcome.function])


def save(folder, name, setting, outcome):
    folder.mkdir(parents=True, exist_ok=True)
    for support in ("trial.c", "trial.h"):
        shutil.copy(HERE / support, folder)
    (path := folder / f"{name}.{setting.language}").write_text(describe(setting, outcome))
    return path
