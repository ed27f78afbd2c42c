"""Labels and decisions under the same sense names, where a rule file or a sense map has renamed some."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from rulewsd.corpus.record import Record
from rulewsd.errors import Diagnostic, Notify
from rulewsd.interpreter.decision import Decision
from rulewsd.interpreter.tagger import Tagger
from rulewsd.rules.edits import renaming
from rulewsd.rules.model import Block, Sense

if TYPE_CHECKING:
    from rulewsd.corpus.sense_map import SenseMap


def with_renamed_labels(decisions: Iterable[Decision]) -> list[Decision]:
    """The decisions, with their records' labels as the deciding blocks now name them."""
    renamings: dict[int, Callable[[str], str]] = {}
    renamed = []
    for one in decisions:
        labels = one.record.senses
        if labels and one.block and one.sense not in labels and not _declares(one.block, labels):
            if id(one.block) not in renamings:
                renamings[id(one.block)] = renaming(one.block)
            if (names := tuple(map(renamings[id(one.block)], labels))) != labels:
                one = replace(one, record=replace(one.record, senses=names))
        renamed.append(one)
    return renamed


def _declares(block: Block, labels: Sequence[str]) -> bool:
    """Whether the block declares all these labels, so that its fingerprint need not be read."""
    return {sense.name for sense in block.senses}.issuperset(labels)


def tag_mapped(
    tagger: Tagger, records: Sequence[Record], sense_map: "SenseMap", notify: Notify
) -> list[Decision]:
    """Decisions on converted records, in the map's senses. A group's own block decides, if it has one."""
    grouped, knows = sense_map.grouped(records), tagger.engine.knows
    asked = [one if knows(one.word) else whole for one, whole in zip(grouped, records, strict=True)]
    if grouped != asked == list(records):
        message = "the rules have no block for any group, so the groups do not limit the candidates"
        notify([Diagnostic(message, "learn with the same --sense-map", sense_map.name, severity="warning")])
    blocks: dict[int, Block | None] = {}
    decisions = []
    for one in tagger.tag_records(asked):
        if one.block and id(one.block) not in blocks:
            blocks[id(one.block)] = _renamed(one.block, sense_map)
        block = blocks.get(id(one.block))
        if one.verdict and (block or not one.block):  # a first sense has no block, and is always mapped
            sense = _first_target(sense_map, one.word, one.verdict.sense)
            verdict = one.verdict._replace(sense=sense)
            one = replace(one, sense=one.sense and sense, verdict=verdict, block=block)
        decisions.append(one)
    return decisions


def _renamed(block: Block, sense_map: "SenseMap") -> Block | None:
    """The block with its senses declared as the map has them; None if they are so already."""
    word = block.target.word
    if not sense_map.is_source(word, block.sense_names()):
        return None
    names = dict.fromkeys(_first_target(sense_map, word, sense.name) for sense in block.senses)
    return replace(block, senses=tuple(map(Sense, names)))


def _first_target(sense_map: "SenseMap", word: str, sense: str) -> str:
    """The first sense that the map gives. A tagger has one answer, and gets no credit for the others."""
    return next(iter(sense_map.targets(word, sense)), sense)
