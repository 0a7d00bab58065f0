"""The lexer, the flag parser and the pragma parser."""

from recognizer.frontend import lexer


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
