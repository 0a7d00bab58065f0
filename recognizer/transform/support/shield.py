"""Keeps the user's macros and names away from the support code that follows them in one file."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase

from recognizer.frontend import lexer
from recognizer.frontend.system_names import names_in_headers
from recognizer.targets.target import Target
from recognizer.targets.toolchain import build_flags
from recognizer.transform.support.layout import OLD_STYLE_CAST, join, silenced

_INCLUDE = re.compile(r"#\s*include\s*<.*?>")
_IDENTIFIER = re.compile(r"\b([A-Za-z_]\w*)(\(?)")
_LOCAL = re.compile(r"(?!stderr$|errno$|\w+_t$)[a-z][a-z0-9_]*")
_OURS = ("recognize_", "RECOGNIZE_")
# Reserved and feature-test macros have already shaped the headers that were read.
_KEPT = ("_[A-Z_]*", "RECOGNIZE_*", "NDEBUG")
# No header declares a name of one letter, except the I of <complex.h>.
_UNCLAIMED = re.compile(r"main|(?!I)[A-Za-z]")


@dataclass(frozen=True)
class Shield:
    """What the user's code has put in scope by the end of a file.

    `macros` are defined by the user's files or by -D. `names` are defined at file scope by the
    user and declared by no system header. `external` names are only declared by the user.
    """

    macros: frozenset[str]
    names: frozenset[str]
    external: frozenset[str]
    cplusplus: bool = False


def clashes(shield: Shield, code: str, target: Target) -> frozenset[str]:
    """The user's names that `code` needs in their standard meaning.

    Support code names its locals and members in lower case and never writes `(` right after one,
    so every other identifier without our prefix comes from a header.
    """
    imported = {
        name
        for name, call in _names_in(code)
        if not name.startswith(_OURS) and (call or not _LOCAL.fullmatch(name))
    }
    return frozenset(imported & {*_undefined(shield, target), *shield.names, *shield.external})


def shielded(shield: Shield, includes: str, body: str, target: Target) -> str:
    """Text that reads `includes` and `body` as if the user's names did not exist.

    Only names that either mentions are hidden. Letter case is ignored in the headers, since one
    vendor's have `N` and `incX` where another's have `n` and `incx`. All are restored at the end,
    as another file may include this one.
    """
    used = {name for name, _ in _names_in(f"{includes}\n{body}")}
    mentioned = names_in_headers(includes, build_flags(target).compile, shield.cplusplus)

    def is_mentioned(name: str) -> bool:
        return mentioned is None or name.lower() in mentioned

    macros = [name for name in _undefined(shield, target) if name in used or is_mentioned(name)]
    taken = sorted(name for name in shield.names | shield.external if not _kept(name, ()))
    renamed = [name for name in taken if is_mentioned(name) and not _UNCLAIMED.fullmatch(name)]
    hidden = [f'#pragma push_macro("{name}")\n#undef {name}' for name in macros]
    hidden += [f"#define {name} recognize_hidden_{name}" for name in renamed]
    restored = [f"#undef {name}" for name in renamed]
    restored += [f'#pragma pop_macro("{name}")' for name in macros]
    warnings = ["-Wshadow"] * bool(used.intersection(taken).difference(renamed))
    warnings += [OLD_STYLE_CAST] * shield.cplusplus
    return silenced(join([*hidden, join([includes, body]), *restored], "\n"), warnings)


def _names_in(text: str) -> list[tuple[str, str]]:
    """Each identifier, with the parenthesis if one follows it at once."""
    code = lexer.decode(lexer.code_only(lexer.encode(text)))
    return _IDENTIFIER.findall(_INCLUDE.sub(" ", code))


def _undefined(shield: Shield, target: Target) -> list[str]:
    return sorted(name for name in shield.macros if not _kept(name, target.shield.keep))


def _kept(name: str, settings: Iterable[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in (*_KEPT, *settings))
