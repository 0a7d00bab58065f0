"""What the template needs to make the padded copy of an image."""

from recognizer.ir.nest import Padding
from recognizer.ir.spelling import spell, spell_type
from recognizer.transform.code import in_double
from recognizer.transform.support import Unit

PADDED = Unit("padded", "")


def padding_values(padding: Padding) -> dict[str, object]:
    return {
        "array": padding.array.name,
        "type": spell_type(padding.array.type.pointee),
        "sizes": {name.name: spell(size) for name, size in padding.sizes},
        "elements": in_double(*(size for _, size in padding.sizes)),
    }
