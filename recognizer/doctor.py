"""What is installed, what is missing, and how to get it."""

from recognizer import frontend
from recognizer.errors import RecognizeError
from recognizer.reasoner.engine import PROLOG_REMEDY, prolog_version
from recognizer.toolchain import Check

_HEADERS_REMEDY = "install clang's headers (Debian and Ubuntu: apt install libclang-common-19-dev)"


def essential_checks() -> list[Check]:
    """What no command can do without."""
    try:
        prolog = Check("SWI-Prolog", True, prolog_version(), PROLOG_REMEDY)
    except RecognizeError:
        prolog = Check("SWI-Prolog", False, "not found", PROLOG_REMEDY)
    headers = frontend.builtin_headers()
    found = str(headers or "no stddef.h")
    return [prolog, Check("compiler headers", headers is not None, found, _HEADERS_REMEDY)]
