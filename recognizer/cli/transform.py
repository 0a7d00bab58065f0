"""The command that rewrites source."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

import recognizer
from recognizer.cli.messages import require_results, tell
from recognizer.cli.parameters import compiler_flags, paths_argument, rewriting_options
from recognizer.cli.projects import Tree, flags_of, tree_options
from recognizer.cli.verdict_text import verdict_line
from recognizer.errors import RecognizeError
from recognizer.files import write_all
from recognizer.frontend import is_cxx, is_header
from recognizer.measured import Measurements
from recognizer.options import ORIGINALS
from recognizer.patches import patch
from recognizer.recipes import build_command, build_lines
from recognizer.rewriting.selection import idle_places
from recognizer.rewriting.splicing import defining
from recognizer.targets import load_target
from recognizer.toolchain import build_flags


@click.command()
@paths_argument
@rewriting_options
@click.option("-o", "--output", metavar="FILE", help="Write the result here.")
@click.option("--in-place", is_flag=True, help="Overwrite the inputs.")
@click.option("--diff", is_flag=True, help="Print a patch.")
@click.option(
    "--original",
    type=click.Choice(ORIGINALS),
    default="comment",
    show_default=True,
    help="What becomes of a loop that is never needed again.",
)
@click.option("--support", metavar="FILE", help="Put the support code in a file of its own.")
@click.option("--matches", metavar="FILE", help="Use matches saved by `query --format json`.")
@click.option("--only-faster", metavar="RESULTS", help="Keep what `verify -o` measured faster.")
@tree_options
def transform(
    files: tuple[str, ...],
    output: str | None,
    in_place: bool,
    diff: bool,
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
    options = recognizer.Options(matches=saved, only_faster=results, **settings)
    flags: Sequence[str] = compiler_flags()
    is_project = tree.is_project(files) and (in_place or diff)
    if is_project or len(files) > 1:
        outcome = tree.outcome(files, options)
        if outcome.failures and not is_project:
            raise outcome.failures[0].as_error()
        for failure in outcome.failures:
            click.echo(failure, err=True)
        require_results(outcome.files)
        result = outcome.rewritten(options)
        tell(outcome.rivals_of(result))
    else:
        flags = flags_of(files[0], tree.database) if files else flags
        result = recognizer.rewrite(files, options, flags=flags, output=output)

    _deliver(result, options, output, in_place, diff)
    for verdict in result.verdicts:
        if verdict.concepts or (verdict.file in result.files and not is_project):
            click.echo(verdict_line(verdict), err=True)
    tell(idle_places(options, result.verdicts))
    if all(verdict.status == "refused" for verdict in result.verdicts):
        click.echo("nothing to rewrite", err=True)
    else:
        if not (output or in_place or diff):
            output = str(Path(files[0]).with_stem(f"{Path(files[0]).stem}_fast"))
            tell([f"the next line takes the printed source to be saved as {output}"])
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
            tell([f"the patch applies in {base}"])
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
    build, defined = build_flags(target), defining(options)
    kernels = result.kernels[0] if result.kernels else None
    if sources is None:
        support = result.support[0] if result.support else None
        text = build_lines(support, defined, build, kernels, target.kernel_compiler)
    else:
        sources = [source for source in sources if not is_header(source)]
        cxx = any(is_cxx(path, flags) for path in result.files)
        text = "build with: " + build_command(
            sources, cxx, [*flags, *defined], build, kernels, target.kernel_compiler
        )
    click.echo(text, err=True)
    tell(build.notes)
