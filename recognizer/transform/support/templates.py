"""Renders the repository's units: the calls, and the support code that they need."""

import sys
import zlib
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
from jinja2 import FileSystemBytecodeCache, FileSystemLoader, StrictUndefined
from jinja2.bccache import Bucket
from jinja2.environment import TemplateModule
from jinja2.sandbox import SandboxedEnvironment

from recognizer.base.resources import cached_by_folders
from recognizer.targets.target import Target, load_target
from recognizer.transform.support import filters
from recognizer.transform.support.blame import blaming
from recognizer.transform.support.shield import Shield, clashes, shielded

_OPEN_C_LINKAGE = '#ifdef __cplusplus\nextern "C" {\n#endif'
_CLOSE_C_LINKAGE = "#ifdef __cplusplus\n}\n#endif"


class Unit(NamedTuple):
    """The template `NAME.c.j2`, for one variant such as an element type."""

    name: str
    variant: str


class _CompiledTemplates(FileSystemBytecodeCache):
    """Kept with this package's own bytecode, and so open to no one who could not change that."""

    def __init__(self) -> None:
        super().__init__(str(Path(__file__).with_name("__pycache__")), "%s.jinja")
        # The compiled code also depends on the settings here, and on filters of constants.
        changed = [Path(file).stat().st_mtime_ns for file in (__file__, filters.__file__)]
        self._stamp = f"{jinja2.__version__} {changed}"

    def get_source_checksum(self, source: str) -> str:
        return super().get_source_checksum(self._stamp + source)

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError, zlib.error):  # a damaged file fails its checksum, and is made again
            bucket.bytecode_from_string(zlib.decompress(self._path(bucket).read_bytes()))

    def dump_bytecode(self, bucket: Bucket) -> None:
        if not sys.dont_write_bytecode:
            with suppress(OSError):
                self._path(bucket).write_bytes(zlib.compress(bucket.bytecode_to_string(), 1))

    def _path(self, bucket: Bucket) -> Path:
        return Path(self.directory, self.pattern % bucket.key)


class Templates:
    """The units of one target: those in its folder, then those in `common/`."""

    def __init__(self, target: Target) -> None:
        self._target = target
        self._modules: dict[tuple[Unit, bool], TemplateModule] = {}
        self._environment = SandboxedEnvironment(
            loader=FileSystemLoader(target.template_folders),
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
            bytecode_cache=_CompiledTemplates(),
        )
        self._environment.filters.update(filters.FILTERS)
        self._environment.globals["thresholds"] = target.thresholds

    def compile(self) -> None:
        """Every template, ahead of its first use."""
        for name in self._environment.list_templates(extensions=["j2"]):
            self._environment.get_template(name)

    def call(self, unit: Unit, step: Mapping[str, Any]) -> str:
        """The statements that perform `step`, unindented and with no final newline."""
        return self._text(unit, "call", False, step)

    def part(self, unit: Unit, key: str, step: Mapping[str, Any]) -> str | None:
        """Some other text for `step`, such as a test, if the unit has a macro for it."""
        return self._text(unit, key, False, step) if hasattr(self._module(unit), key) else None

    def says(self, unit: Unit, key: str) -> bool:
        """Whether the unit sets this flag."""
        return bool(getattr(self._module(unit), key, False))

    def has(self, unit: Unit) -> bool:
        return f"{unit.name}.c.j2" in self._environment.list_templates()

    def device_code(self, units: Iterable[Unit]) -> str:
        """What the units need at the top of the file that a device's compiler builds."""
        macros = (getattr(self._module(unit), "device", None) for unit in self._closure(units))
        return _join((str(each()) for each in macros if each and not each.arguments), "\n\n")

    def routine(self, unit: Unit) -> str:
        """The library routine that a callable unit stands for."""
        return self._text(unit, "routine", False)

    def symbols(self, units: Iterable[Unit]) -> frozenset[str]:
        """Every library function that these units call, under each name that it goes by."""
        return frozenset(self._listed(self._closure(units), "symbols"))

    def declarations(self, units: Iterable[Unit], separate: bool) -> str:
        """What the calls need at the top of the user's file."""
        asked = set(units)
        visible = [
            unit
            for unit in self._closure(asked)
            if unit in asked or not hasattr(self._module(unit), "call")
        ]
        return _join(self._declarations(visible, separate), "\n")

    def definitions(
        self, units: Iterable[Unit], separate: bool, shield: Shield | None = None
    ) -> str:
        """The end of the user's file or, if `separate`, a whole file with its own declarations."""
        closure = self._closure(units)
        headers = [f"#include <{name}>" for name in sorted(set(self._listed(closure, "headers")))]
        includes = "\n".join([*headers, *self._texts(closure, "includes", separate)])
        declared = "\n".join(self._declarations(closure, separate)) if separate else ""
        body = _join([declared, *self._texts(closure, "definition", separate)], "\n\n")
        if shield is None:
            return _join([includes, body], "\n\n")
        return _join(shielded(shield, includes, body, self._target.shield.keep), "\n\n")

    def can_shield(self, units: Iterable[Unit], shield: Shield) -> bool:
        """Whether the definitions can follow the user's code in the same file."""
        if shield.cplusplus and not self._target.shield.cplusplus:
            return False
        text = self.definitions(units, separate=False)
        return not clashes(shield, text, self._target.shield.keep)

    def _declarations(self, units: list[Unit], separate: bool) -> list[str]:
        texts = self._texts(units, "declaration", separate)
        return [_OPEN_C_LINKAGE, *texts, _CLOSE_C_LINKAGE] if separate and texts else texts

    def _closure(self, units: Iterable[Unit]) -> list[Unit]:
        """The units and all that they need, each after its needs, in a repeatable order."""
        ordered: list[Unit] = []
        seen: set[Unit] = set()

        def visit(unit: Unit) -> None:
            if unit not in seen:
                seen.add(unit)
                for needed in getattr(self._module(unit), "needs", ()):
                    visit(Unit(*needed))
                ordered.append(unit)

        for unit in sorted(units):
            visit(unit)
        return ordered

    def _listed(self, units: list[Unit], key: str) -> list[str]:
        return [item for unit in units for item in getattr(self._module(unit), key, ())]

    def _texts(self, units: list[Unit], key: str, separate: bool) -> list[str]:
        texts = (
            self._text(unit, key, separate) for unit in units if hasattr(self._module(unit), key)
        )
        return list(dict.fromkeys(text for text in texts if text))

    def _text(self, unit: Unit, key: str, separate: bool, *arguments: object) -> str:
        module = self._module(unit, separate)
        with self._blaming(unit, *arguments):
            exported = getattr(module, key)
            return str(exported(*arguments) if callable(exported) else exported).strip()

    def _blaming(self, unit: Unit, step: Any = None) -> AbstractContextManager[None]:
        return blaming(f"{unit.name}.c.j2", self._target, step)

    def _module(self, unit: Unit, separate: bool = False) -> TemplateModule:
        if (unit, separate) not in self._modules:
            with self._blaming(unit):
                template = self._environment.get_template(f"{unit.name}.c.j2")
                self._modules[unit, separate] = template.make_module(
                    {"variant": unit.variant, "linkage": "" if separate else "static "}
                )
        return self._modules[unit, separate]


@cached_by_folders
def templates_of(target: str) -> Templates:
    return Templates(load_target(target))


def _join(blocks: Iterable[str], separator: str) -> str:
    """The blocks that are not empty, ending in one newline."""
    text = separator.join(block.strip("\n") for block in blocks if block)
    return text and text + "\n"
