"""What makes a set of options an error, before any file is read."""

import re

from recognizer.base.errors import RecognizeError, unknown_name
from recognizer.base.options import ORIGINALS, Options
from recognizer.reasoner.engine import engine
from recognizer.targets.target import load_target
from recognizer.transform.rewrite.measurements import check_measured
from recognizer.transform.rewrite.selection import place_of

ASSUMPTIONS = ("no-alias", "well-conditioned", "in-bounds")


def check_options(options: Options) -> None:
    load_target(options.target)
    if options.original not in ORIGINALS:
        raise unknown_name("fate of the original", options.original, ORIGINALS)
    for assumption in options.assume - set(ASSUMPTIONS):
        raise unknown_name("assumption", assumption, ASSUMPTIONS)
    if options.ifdef is not None and not re.fullmatch(r"[A-Za-z_]\w*", options.ifdef, re.ASCII):
        raise RecognizeError(f"'{options.ifdef}' is not a macro name")
    for place in options.only:
        place_of(place)
    for goal in options.concept:
        engine().concept(goal)
    check_measured(options)
