"""What changed in a word since an older rule file: in its rules, and in the sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

from rulewsd.errors import counted
from rulewsd.evaluation.changes import KINDS, Change, Kind
from rulewsd.evaluation.scores import Outcome
from rulewsd.reporting.concordance import Lines, lines_of
from rulewsd.reporting.subject import Subject
from rulewsd.rules import (
    Cue,
    CueValue,
    RuleFile,
    Target,
    cue_values,
    write_cue,
    write_rule,
    write_sense,
)
from rulewsd.rules.spelling import quote

Edit = tuple[Literal["removed", "added"], str]


@dataclass(frozen=True)
class History:
    """`edits` are of rules and senses, and `small_edits` of single cues and words of lists."""

    edits: Sequence[Edit]
    small_edits: Sequence[Edit]
    sentences: dict[Kind, Lines]

    @property
    def outcome(self) -> str:
        """Such as "2 edits, 3 fixed, 1 broken"."""
        counts = (f"{lines.total:,} {kind}" for kind, lines in self.sentences.items() if lines.total)
        return ", ".join([counted(len(self.edits) + len(self.small_edits), "edit"), *counts])


def history_of(target: Target, old: RuleFile, changes: Sequence[Change], subject: Subject) -> History | None:
    """None where nothing changed. `changes` are the word's sentences that got another sense."""
    before = Subject([old])
    edits = list(_edits(list(_statements(target, before)), list(_statements(target, subject))))
    small = list(_small_edits(target, before, subject))
    sentences = {
        kind: lines_of((_outcome(one) for one in changes if one.kind == kind), subject) for kind in KINDS
    }
    return History(edits, small, sentences) if edits or small or changes else None


def _outcome(change: Change) -> Outcome:
    return Outcome(change.decision, change.decision.sense in change.decision.record.senses)


def _edits(before: Sequence[str], after: Sequence[str]) -> Iterator[Edit]:
    """A rule that was moved is removed in one place and added in another."""
    for how, start, stop, new_start, new_stop in SequenceMatcher(None, before, after, False).get_opcodes():
        if how != "equal":
            yield from (("removed", line) for line in before[start:stop])
            yield from (("added", line) for line in after[new_start:new_stop])


def _statements(target: Target, subject: Subject) -> Iterator[str]:
    for _, block in subject.layers(target):
        for sense in sorted(block.senses, key=lambda sense: sense.name):
            described = f" {quote(sense.description)}" if sense.description else ""
            yield f"SENSE {write_sense(sense.name)}{described}"
        yield from map(write_rule, block.rules)
        if block.otherwise:
            yield write_rule(block.otherwise)
    if first := subject.first_sense(target):
        yield f"FIRST SENSES: {write_sense(first)}"


def _small_edits(target: Target, before: Subject, after: Subject) -> Iterator[Edit]:
    was, now = (dict.fromkeys(_values(target, one)) for one in (before, after))
    yield from (("removed", _written(value)) for value in was if value not in now)
    yield from (("added", _written(value)) for value in now if value not in was)
    old_lists = before.lists(target)
    for name, values in after.lists(target).items():
        if (old := old_lists.get(name, values)) != values:
            yield from (("removed", f"LIST {name}: {quote(value)}") for value in sorted(old - values))
            yield from (("added", f"LIST {name}: {quote(value)}") for value in sorted(values - old))


def _values(target: Target, subject: Subject) -> Iterator[str | CueValue]:
    for _, block in subject.layers(target):
        yield from sorted(block.forms.forms)
        yield from cue_values(block)


def _written(value: str | CueValue) -> str:
    if isinstance(value, str):
        return f"FORMS: {quote(value)}"
    return f"CUES {write_sense(value.sense)}: {write_cue(Cue(value.points, value.condition))}"
