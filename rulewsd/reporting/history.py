"""What changed in a word since an older rule file: in its rules, and in the sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rulewsd.errors import counted
from rulewsd.evaluation.changes import KINDS, Change
from rulewsd.evaluation.scores import Outcome, blocks_asked, first_sense_in
from rulewsd.explanation.prose import NO_SENSE
from rulewsd.relearning.differences import Difference, differences
from rulewsd.reporting.subject import Subject
from rulewsd.rules import Block, Forms, Otherwise, Target, quote

SMALL_STATEMENTS = ("LIST", "CUES", "FORMS")


class History:
    """The changes to one word. It is false if there are none.

    `edits` are of rules and senses, and `small_edits` of lists, cues and forms. `sentences` are those that
    got another sense, by the kind of change.
    """

    def __init__(self, target: Target, old: Subject, new: Subject, changes: Sequence[Change]) -> None:
        self.edits: list[tuple[str, str]] = []
        self.small_edits: list[tuple[str, str]] = []
        for found in differences(_flattened(target, old), _flattened(target, new)):
            (self.small_edits if found.statement in SMALL_STATEMENTS else self.edits).extend(_edits(found))
        self.edit_count = len(self.edits) + len(self.small_edits)
        self.sentences = {
            kind: [Outcome(one.decision, one.right[1]) for one in changes if one.kind == kind]
            for kind in KINDS
        }
        self._earlier = {id(one.decision): one.senses[0] or NO_SENSE for one in changes}

    def __bool__(self) -> bool:
        return bool(self.edit_count or self._earlier)

    def earlier(self, decision: object) -> str:
        """The older file's answer for one of the `sentences`."""
        return self._earlier[id(decision)]

    @property
    def outcome(self) -> str:
        """A summary such as "2 edits, 3 fixed, 1 broken"."""
        counts = (f"{len(own):,} {kind}" for kind, own in self.sentences.items() if own)
        return ", ".join([counted(self.edit_count, "edit"), *counts])


def _edits(difference: Difference) -> Iterator[tuple[str, str]]:
    """A difference as lines that were removed, added or moved. Each word of a list is a line."""
    text = difference.text
    if difference.added or difference.deleted:
        yield from (("removed", f"{text}: {quote(word)}") for word in difference.deleted)
        yield from (("added", f"{text}: {quote(word)}") for word in difference.added)
    elif difference.kind == "changed":
        yield from (("removed", difference.old), ("added", text))
    else:
        yield "removed" if difference.kind == "deleted" else difference.kind, text


def _flattened(target: Target, subject: Subject) -> Block:
    """All that decides a word as one block: its layers, the shared lists that they name, and any first sense.

    Only senses and rules are masked, since a page without text merely counts the changes to the rest.
    """
    layers, first = blocks_asked(subject.files, target), first_sense_in(subject.files, target)
    blocks, mask = list(layers.values()), subject.mask
    senses = {one.name: one for block in reversed(blocks) for one in block.senses}
    lists = {
        name: block.scope(subject.files[depth].lists)[name]
        for depth, block in layers.items()
        for name in block.list_names()
    }
    return Block(
        target,
        forms=next((block.forms for block in blocks if block.forms.forms), Forms()),
        senses=tuple(replace(one, description=mask.prose(one.description)) for one in senses.values()),
        rules=tuple(mask.rule(rule) for block in blocks for rule in block.rules),
        otherwise=(blocks[-1].otherwise if blocks else None) or (Otherwise(first) if first else None),
        cue_lists=tuple(one for block in blocks for one in block.cue_lists),
        lists=tuple(lists.values()),
    )
