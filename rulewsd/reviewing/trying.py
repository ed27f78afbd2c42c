"""A draft's effect on the data, quickly enough to follow typing."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rulewsd.editing.testing import run_tests
from rulewsd.errors import Diagnostic
from rulewsd.evaluation.changes import Changes, compare
from rulewsd.evaluation.scores import Share
from rulewsd.interpreter.decider import Decider
from rulewsd.interpreter.decision import Decision
from rulewsd.rules import Block, Lists, RuleFile, Target, check_rules

LIST = re.compile(r"^\s*LIST\b", re.MULTILINE | re.IGNORECASE)
NOTHING = Share(0, 0)


@dataclass(frozen=True)
class Trial:
    """What saving a draft would do. One with a mistake cannot be run, and so has no `changes`."""

    diagnostics: Sequence[Diagnostic]
    changes: Changes | None = None
    before: Share = NOTHING
    after: Share = NOTHING

    @classmethod
    def of(
        cls, diagnostics: Sequence[Diagnostic], old: Sequence[Decision], new: Sequence[Decision]
    ) -> "Trial":
        shares = (Share.of(one.sense in one.record.senses for one in some) for some in (old, new))
        return cls(diagnostics, compare(old, new), *shares)


def doubts(rules: RuleFile, target: Target) -> list[Diagnostic]:
    """About one block, with its failed tests."""
    alone = RuleFile(
        rules.header, rules.lists, {target: rules.blocks[target]}, path=rules.path, text=rules.text
    )
    return [*filter(_matters_here, check_rules(alone)), *run_tests([alone])[1]]


def _matters_here(doubt: Diagnostic) -> bool:
    """Other blocks may use a list that this one does not, and the page measures a stale figure anew."""
    return not (LIST.match(doubt.source) or doubt.source[doubt.column - 1 :].startswith("# right"))


def redecided(
    old: Sequence[Decision], saved: RuleFile, rules: RuleFile, target: Target
) -> list[Decision] | None:
    """The decisions once one block has changed, from the occurrences and feature values that are at hand.

    None where that is not enough: other occurrences may now come to the block or pass it, or it asks for
    analysis that was not done.
    """
    was, block = saved.blocks.get(target), rules.blocks[target]
    if not (was and was.otherwise and block.otherwise and was.forms == block.forms):
        return None
    decider = Decider(block, rules.lists)
    if not decider.needs <= Decider(was, saved.lists).needs:
        return None

    def again(one: Decision) -> Decision:
        verdict = decider.decide(one.occurrence)
        assert verdict, "the block has an OTHERWISE"
        return Decision(one.record, one.start, one.end, verdict.sense, one.occurrence, verdict, rules, block)

    stands = _standing(was, block, rules.lists)
    return [again(one) if one.block is was and not stands(one) else one for one in old]


def _standing(was: Block, block: Block, lists: Lists) -> Callable[[Decision], bool]:
    """A decision surely stands if what made it is still there, nothing moved, and no new rule matches."""
    before, after = set(was.rules), set(block.rules)
    kept = [rule for rule in was.rules if rule in after]
    if kept != [rule for rule in block.rules if rule in before]:
        return lambda _: False
    deciding = set(map(id, kept))
    if (was.otherwise, was.cue_lists) == (block.otherwise, block.cue_lists):
        deciding.update(map(id, (was.otherwise, *was.cue_lists)))
    added = Decider(
        Block(block.target, rules=tuple(rule for rule in block.rules if rule not in before)), lists
    )
    return lambda one: (
        bool(one.verdict and id(one.verdict.statement) in deciding) and not added.decide(one.occurrence)
    )
