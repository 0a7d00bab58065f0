"""The command that rewrites source."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

import recognizer
from recognizer.cli import presentation
from recognizer.cli.projects import Tree, tell_failures, tree_options
from recognizer.cli.shared import (
    compiler_flags,
    flags_of,
    outcome_of,
    paths_argument,
    rewriting_options,
    warn_of,
)
from recognizer.errors import RecognizeError
from recognizer.files import patch, write_all
from recognizer.frontend import is_cxx, is_header
from recognizer.measured import Measurements
from recognizer.targets import load_target
from recognizer.toolchain import build_command, build_flags


@click.command()
@paths_argument
@rewriting_options
@click.option("-o", "--output", metavar="FILE", help="Write the result here.")
@click.option("--in-place", is_flag=True, help="Overwrite the inputs.")
@click.option("--diff", is_flag=True, help="Print a patch.")
@click.option(
    "--original",
    type=click.Choice(["comment", "keep", "drop"]),
    default="comment",
    show_default=True,
    help="What becomes of a loop that is never needed again.",
)
@click.option("--ifdef", metavar="NAME", help="Put all new code under this macro.")
@click.option("--support", metavar="FILE", help="Put the support code in a file of its own.")
@click.option("--matches", metavar="FILE", help="Use matches saved by `query --format json`.")
@click.option("--only-faster", metavar="RESULTS", help="Keep what `verify -o` measured faster.")
@tree_options
def transform(
    files: tuple[str, ...],
    output: str | None,
    in_place: bool,
    diff: bool,
    assume: tuple[str, ...],
    matches: str | None,
    only_faster: str | None,
    tree: Tree,
    **settings: Any,
) -> None:
    """Replace the loops that a library can run. The result is printed by default."""
    if bool(output) + in_place + diff > 1:
        raise RecognizeError("give only one of -o, --in-place and --diff")
    is_whole = any(Path(path).is_dir() for path in files) or bool(tree.database and not files)
    if (len(files) > 1 or is_whole) and not (in_place or diff):
        raise RecognizeError("several inputs need --in-place or --diff")
    saved = recognizer.Matches.load(matches) if matches else None
    results = Measurements.load(only_faster) if only_faster is not None else None
    options = recognizer.Options(
        assume=frozenset(assume), matches=saved, only_faster=results, **settings
    )
    flags: Sequence[str] = compiler_flags()
    is_project = tree.is_project(files) and (in_place or diff)
    if is_project or len(files) > 1:
        outcome = outcome_of(files, options, tree)
        for failure in outcome.failures if not is_project else ():
            raise RecognizeError(f"{failure.file}: {failure.message}")
        tell_failures(outcome.failures)
        if not outcome.files:
            raise RecognizeError("no file could be analysed")
        result = outcome.rewritten(options)
    else:
        flags = flags_of(files[0], tree.database) if files else flags
        result = recognizer.rewrite(files, options, flags=flags, output=output)

    _deliver(result, options, output, in_place, diff)
    for verdict in result.verdicts:
        if verdict.concepts or (verdict.file in result.files and not is_project):
            click.echo(presentation.verdict_line(verdict), err=True)
    if all(verdict.status == "refused" for verdict in result.verdicts):
        click.echo("nothing to rewrite", err=True)
    else:
        sources = [*([output] if output else result.files), *_added(result)]
        _tell_how_to_build(result, options, None if is_project else sources, flags)


def _deliver(
    result: recognizer.Rewritten,
    options: recognizer.Options,
    output: str | None,
    in_place: bool,
    diff: bool,
) -> None:
    sources = {output or path: text for path, text in result.files.items()}
    support = _added(result)
    if {Path(name).resolve() for name in sources} & {Path(name).resolve() for name in support}:
        raise RecognizeError("the support file cannot also be the output")
    if diff:
        text, base = patch(sources | support)
        _print(text)
        if base != Path.cwd():
            click.echo(f"note: the patch applies in {base}", err=True)
    elif output or in_place:
        changed = {n: t for n, t in sources.items() if output or t != result.originals[n]}
        write_all(support | changed, result.originals)
    elif result.kernels or (support and not options.support):
        remedy = "-o" if result.kernels else "-o or --support"
        raise RecognizeError(f"{min(sources)}: its support code needs its own file; give {remedy}")
    else:
        write_all(support)
        _print(*sources.values())


def _added(result: recognizer.Rewritten) -> dict[str, bytes]:
    return dict(each for each in (result.support, result.kernels) if each)


def _print(text: bytes) -> None:
    click.echo(text, nl=False)


def _tell_how_to_build(
    result: recognizer.Rewritten,
    options: recognizer.Options,
    sources: Sequence[str] | None,
    flags: Sequence[str],
) -> None:
    """Without `sources`, as lines to add to the project's own build."""
    target = load_target(options.target)
    build, defined = build_flags(target), [f"-D{options.ifdef}"] * bool(options.ifdef)
    kernels = result.kernels[0] if result.kernels else None
    if sources is None:
        support = result.support[0] if result.support else None
        text = presentation.build_lines(support, defined, build, kernels, target.kernel_compiler)
    else:
        sources = [source for source in sources if not is_header(source)]
        cxx = any(is_cxx(path, flags) for path in result.files)
        text = "build with: " + build_command(
            sources, cxx, [*flags, *defined], build, kernels, target.kernel_compiler
        )
    click.echo(text, err=True)
    warn_of(build.missing)
