"""The lexer, the flag parser and the pragma parser."""

from recognizer.frontend import lexer
from recognizer.frontend.flags import Flag, parse_flags, values_of, words_of
from recognizer.frontend.pragmas import pragmas_in


def test_tokens_are_split_as_a_compiler_splits_them():
    text = 'a->b<<=1\'000+.5e-3f /* c */ L"x\\"y" \\\n R"t()")t" u8\'q\' é$1...// d'
    found = lexer.tokens(text)
    assert [each.text for each in found] == [
        *["a", "->", "b", "<<=", "1'000", "+", ".5e-3f", "/* c */", 'L"x\\"y"', 'R"t()")t"'],
        *["u8'q'", "é$1", "...", "// d"],
    ]
    assert "".join(each.kind[:2] for each in found) == "napunapunupunucostststnapuco"
    raw = text.encode()
    assert [raw[each.start : each.end].decode() for each in lexer.tokens(raw)] == [
        text[each.start : each.end] for each in found
    ]


def test_an_option_is_read_with_its_value_however_it_is_spelled():
    command = "-I a -Ib --include-directory=c -include-pch p -Xlinker -lm -isystem-after --std c99"
    flags = list(parse_flags(command.split()))
    assert flags[:5] == [
        *(Flag("-I", f) for f in "abc"),
        ("-include-pch", "p"),
        ("-Xlinker", "-lm"),
    ]
    assert words_of(flags[5:]) == ("-isystem-after", "-std=c99")
    wrapped = ["-Wp,-DA,-D,B", "-Xclang", "-D", "-Xclang", "C", "-Xlinker", "-DD"]
    assert [value for _, value in values_of(wrapped, "-D")] == ["A", "B", "C"]


def test_a_pragma_has_words_and_clauses():
    text = b"# pragma omp parallel /* no */ for \\\n if (f(n) > 1) reduction(+:s[0:n], t) private(u"
    (pragma,) = pragmas_in(lexer.code_only(text))
    assert pragma.words == ("omp", "parallel", "for", "if", "reduction", "private")
    assert pragma.is_a("omp parallel") and not pragma.is_a("omp par", "parallel")
    found = pragma.arguments("if", "f", "reduction", "private")
    assert ["".join(each) for each in found] == ["f(n)>1", "n", "+:s[0:n],t", "u"]
