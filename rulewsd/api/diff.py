"""`diff`: what an edit changed in the rules, or what it fixed and broke in some data."""

from collections.abc import Iterable, Iterator
from typing import Any, overload

from rulewsd.corpus import Input, Sources, open_inputs
from rulewsd.errors import Notify, error, warn
from rulewsd.evaluation.changes import Change, Changes, redecide
from rulewsd.evaluation.renaming import with_renamed_labels
from rulewsd.interpreter.engine import Engine
from rulewsd.interpreter.tagger import Rules, Tagger
from rulewsd.relearning.differences import FileDifferences, file_differences
from rulewsd.workers import batches


@overload
def diff(old: Rules, new: Rules) -> FileDifferences: ...
@overload
def diff(old: Rules, new: Rules, data: Sources, **options: Any) -> Changes: ...
def diff(
    old: Rules,
    new: Rules,
    data: Sources | None = None,
    *,
    lines: bool = False,
    notify: Notify = warn,
    **reading: Any,
) -> Changes | FileDifferences:
    """Compare two rule files on records, labelled or not, or on files of running text.

    Without data, list the rules and words in which the files differ.
    """
    before, after = Tagger(old).engine, Tagger(new).engine
    if data is not None:
        inputs = open_inputs(data, language=after.analyser.language, notify=notify, **reading)
        pairs = (one for source in inputs for one in _pairs(source, before, after, lines))
        return Changes.of(_of_known_words(pairs))
    if len(before.files) > 1 or len(after.files) > 1:
        raise error("without data, one rule file is compared with one other", "compare each layer alone")
    return FileDifferences(file_differences(before.files[0], after.files[0]))


def _pairs(source: Input, before: Engine, after: Engine, lines: bool) -> Iterator[Change]:
    """Both decisions on each occurrence. The files may find others in running text, so those go by place."""

    def knows(word: str) -> bool:
        return before.knows(word) or after.knows(word)

    if source.kind == "records":
        first = before.tag_records(list(source.records()))
        yield from map(Change, with_renamed_labels(first), with_renamed_labels(redecide(first, after.files)))
        return
    segments = source.segments(knows, by_line=lines, reach=max(before.reach, after.reach))
    for batch in batches(segments, lambda segment: segment.text):
        for both in zip(*(engine.tag_segments(batch.items) for engine in (before, after)), strict=True):
            old, new = ({(one.start, one.end): one for one in with_renamed_labels(own)} for own in both)
            yield from (Change(old.get(place), new.get(place)) for place in sorted({*old, *new}))


def _of_known_words(pairs: Iterable[Change]) -> Iterator[Change]:
    """The same pairs, and then an error if neither file had rules for any of them."""
    is_known = False
    for pair in pairs:
        is_known = is_known or any(one and one.rules for one in (pair.old, pair.new))
        yield pair
    if not is_known:
        raise error("the data holds no word that either file has rules for", "give data for these words")
