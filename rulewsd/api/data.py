"""How the commands read their data."""

from collections.abc import Iterable, Sequence
from typing import Unpack

from rulewsd.corpus import ReadOptions, Record, Sources, open_inputs, read
from rulewsd.corpus.sense_map import SenseMap
from rulewsd.errors import Notify, error
from rulewsd.evaluation.renaming import with_renamed_labels
from rulewsd.interpreter.decision import Decision
from rulewsd.interpreter.engine import Engine
from rulewsd.rules.model import RuleFile
from rulewsd.workers import batches


def read_labelled(
    data: Sources, language: str, notify: Notify, **reading: Unpack[ReadOptions]
) -> list[Record]:
    """The labelled records of the data. Its warnings and notes go to `notify`."""
    corpus = read(data, language=language, **reading)
    notify(corpus.notes)
    return corpus.records


def decisions_in(
    data: Sources, words: Iterable[str], engine: Engine, notify: Notify, **reading: Unpack[ReadOptions]
) -> list[Decision]:
    """The decisions on these words, in records or running text."""
    named = engine.finder.named
    wanted = {one.target for word in words for one in named(word)}

    def is_wanted(word: str) -> bool:
        return any(one.target in wanted for one in named(word))

    found: list[Decision] = []
    for part in open_inputs(data, language=engine.analyser.language, notify=notify, **reading):
        if part.kind == "records":
            found += engine.tag_records([record for record in part.records() if is_wanted(record.word)])
            continue
        segments = part.segments(engine.knows, reach=engine.reach)
        for batch in batches(segments, lambda segment: segment.text):
            found += (one for own in engine.tag_segments(batch.items) for one in own if is_wanted(one.word))
    return with_renamed_labels(found)


def mapped(records: list[Record], sense_map: SenseMap, notify: Notify) -> list[Record]:
    """The records in the map's senses. Its notes go to `notify`."""
    converted = sense_map.convert(records)
    notify(converted.notes)
    return converted.records


def mapped_for(
    files: Sequence[RuleFile], records: list[Record], sense_map: SenseMap, notify: Notify
) -> list[Record]:
    """As `mapped`, but the map must not change the rules' own senses, since a page shows those."""
    for file in files:
        for block in file.blocks.values():
            answers = [one.sense for one in block.deciding()] + [one.sense for one in block.cue_lists]
            if sense_map.is_source(block.target.word, answers):
                message = f"the rules for `{block.target}` give senses that the map changes"
                raise error(message, "learn with the same --sense-map, or score with `eval`", file=file.path)
    return mapped(records, sense_map, notify)
