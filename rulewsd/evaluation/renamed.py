"""Labels follow a sense that the rule file renames or spells otherwise, as they do in learning again."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from rulewsd.interpreter.decision import Decision
from rulewsd.rules.edits import renaming


def with_renamed_labels(decisions: Iterable[Decision]) -> list[Decision]:
    """The decisions, with their records' labels as the deciding blocks now name them."""
    renamings: dict[int, Callable[[str], str]] = {}
    renamed = []
    for one in decisions:
        labels = one.record.senses
        if labels and one.block and one.sense not in labels:
            if id(one.block) not in renamings:
                renamings[id(one.block)] = renaming(one.block)
            if (names := tuple(map(renamings[id(one.block)], labels))) != labels:
                one = replace(one, record=replace(one.record, senses=names))
        renamed.append(one)
    return renamed
