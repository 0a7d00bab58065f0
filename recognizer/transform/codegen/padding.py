"""What the template needs to make the padded copy of an image."""

from recognizer.ir.nest import Padding
from recognizer.ir.printing import print_c, print_type
from recognizer.transform.codegen.code import in_double
from recognizer.transform.support.templates import Unit

PADDED = Unit("padded", "")


def padding_values(padding: Padding) -> dict[str, object]:
    return {
        "array": padding.array.name,
        "type": print_type(padding.array.type.pointee),
        "sizes": {name.name: print_c(size) for name, size in padding.sizes},
        "elements": in_double(*(size for _, size in padding.sizes)),
    }
