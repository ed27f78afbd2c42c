"""What tagging says of one occurrence."""

from dataclasses import dataclass, field

from rulewsd.corpus.record import Record
from rulewsd.features import Occurrence
from rulewsd.interpreter.decider import Verdict
from rulewsd.rules.model import Block, RuleFile


@dataclass(frozen=True, slots=True)
class Decision:
    """An occurrence, its sense, and what gave it.

    There is no sense where no file knows the word, where no rule matches and there is no `OTHERWISE`, or
    where the verdict is not reliable enough.
    """

    record: Record = field(repr=False)  # for running text, one made of the target's sentence
    start: int  # in characters: of the source for running text, and else of the record's text
    end: int
    sense: str | None
    occurrence: Occurrence = field(repr=False, compare=False)
    verdict: Verdict | None = field(default=None, repr=False)
    rules: RuleFile | None = field(default=None, repr=False, compare=False)  # the file that had the last word
    block: Block | None = field(default=None, repr=False, compare=False)  # None for a first sense

    @property
    def word(self) -> str:
        return self.record.word

    @property
    def form(self) -> str:
        return self.record.form

    @property
    def decided_by(self) -> str | None:
        """`rule`, `cues` or `default`."""
        return self.verdict.decided_by if self.verdict and not self.withheld else None

    @property
    def line(self) -> int | None:
        """Where the deciding rule, `CUES` list or `OTHERWISE` stands in `file`."""
        return (self.verdict.statement.line or None) if self.verdict and not self.withheld else None

    @property
    def file(self) -> str:
        return self.rules.path if self.rules else ""

    @property
    def withheld(self) -> bool:
        """Whether there is a verdict, but one that falls short of `min_precision`."""
        return self.sense is None and self.verdict is not None

    def __repr__(self) -> str:
        shown = ("form", "start", "end", "sense", "decided_by", "line")
        return f"Decision({', '.join(f'{name}={getattr(self, name)!r}' for name in shown)})"
