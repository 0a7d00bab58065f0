"""The command that rewrites source."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

import recognizer
from recognizer.base.digests import digest, digest_of
from recognizer.base.errors import RecognizeError
from recognizer.base.files import is_stream, locked, write_all
from recognizer.base.measured import Measurements
from recognizer.base.options import ORIGINALS
from recognizer.base.patches import patch
from recognizer.base.reasons import PASSED_OVER
from recognizer.cli.messages import require_results, tell
from recognizer.cli.parameters import compiler_flags, paths_argument, rewriting_options
from recognizer.cli.passes import dump_option, echo_passes
from recognizer.cli.profile import profile_option
from recognizer.cli.projects import Tree, tree_options
from recognizer.cli.verdict_text import passed_over_line, verdict_line
from recognizer.driver.assembly import assemble
from recognizer.driver.drafts import Draft, draft_of
from recognizer.driver.jobs import rewrite_project
from recognizer.driver.recovery import recovered, supplying_lost_headers
from recognizer.driver.validation import check_options
from recognizer.dynamic.profile.hot import hot_nests
from recognizer.dynamic.profile.results import Profile
from recognizer.frontend import is_cxx, is_header
from recognizer.frontend.markers import is_support_file
from recognizer.targets.recipes import build_command, build_lines
from recognizer.targets.target import load_target
from recognizer.targets.toolchain import build_flags
from recognizer.transform.rewrite.selection import idle_places
from recognizer.transform.rewrite.splicing import defining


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
@profile_option
@dump_option
@tree_options
def transform(
    files: tuple[str, ...],
    output: str | None,
    in_place: bool,
    diff: bool,
    matches: str | None,
    only_faster: str | None,
    profile: Profile | None,
    dump_passes: bool,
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
    hot = None if profile is None else hot_nests(profile)
    options = recognizer.Options(matches=saved, only_faster=results, hot=hot, **settings)
    check_options(options)
    click.get_current_context().with_resource(supplying_lost_headers(files or ["."]))
    if dump_passes:
        echo_passes(files, tree, options.only, err=True)
    if output and is_support_file(Path(output)):
        raise RecognizeError(f"{output}: the support file cannot also be the output")
    is_project = tree.is_project(files) and (in_place or diff)
    is_lone = not is_project and len(files) < 2
    project, workers = tree.lone(files) if is_lone else (tree.project(files), tree.workers)
    outcome = rewrite_project(project, options, workers)
    if outcome.failures and not is_project:
        raise outcome.failures[0].as_error()
    for failure in outcome.failures:
        click.echo(failure, err=True)
    draft = draft_of(outcome, options, output)
    require_results(draft.files)
    flags = project.builds[0].flags if is_lone else compiler_flags()
    draft, losses = (
        recovered(draft) if output or in_place or diff or options.support else (draft, [])
    )

    result = _deliver(draft, output, in_place, diff)
    tell([*losses, *outcome.notes, *(() if is_lone else outcome.rivals_of(result))])
    is_brief = profile is not None or not project.names_one_file
    for verdict in result.verdicts:
        if is_brief and verdict.code in PASSED_OVER:
            continue
        if verdict.concepts or (verdict.file in result.files and not is_project):
            click.echo(verdict_line(verdict), err=True)
    for line in passed_over_line(result.verdicts) if is_brief else ():
        click.echo(line, err=True)
    tell(idle_places(options, result.verdicts))
    if all(verdict.status == "refused" for verdict in result.verdicts):
        click.echo("nothing to rewrite", err=True)
    else:
        if not (output or in_place or diff):
            output = str(Path(files[0]).with_stem(f"{Path(files[0]).stem}_fast"))
            tell([f"the next line takes the printed source to be saved as {output}"])
        sources = [*([output] if output else result.files), *result.added]
        _tell_how_to_build(result, options, None if is_project else sources, flags)


def _deliver(draft: Draft, output: str | None, in_place: bool, diff: bool) -> recognizer.Rewritten:
    """A pipe is written after the lock is released, since its reader may take any time."""
    is_piped = bool(output and is_stream(output) and not Path(output).is_dir())
    with locked([] if diff else [draft.support, draft.kernels]):
        result = assemble(draft)
        sources = {output or path: text for path, text in result.files.items()}
        changed = {n: t for n, t in sources.items() if output or t != result.originals[n]}
        support = result.added
        if {Path(name).resolve() for name in changed} & {Path(name).resolve() for name in support}:
            raise RecognizeError("the support file cannot also be the output")
        is_printed = not (output or in_place or diff)
        if is_printed and (result.kernels or (support and not draft.options.support)):
            remedy = "-o" if result.kernels else "-o or --support"
            raise RecognizeError(
                f"{min(sources)}: its support code needs its own file; give {remedy}"
            )
        if not diff:
            grown = {n: t for n, t in support.items() if digest_of(n) != digest([t])}
            write_all(grown if is_printed or is_piped else grown | changed, result.originals)
    if diff:
        text, base = patch(changed | support)
        click.echo(text, nl=False)
        if base != Path.cwd():
            tell([f"the patch applies in {base}"])
    elif is_piped:
        write_all(sources)
    elif is_printed:
        click.echo(b"".join(sources.values()), nl=False)
    return result


def _tell_how_to_build(
    result: recognizer.Rewritten,
    options: recognizer.Options,
    sources: Sequence[str] | None,
    flags: Sequence[str],
) -> None:
    """Without `sources`, as lines to add to the project's own build."""
    target = load_target(options.target)
    build = build_flags(target, [*result.files.values(), *result.added.values()])
    defined = defining(options)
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
