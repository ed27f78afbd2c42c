"""How far a verdict can be trusted, going by the figures in the rule file."""

from rulewsd.interpreter.decider import Verdict
from rulewsd.rules.model import Block, Cue, Figure, Otherwise, Rule, RuleFile, matches_in
from rulewsd.rules.shelf import Shelf, Unread


class Standing:
    """Which statements of a block are a person's own, and which figures still hold.

    It errs on the safe side: any change to a learned block's text, or to a list that it uses, makes all of
    its figures stale.
    """

    def __init__(self, rules: RuleFile, block: Block) -> None:
        self.block = block
        names = {match.list_name for condition in block.conditions() for match in matches_in(condition)}
        changed_lists = any(_was_changed(rules.lists, name) for name in names if name)
        self.edited = bool(block.stamp) and (_was_changed(rules.blocks, block.target) or changed_lists)

    def is_own(self, statement: Rule | Cue | Otherwise) -> bool:
        """Every learned rule has a figure."""
        return self.edited and isinstance(statement, Rule) and statement.figure is None

    def is_stale(self, statement: Rule | Otherwise) -> bool:
        return self.edited


def _was_changed(items: object, key: object) -> bool:
    """Only what stands just as it was written is left unread by the loader."""
    return isinstance(items, Shelf) and not isinstance(items.stored[key], Unread)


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
