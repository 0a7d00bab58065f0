"""Keeps the user's macros and names away from the support code."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from recognizer.frontend import lexer
from recognizer.frontend.flags import values_of
from recognizer.frontend.system_names import names_in_headers
from recognizer.targets.target import Target
from recognizer.targets.toolchain import build_flags
from recognizer.transform.support.layout import C_IDIOMS, FLOAT_EQUAL, has_c_idioms, join, silenced
from recognizer.transform.support.linking import Linked

_INCLUDE = re.compile(r"#\s*include\s*<.*?>")
_IDENTIFIER = re.compile(r"\b([A-Za-z_]\w*)(\(?)")
_LOCAL = re.compile(r"(?!stderr$|errno$|\w+_t$)[a-z][a-z0-9_]*")
_OURS = ("recognize_", "RECOGNIZE_")
# Reserved and feature-test macros have already shaped the headers that were read.
_KEPT = ("_[A-Z_]*", "RECOGNIZE_*", "NDEBUG")
# No header declares a name of one letter, except the I of <complex.h>.
_UNCLAIMED = re.compile(r"main|(?!I)[A-Za-z]")
# Nor does one of these use such a name for a parameter.
_STANDARD_INCLUDES = re.compile(r"(#include <std\w+\.h>\s*)*")
# The usual sizes. A project may give them as flags for the sake of a file that was not read.
_SIZES = frozenset("MNK")
_WHY = "/* The project's compiler flags may define these names. */"
_HIDING = "#define {0} recognize_hidden_{0}"


@dataclass(frozen=True)
class Shield:
    """What the user's code has put in scope by the end of a file, or its flags in a support file.

    `macros` are defined by the user's files or by -D. `names` are defined at file scope by the
    user and declared by no system header. `external` names are only declared by the user.
    """

    macros: frozenset[str] = frozenset()
    names: frozenset[str] = frozenset()
    external: frozenset[str] = frozenset()
    cplusplus: bool = False

    def __or__(self, other: "Shield") -> "Shield":
        return Shield(
            self.macros | other.macros,
            self.names | other.names,
            self.external | other.external,
            self.cplusplus,
        )

    @staticmethod
    def of_flags(flags: Sequence[str]) -> "Shield":
        return Shield(frozenset(re.split("[=(]", each)[0] for _, each in values_of(flags, "-D")))

    @staticmethod
    def in_support_file(text: str) -> "Shield":
        """What an earlier run hid there, perhaps for files that this run has not read."""
        lines = text.partition(_WHY)[2].partition("#pragma")[0]
        macros, names = (re.findall(rf"#\s*{each}\s+(\w+)", lines) for each in ("undef", "define"))
        return Shield(frozenset(macros), frozenset(names))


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

    All are restored at the end, as another file may include this one.
    """
    macros, renamed = _in_the_way(shield, includes, body, target)
    hidden = [f'#pragma push_macro("{name}")\n#undef {name}' for name in macros]
    hidden += map(_HIDING.format, renamed)
    restored = [f"#undef {name}" for name in renamed]
    restored += [f'#pragma pop_macro("{name}")' for name in macros]
    shadowed = {name for name, _ in _names_in(body)}.intersection(_taken(shield))
    warnings = ["-Wshadow"] * bool(shadowed.difference(renamed))
    warnings += [FLOAT_EQUAL] * bool(re.search("[=!]=", body))
    warnings += C_IDIOMS * (shield.cplusplus and has_c_idioms(body))
    return silenced(join([*hidden, join([includes, body]), *restored], "\n"), warnings)


def against_flags(shield: Shield, linked: Linked, target: Target, ifdef: str | None) -> str:
    """The first lines of a support file, which is built with the project's flags."""
    body = linked.declarations + linked.definitions
    macros, renamed = _in_the_way(shield | Shield(_SIZES), linked.includes, body, target)
    needed = clashes(shield, body, target)
    lines = [f"#undef {name}" for name in macros if name != ifdef]
    lines += (_HIDING.format(name) for name in renamed if name not in needed)
    return join([_WHY, *lines], "\n") if lines else ""


def _in_the_way(
    shield: Shield, includes: str, body: str, target: Target
) -> tuple[list[str], list[str]]:
    """The user's macros that the headers or the body mention, and the user's names in the headers.

    Letter case is ignored in the headers, since one vendor's have `N` and `incX` where another's
    have `n` and `incx`.
    """
    used = {name for name, _ in _names_in(f"{includes}\n{body}")}
    mentioned = names_in_headers(includes, build_flags(target).compile, shield.cplusplus)

    def is_mentioned(name: str) -> bool:
        if _UNCLAIMED.fullmatch(name) and _STANDARD_INCLUDES.fullmatch(includes):
            return False
        return mentioned is None or name.lower() in mentioned

    macros = [name for name in _undefined(shield, target) if name in used or is_mentioned(name)]
    renamed = [n for n in _taken(shield) if is_mentioned(n) and not _UNCLAIMED.fullmatch(n)]
    return macros, renamed


def _taken(shield: Shield) -> list[str]:
    return sorted(name for name in shield.names | shield.external if not _kept(name, ()))


def _names_in(text: str) -> list[tuple[str, str]]:
    """Each identifier, with the parenthesis if one follows it at once."""
    code = lexer.decode(lexer.code_only(lexer.encode(text)))
    return _IDENTIFIER.findall(_INCLUDE.sub(" ", code))


def _undefined(shield: Shield, target: Target) -> list[str]:
    return sorted(name for name in shield.macros if not _kept(name, target.shield.keep))


def _kept(name: str, settings: Iterable[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in (*_KEPT, *settings))
