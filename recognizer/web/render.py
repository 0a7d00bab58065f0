"""Views as HTML. Every value is escaped, so source can only ever be text."""

from functools import cache
from pathlib import Path

import jinja2

from recognizer.base.wording import duration
from recognizer.frontend.lexer import readable
from recognizer.web.view import STANDINGS, standing

HERE = Path(__file__).parent
STATIC = HERE / "static"


def render(template: str, **values: object) -> str:
    return readable(_environment().get_template(f"{template}.html.j2").render(values))


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(HERE / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"duration": duration, "standing": standing}
    environment.globals["STANDINGS"] = STANDINGS
    return environment
