"""Where each kernel's text goes: into the user's file, and into one for the device's compiler."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from recognizer import frontend, markers
from recognizer import text as lexer
from recognizer.errors import RecognizeError
from recognizer.options import Options
from recognizer.transform.edit import KernelText
from recognizer.transform.support import Templates, Unit


def section(begin: str, code: str, ifdef: str | None) -> str:
    body = f"#ifdef {ifdef}\n{code}#endif\n" if ifdef else code
    return f"{begin}\n{body}{markers.END}\n"


def prototypes(kernels: Sequence[KernelText], options: Options) -> str:
    code = "".join(f"{kernel.prototype}\n" for kernel in kernels)
    return section(markers.PROTOTYPES, code, options.ifdef) if kernels else ""


def definitions(kernels: Sequence[KernelText], options: Options) -> str:
    return "".join(
        "\n" + section(markers.kernel(each.name), f"{each.host}\n", options.ifdef)
        for each in kernels
    )


def device_file(
    path: str,
    units: frozenset[Unit],
    kernels: Sequence[KernelText],
    options: Options,
    templates: Templates,
) -> bytes | None:
    """What an earlier run put there stays, since other files may launch it."""
    if not templates.device_code(units) and not any(kernel.device for kernel in kernels):
        return None
    for name, count in Counter(each.name for each in kernels).items():
        if count > 1:
            raise RecognizeError(f"two files of one name would each have a kernel {name}")
    old = frontend.read_source(path) if Path(path).exists() else b""
    earlier = markers.support(old, path)
    if old.strip() and earlier is None:
        raise RecognizeError(f"{path}: it exists and holds no generated kernels")
    if earlier and earlier.target == options.target:
        units |= {Unit(*each) for each in earlier.units}
    texts = {name: lexer.decode(old[start:end]) for name, start, end in markers.kernels(old)}
    texts |= {
        each.name: section(markers.kernel(each.name), f"{each.device}\n", None).rstrip()
        for each in kernels
    }
    shared = section(
        markers.begin("support", options.target, units, None), templates.device_code(units), None
    )
    return lexer.encode("".join([shared, *(f"\n{text}\n" for text in texts.values())]))
