"""How far a verdict can be trusted, going by the figures in the rule file."""

from rulewsd.interpreter.decider import Verdict
from rulewsd.rules.edits import cue_values, edits, stamp_block
from rulewsd.rules.model import Block, Cue, CueList, Figure, Otherwise, Rule, RuleFile
from rulewsd.rules.stamps import read_stamp

CONTENT = "rlp"  # the fields of a stamp that hold what the block says


class Standing:
    """Which statements of a learned block are a person's own, and which figures still hold."""

    def __init__(self, rules: RuleFile, block: Block) -> None:
        self.block, self._lists = block, rules.lists
        self._found = found = edits(block, rules.lists)
        self._own = frozenset(found.own if block.stamp else ())
        # A rule added above only takes cases away. One deleted or moved lets untried cases through.
        self._stale = {*found.stale, *(found.shifted if found.deleted or found.moved else ())}

    @property
    def edited(self) -> bool:
        """Since it was last learned. What a person did before that is already in the figures."""
        found = self._found
        if self._stale or not (self._own or found.deleted or found.moved):
            return bool(self._stale)
        then, now = read_stamp(self.block), read_stamp(stamp_block(self.block, self._lists, found))
        return any(then.get(letter) != now.get(letter) for letter in CONTENT)

    def is_own(self, statement: Rule | Cue | Otherwise, sense: str = "") -> bool:
        """A cue, which needs its `sense` given, is so if any of its values is."""
        if not (self._own and isinstance(statement, Cue)):
            return statement in self._own
        alone = Block(self.block.target, cue_lists=(CueList(sense, (statement,)),))
        return not self._own.isdisjoint(cue_values(alone))

    def is_stale(self, statement: Rule | Otherwise) -> bool:
        return statement in self._stale


def reliability(verdict: Verdict, standing: Standing | None) -> float:
    """The share of such verdicts that can be expected to be right, or 0 where nothing proves any.

    It is Laplace's estimate, so "1 of 1" counts for little. A figure from training cases counts for nothing,
    and neither does a stale one. A first sense has no block, and so no `standing`.
    """
    if standing is None:
        return 0.0
    figure = figure_behind(verdict, standing.block)
    if not (figure and figure.held_out and figure.total) or standing.is_stale(
        bearer(verdict, standing.block)
    ):
        return 0.0
    return (figure.right + 1) / (figure.total + 2)


def bearer(verdict: Verdict, block: Block) -> Rule | Otherwise:
    """The statement that carries the verdict's figure."""
    statement = verdict.statement if isinstance(verdict.statement, Rule) else block.otherwise
    assert statement is not None, "only an OTHERWISE asks the cues"
    return statement


def figure_behind(verdict: Verdict, block: Block) -> Figure | None:
    """A rule's own figure or, for the cues, that of the wins with such a lead."""
    statement = bearer(verdict, block)
    if isinstance(statement, Rule) or not statement.by_lead:
        return statement.figure
    reached = [band for band in statement.by_lead if band[0] <= verdict.lead]
    return max(reached, key=lambda band: band[0])[1] if reached else None
