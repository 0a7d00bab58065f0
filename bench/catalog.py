"""The kernels: a file each in `kernels/`, described by its first comment."""

import re
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Kernel:
    source: Path
    operation: str
    size: int
    goals: tuple[tuple[str, float], ...]

    @property
    def name(self) -> str:
        return self.source.stem

    def direct(self, library: str) -> Path:
        """The same operation as one call to `library`, on contiguous data."""
        return HERE / "direct" / library / f"{self.operation}.c"


def kernels() -> list[Kernel]:
    files = (HERE / "kernels").iterdir()
    return [_read(file) for file in sorted(files) if file.suffix in (".c", ".cpp")]


def _read(source: Path) -> Kernel:
    comment = source.read_text().partition("*/")[0]
    operation = re.search(r"direct: (\w+)", comment)
    size = re.search(r"size: (\d+)", comment)
    if not operation or not size:
        raise SystemExit(f"{source}: its first comment needs `direct: NAME` and `size: N`")
    goals = re.findall(r"goal: (\S+) ([\d.]+)", comment)
    return Kernel(source, operation[1], int(size[1]), tuple((k, float(v)) for k, v in goals))
