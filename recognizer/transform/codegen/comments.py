"""The user's comments in a nest, which go with their statements into the residual loops."""

from recognizer.frontend import lexer
from recognizer.ir.statements import LoopStmt, Span, all_loops
from recognizer.transform.codegen.tree import Commented, Statement


class Comments:
    """Gives out each comment once, though a statement may have become several."""

    def __init__(self, loop: LoopStmt, raw: bytes) -> None:
        nest = loop.span
        self._nest, self._raw, self._code = nest, raw, lexer.code_only(raw)
        self._bodies = {each.span: each.body for each in all_loops((loop,))}
        found = lexer.comments(raw[nest.start : nest.end])
        self._left = {
            nest.start + each.start(): lexer.decode(each[0]).rstrip()
            for each in found
            if b"recognize:" not in each[0] and not each[0].rstrip().endswith(b"\\")
        }

    def above(self, span: Span) -> list[str]:
        """Those before a statement, and for a loop those that end its first line."""
        if not (self._left and self._nest.contains(span)):
            return []
        start = self._end_of_code_before(span.start)
        if self._code[start - 1] in b";}":  # the rest of that line is the previous statement's
            start = max(start, self._raw.find(b"\n", start, span.start))
        found = self._taken(start, span.start)
        for first in self._bodies.get(span, ())[:1]:
            start = self._end_of_code_before(first.span.start)
            found += self._taken(start, self._raw.find(b"\n", start, first.span.start))
        return found

    def around(self, statement: Statement, span: Span) -> Statement:
        """A simple statement, with the comments before it and on the rest of its line."""
        if span in self._bodies:  # it only stands where a loop did
            return statement
        above, beside = self.above(span), []
        if self._left and self._nest.contains(span):
            rest = self._code[span.end : self._nest.end].partition(b"\n")[0]
            beside = [] if rest.strip(b"} \t\r") else self._taken(span.end, span.end + len(rest))
        return Commented(statement, above, beside) if above or beside else statement

    def _end_of_code_before(self, offset: int) -> int:
        return len(self._code[:offset].rstrip())

    def _taken(self, start: int, end: int) -> list[str]:
        return [self._left.pop(at) for at in list(self._left) if start <= at < end]
