"""Scoring a rule file under a sense map, whether it was learned with that map or without."""

from collections.abc import Sequence
from dataclasses import replace

from rulewsd.corpus.record import Record
from rulewsd.corpus.sense_map import SenseMap
from rulewsd.errors import Diagnostic, Notify
from rulewsd.interpreter.decision import Decision
from rulewsd.interpreter.tagger import Tagger
from rulewsd.rules.model import Block, Sense


def tag_mapped(
    tagger: Tagger,
    records: Sequence[Record],
    sense_map: SenseMap,
    notify: Notify,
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
        if one.verdict and (blocks[id(one.block)] if one.block else True):
            sense = _first_target(sense_map, one.word, one.verdict.sense)
            verdict, block = one.verdict._replace(sense=sense), blocks.get(id(one.block))
            one = replace(one, sense=one.sense and sense, verdict=verdict, block=block)
        decisions.append(one)
    return decisions


def _renamed(block: Block, sense_map: SenseMap) -> Block | None:
    """The block with its senses declared as the map has them; None if they are so already."""
    word = block.target.word
    if not sense_map.is_source(word, block.sense_names()):
        return None
    names = dict.fromkeys(_first_target(sense_map, word, sense.name) for sense in block.senses)
    return replace(block, senses=tuple(map(Sense, names)))


def _first_target(sense_map: SenseMap, word: str, sense: str) -> str:
    """A tagger gives one answer, so it gets no credit for the others that a sense maps to."""
    return next(iter(sense_map.targets(word, sense)), sense)
