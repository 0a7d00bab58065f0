"""Kernel descriptions written out in full, and programs that are built around them."""

from recognizer.transform.support.templates import Unit, templates_of
from tests.runtime.building import compile_c, single_file

KERNEL = Unit("kernel", "")
UNITS = [KERNEL, Unit("hold", "")]


def piece(low, count, *levels, skip="0"):
    gaps = [{"pitch": pitch, "width": width} for pitch, width in levels]
    return {"low": low, "count": count, "skip": skip, "levels": gaps}


def array(name, low, count, *, read=None, written=(), element="double", **options):
    """`read` and `written` may be True, for the whole range."""
    whole = piece(low, count)
    return {
        "name": name,
        "type": element,
        "address": name,
        "low": low,
        "count": count,
        "read": whole if read is True else read,
        "written": [whole] if written is True else list(written),
        "masked": False,
        "resident": False,
        **options,
    }


def result(name, element, operator=None, place=None):
    return {
        "name": name,
        "type": element,
        "operator": operator,
        "place": place or name,
        "keeps": None,
    }


def kernel(name, scalars, dimensions, arrays, body, **options):
    """`scalars` are the names of longs; `dimensions` maps each index to its count."""
    return {
        "name": f"recognize_{name}_1",
        "scalars": [{"name": each, "type": "long", "value": each} for each in scalars.split()],
        "dimensions": [{"index": index, "count": count} for index, count in dimensions.items()],
        "work": " * ".join(f"(double)({count})" for count in dimensions.values()),
        "arrays": arrays,
        "reductions": [],
        "lasts": [],
        "locals": "",
        "body": body,
        "math": [],
        "functions": [],
        "stages": [],
        "tile": [],
        "uneven": False,
        "uses_double": True,
        **options,
    }


def sources(target, kernels, code, units=UNITS, shield=None):
    """The C file and the .cu file. In `code`, `@name` is the call of that kernel."""
    rendered = templates_of(target)

    def parts(key):
        return "".join(f"{rendered.part(KERNEL, key, each)}\n\n" for each in kernels.values())

    for name in sorted(kernels, key=len, reverse=True):
        code = code.replace(f"@{name}", rendered.call(KERNEL, kernels[name]))
    main = single_file(target, units, parts("prototype") + code + parts("host"), shield)
    if "cuda" not in target:
        return main, None
    return main, f"{rendered.device_code(units)}\n\n{parts('device')}"


def build_kernels(folder, target, kernels, code, *flags, units=UNITS):
    main, device = sources(target, kernels, code, units)
    (folder / "main.c").write_text(main)
    files = [folder / "main.c"]
    if device:
        (folder / "main.kernels.cu").write_text(device)
        files += ["-x", "c++", folder / "main.kernels.cu", "-x", "none"]
    compile_c(*files, "-o", folder / "program", *flags, "-lstdc++", "-lm")
    return folder / "program"
