"""The replacement tree as C: its braces, and its long lines."""

import pytest

from recognizer.transform.codegen.printer import Layout, print_code
from recognizer.transform.codegen.tree import ORIGINAL, Block, If, Rendered, Repeat, slot
from recognizer.transform.support.folding import folded


def test_an_else_never_moves_to_an_inner_if():
    inner = Repeat("while (more)", [If("b", ["x;"])])
    text = " ".join(print_code([If("a", [inner], [If("c", ["y;"], ["z;"])])]).split())
    assert text == "if (a) { while (more) { if (b) x; } } else if (c) { y; } else { z; }"


def test_slots_and_the_original_take_the_indentation_of_their_place():
    code = [Block([Rendered(f"do {{\n    {slot()}\n}} while (0);", [[ORIGINAL]])])]
    layout = Layout("\t", "\t", ["\tfor (;;) \\", "go();"])
    assert print_code(code, layout).split("\n") == [
        "\t{",
        "\t\tdo {",
        "\t\t\tfor (;;) \\",
        "go();",
        "\t\t} while (0);",
        "\t}",
    ]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("if (first(a, b) && second(c, d))", "if (first(a, b)\n    && second(c, d))"),
        ("sum = f(alpha, beta, gamma);", "sum = f(alpha, beta,\n    gamma);"),
        ('say("a, b, c, d, e, f, g, h", x);', 'say("a, b, c, d, e, f, g, h",\n    x);'),
        ("go(); // a, b, c, d, e, f, g, h", "go();\n    // a, b, c, d, e, f, g, h"),
        ("#pragma omp for private(a, b)", "#pragma omp for \\\n    private(a, b)"),
        (
            "#define F \\\n(first(a, b) && second(c))",
            "#define F \\\n(first(a, b) \\\n    && second(c))",
        ),
    ],
)
def test_a_long_line_breaks_at_its_loosest_operator(line, expected):
    assert folded(line, 24) == expected
