"""One version of a rule file's text, in which a word's block can be found and replaced."""

from functools import cached_property

from rulewsd.errors import RulewsdError
from rulewsd.interpreter.engine import Engine
from rulewsd.rules import RuleFile, Target, block_span, line_end_of, lines_of, parse_leniently, write_word
from rulewsd.rules.writer import INDENT


class RuleText:
    """The text may have `mistakes`. `readable` is as much of the rules as can be read."""

    def __init__(self, path: str, text: str) -> None:
        self.path, self.text, self._lines = path, text, lines_of(text)
        self.readable, self.mistakes = parse_leniently(text, path)

    def rules(self) -> RuleFile:
        """Raises the mistakes, if there are any."""
        if self.mistakes:
            raise RulewsdError(*self.mistakes)
        return self.readable

    @cached_property
    def engine(self) -> Engine:
        return Engine([self.rules()])

    def span(self, target: Target) -> range:
        """The block's lines, counted from 0. A new block will stand last, after a blank line."""
        return block_span(self.readable, target) or range(len(self._lines) + 1, len(self._lines) + 1)

    def block(self, target: Target) -> str:
        """The block as it is typed, or the start of one."""
        if not (span := self.span(target)):
            return f"{write_word(target)}\n{INDENT}"
        return "".join(line.rstrip("\r\n") + "\n" for line in self._lines[span.start : span.stop])

    def with_block(self, target: Target, block: str) -> "RuleText":
        """The text with this block in place of the target's. The new lines get the file's own line ends."""
        span, end = self.span(target), line_end_of(self._lines)
        above = "".join(self._lines[: span.start])
        if not span:
            above += end * (1 if above.endswith(("\n", "\r")) else 2)
        typed = "".join(line.rstrip("\r\n") + end for line in lines_of(block.rstrip()))
        return RuleText(self.path, above + typed + "".join(self._lines[span.stop :]))
