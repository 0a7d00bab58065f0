"""The programs that the page offers to try."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Example:
    name: str
    title: str
    target: str = "cblas"

    @property
    def path(self) -> Path:
        return Path(__file__).with_name(self.name)


EXAMPLES = (
    Example("product.c", "Matrix product"),
    Example("layer.c", "Neural network layer"),
    Example("cholesky.c", "Cholesky and a solve"),
    Example("matrix_class.cpp", "C++ matrix class"),
    Example("heat.c", "Stencil as a GPU kernel", "cuda"),
    Example("near_misses.c", "Near misses"),
)
