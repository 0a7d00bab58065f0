"""Keeps the user's macros and names away from the support code that follows them in one file."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase

_NOT_CODE = re.compile(r'/\*.*?\*/|"(?:\\.|[^"\\])*"|#\s*include\s*<.*?>', re.DOTALL)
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


def clashes(shield: Shield, code: str, settings: Iterable[str]) -> frozenset[str]:
    """The user's names that `code` needs in their standard meaning.

    Support code names its locals and members in lower case and never writes `(` right after one,
    so every other identifier without our prefix comes from a header.
    """
    imported = {
        name
        for name, call in _IDENTIFIER.findall(_NOT_CODE.sub(" ", code))
        if not name.startswith(_OURS) and (call or not _LOCAL.fullmatch(name))
    }
    return frozenset(imported & {*_undefined(shield, settings), *shield.names, *shield.external})


def shielded(shield: Shield, includes: str, body: str, settings: Iterable[str]) -> list[str]:
    """The blocks of text that read `includes` and `body` as if the user's names did not exist."""
    taken = sorted(name for name in shield.names | shield.external if not _kept(name, ()))
    used = {name for name, _ in _IDENTIFIER.findall(_NOT_CODE.sub(" ", body))}
    early = [name for name in taken if not _UNCLAIMED.fullmatch(name)]
    # Renamed only after the headers, which may use x and y as members of a type already read.
    late = [name for name in taken if _UNCLAIMED.fullmatch(name) and name in used]
    macros = _undefined(shield, settings)
    hidden = [f'#pragma push_macro("{name}")\n#undef {name}' for name in macros] + _renamed(early)
    restored = [f"#undef {name}" for name in early + late]
    restored += [f'#pragma pop_macro("{name}")' for name in macros]
    return [
        _commented("The names above must not reach the headers and code below.", hidden),
        includes,
        _commented("The variables below must not shadow those above.", _renamed(late)),
        body,
        _commented("Another file may include this one.", restored),
    ]


def _undefined(shield: Shield, settings: Iterable[str]) -> list[str]:
    return sorted(name for name in shield.macros if not _kept(name, settings))


def _kept(name: str, settings: Iterable[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in (*_KEPT, *settings))


def _renamed(names: Iterable[str]) -> list[str]:
    return [f"#define {name} recognize_hidden_{name}" for name in names]


def _commented(comment: str, lines: list[str]) -> str:
    return "\n".join([f"/* {comment} */", *lines]) if lines else ""
