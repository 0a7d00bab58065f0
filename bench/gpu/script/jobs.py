"""A job is a folder of the bundle: some builds of one program, and how to run them."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

_FILE = "job.json"


@dataclass(frozen=True)
class Job:
    folder: Path
    builds: dict[str, str]
    """For each subfolder, the shell command that makes the file `program` in it."""
    runs: list[str]
    """The arguments of each run."""
    check: str = ""
    """The arguments of a small run that is compared with the original."""
    goal: float = 0
    """The share of the reference's speed that the last run must reach."""
    tolerance: float = 0
    on_gpu: bool = True
    """Whether it calls a routine or a kernel that a GPU can run."""
    variables: dict[str, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.folder.name

    def program(self, build: str) -> Path:
        return self.folder / build / "program"

    def save(self) -> None:
        fields = {key: value for key, value in asdict(self).items() if key != "folder"}
        (self.folder / _FILE).write_text(json.dumps(fields, indent=1))


def jobs_in(folder: Path) -> list[Job]:
    files = sorted(folder.resolve().glob(f"*/{_FILE}"))
    return [Job(file.parent, **json.loads(file.read_text())) for file in files]
