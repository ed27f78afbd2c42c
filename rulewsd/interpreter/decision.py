"""What tagging says of one occurrence, and how far that can be trusted."""

from dataclasses import dataclass, field
from functools import cached_property

from rulewsd.corpus import Record
from rulewsd.features import Occurrence
from rulewsd.interpreter.decider import Verdict
from rulewsd.rules.edits import edits_in
from rulewsd.rules.model import UNTAGGED, Block, CueList, Figure, Otherwise, Rule, RuleFile, Sense

PRIOR_CASES = 8  # the block's accuracy weighs as much as so many cases of a rule's own


@dataclass(slots=True, unsafe_hash=True)  # a frozen one takes four times as long to make
class Decision:
    """An occurrence, its sense, and what gave it.

    There is no sense where no file knows the word, where no rule matches and there is no `OTHERWISE`, where
    a rule says `UNTAGGED`, or where the verdict is not reliable enough.
    """

    record: Record = field(repr=False)  # for running text, one made of the target's sentence
    start: int  # in characters: of the source for running text, and else of the record's text
    end: int
    sense: str | None
    occurrence: Occurrence = field(repr=False, compare=False)
    verdict: Verdict | None = field(default=None, repr=False)
    rules: RuleFile | None = field(default=None, repr=False, compare=False)  # the file that had the last word
    block: Block | None = field(default=None, repr=False, compare=False)  # None for a first sense
    estimates: "Reliability | None" = field(default=None, repr=False, compare=False)  # of that block

    @property
    def word(self) -> str:
        return self.record.word

    @property
    def form(self) -> str:
        return self.record.form

    @property
    def description(self) -> str | None:
        """What the `SENSE` line says that the sense means."""
        senses = self.block.senses if self.block else ()
        return next((one.description or None for one in senses if one.name == self.sense), None)

    @property
    def reliability(self) -> float | None:
        """The estimated chance that the verdict is right, even if withheld. None where no figure shows it."""
        return self.estimates.of(self.verdict) if self.estimates and self.verdict else None

    @property
    def decided_by(self) -> str | None:
        """`rule`, `cues`, `default` or `definition`."""
        return self.verdict.decided_by if self.verdict and not self.withheld else None

    @property
    def line(self) -> int | None:
        """Where the deciding rule, `CUES` list, `OTHERWISE` or `SENSE` stands in `file`."""
        return (self.verdict.statement.line or None) if self.verdict and not self.withheld else None

    @property
    def file(self) -> str:
        return self.rules.path if self.rules else ""

    @property
    def withheld(self) -> bool:
        """Whether there is a verdict, but one that falls short of `min_precision`."""
        return self.sense is None and self.verdict is not None and self.verdict.sense != UNTAGGED

    def __repr__(self) -> str:
        shown = ("form", "start", "end", "sense", "decided_by", "line")
        return f"Decision({', '.join(f'{name}={getattr(self, name)!r}' for name in shown)})"


class Reliability:
    """Estimates how often each verdict of a block is right."""

    def __init__(self, rules: RuleFile, block: Block) -> None:
        self._rules, self._block = rules, block

    def of(self, verdict: Verdict) -> float | None:
        """The share of such verdicts that can be expected to be right; None where no figure shows it.

        It is the m-estimate (Cestnik 1990): the verdict's own figure, drawn toward the block's accuracy the
        more, the fewer cases it has. A rule's figure from training cases shows nothing, nor does
        a stale one.
        """
        statement = deciding_statement(verdict, self._block)
        if id(statement) not in self._checked or not (figure := figure_behind(verdict, self._block)):
            return None
        return (figure.right + PRIOR_CASES * self._accuracy) / (figure.total + PRIOR_CASES)

    @cached_property
    def _checked(self) -> dict[int, Figure]:
        """The figures that hold, by the identity of their statements."""
        block, edited = self._block, edits_in(self._rules, self._block.target)
        is_constant = not (block.rules or block.cue_lists)  # nothing was fitted that could flatter the figure
        return {
            id(one): one.figure
            for one in block.deciding()
            if one.figure and (one.figure.held_out or is_constant) and not edited.is_stale(one)
        }

    @cached_property
    def _accuracy(self) -> float:
        """Laplace's estimate for the whole block."""
        figures = self._checked.values()
        return (sum(one.right for one in figures) + 1) / (sum(one.total for one in figures) + 2)


def deciding_statement(verdict: Verdict, block: Block) -> Rule | Otherwise | Sense:
    """The statement that carries the verdict's figure: for the cues, that is the `OTHERWISE`."""
    statement = block.otherwise if isinstance(verdict.statement, CueList) else verdict.statement
    assert statement is not None, "only an OTHERWISE asks the cues"
    return statement


def figure_behind(verdict: Verdict, block: Block) -> Figure | None:
    """A rule's own figure or, for the cues, that of the wins with such a lead."""
    statement = deciding_statement(verdict, block)
    if isinstance(statement, Sense):
        return None
    if isinstance(statement, Rule) or not statement.by_lead:
        return statement.figure
    reached = [band for band in statement.by_lead if band[0] <= verdict.lead]
    return max(reached, key=lambda band: band[0])[1] if reached else None
