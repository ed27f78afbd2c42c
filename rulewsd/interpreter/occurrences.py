"""Records as occurrences in analysed text, for learning and tagging alike."""

from collections.abc import Sequence

from rulewsd.corpus.record import Record, Segment
from rulewsd.document import background_at, backgrounds_in
from rulewsd.errors import error
from rulewsd.features import Occurrence
from rulewsd.text import DEFAULT_REACH, Analyser, Passage


def occurrences(
    records: Sequence[Record],
    analyser: Analyser,
    reach: int = DEFAULT_REACH,
    known: dict[str, Passage] | None = None,
) -> list[Occurrence]:
    """An occurrence for each record. `known` is as in `passages`."""
    pairs = zip(records, passages(records, analyser, known), strict=True)
    return [occurrence_of(record, passage, reach) for record, passage in pairs]


def passages(
    items: Sequence[Record | Segment], analyser: Analyser, known: dict[str, Passage] | None = None
) -> list[Passage]:
    """Each item's text, analysed. Items with the same text and annotation share one passage.

    `known` keeps the passages of the texts that have no annotation, from one call to the next.
    """
    plain = {} if known is None else known
    new = list(dict.fromkeys(one.text for one in items if not (one.annotation or one.text in plain)))
    plain.update(zip(new, analyser.analyse_all(new), strict=True))
    given = {(one.text, id(one.annotation)): one.annotation for one in items if one.annotation}
    annotated = {key: analyser.analyse(key[0], annotation) for key, annotation in given.items()}
    return [annotated[one.text, id(one.annotation)] if one.annotation else plain[one.text] for one in items]


def occurrence_of(record: Record, passage: Passage, reach: int) -> Occurrence:
    """A record as an occurrence in its passage. The target is every token that the record's offsets touch."""
    first, stop = passage.span(record.start, record.end)
    if first >= stop:
        message = f"characters {record.start} to {record.end} of the text hold no word"
        raise error(message, f"give the offsets of `{record.word}`", file=record.file, line=record.line)
    background = background_at(backgrounds_in(record.text, record.section), record.start)
    return Occurrence(passage, first, stop, reach, background)
