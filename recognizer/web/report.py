"""A project's views as one HTML file that needs nothing else."""

import base64
import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace

from recognizer.options import Options
from recognizer.project.inputs import shown
from recognizer.project.jobs import Outcome, Rewrite
from recognizer.rewriting.output import Done
from recognizer.survey import Survey
from recognizer.web.render import STATIC, render
from recognizer.web.view import FileView, view_of


@dataclass(frozen=True, kw_only=True)
class _Viewed(Done):
    view: FileView


class RewriteAndView(Rewrite):
    """The job whose outcome `as_html` takes."""

    def __call__(self, survey: Survey) -> Done:
        done = super().__call__(survey)
        return _Viewed(**vars(done), view=view_of(survey, done, self.options))


def as_html(outcome: Outcome, options: Options) -> str:
    files = [each for each in _views(outcome) if each.nests]
    script = (STATIC / "view.js").read_text("utf-8")
    return render(
        "report",
        files=files,
        ranked=sorted((n for each in files for n in each.nests), key=lambda nest: -nest.work),
        analysed=list(outcome.files),
        failures=outcome.failures,
        options=options,
        style="".join((STATIC / name).read_text("utf-8") for name in ("view.css", "report.css")),
        script=script,
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _views(outcome: Outcome) -> Iterator[FileView]:
    """A header's nests are shown once, with the first file that includes it."""
    taken = set(outcome.files)
    for done in outcome.files.values():
        assert isinstance(done, _Viewed)
        view = done.view
        nests = [n for n in view.nests if n.file == view.file or shown(n.file) not in taken]
        taken |= {shown(nest.file) for nest in nests}
        yield replace(view, nests=tuple(nests))
