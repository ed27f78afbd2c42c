"""`diff`: what an edit fixed, broke and changed."""

import os
from collections.abc import Iterable, Iterator, Mapping

from rulewsd.api.data import Notify, Sources, warn
from rulewsd.corpus import Corpus, Input, Record, expand, open_input, read
from rulewsd.errors import error
from rulewsd.evaluation.changes import Change
from rulewsd.evaluation.comparison import Comparison
from rulewsd.evaluation.sample import Sample
from rulewsd.evaluation.scores import Share
from rulewsd.files import PathLike
from rulewsd.interpreter.batches import batches
from rulewsd.interpreter.engine import Engine
from rulewsd.interpreter.output import decide_stretches
from rulewsd.interpreter.tagger import Rules, Tagger


def diff(
    old: Rules,
    new: Rules,
    data: Sources,
    *,
    key: PathLike | None = None,
    columns: Mapping[str, str] | None = None,
    lines: bool = False,
    notify: Notify = warn,
) -> Comparison:
    """Compare two rule files on records, labelled or not, or on files of running text."""
    before, after = Tagger(old).engine, Tagger(new).engine
    language = after.analyser.language
    if isinstance(data, Corpus):
        data = data.records
    given = [data] if isinstance(data, str | os.PathLike | Record | Mapping) else list(data)

    def pairs() -> Iterator[Change]:
        records = [one for one in given if isinstance(one, Record | Mapping)]
        for path in expand(one for one in given if isinstance(one, str | os.PathLike)):
            source = open_input(path, key=key, columns=columns, language=language)
            if source.kind == "records":
                records += source.records()
            else:
                yield from _in_text(source, before, after, lines)
            notify(source.notes)
        if records:
            corpus = read(records, columns=columns, language=language, labelled=False)
            notify(corpus.notes)
            sample = Sample(corpus.records)
            yield from map(Change, sample.decide(before.files), sample.decide(after.files))

    return _gathered(pairs())


def _in_text(source: Input, before: Engine, after: Engine, lines: bool) -> Iterator[Change]:
    """The files may know different words, so occurrences are paired by their place."""

    def knows(word: str) -> bool:
        return any(engine.finder.lexicon.named(word) for engine in (before, after))

    stretches = source.stretches(knows, by_line=lines, reach=max(before.reach, after.reach))
    for batch in batches(stretches, lambda stretch: stretch.text):
        for both in zip(*(decide_stretches(engine, batch.items) for engine in (before, after)), strict=True):
            old, new = ({(one.start, one.end): one for one in decisions} for decisions in both)
            yield from (Change(old.get(place), new.get(place)) for place in sorted({*old, *new}))


def _gathered(pairs: Iterable[Change]) -> Comparison:
    """Only what differs is kept, so a long text takes no more memory than its changes."""
    changes, compared, known, labelled, right = [], 0, False, 0, 0
    for pair in pairs:
        (was, now), senses = pair.senses, pair.decision.record.senses
        compared, labelled, right = compared + 1, labelled + bool(senses), right + (was in senses)
        known = known or any(one and one.rules for one in (pair.old, pair.new))
        if was != now:
            changes.append(pair)
    if not known:
        raise error("the data holds no word that either file has rules for", "give data for these words")
    return Comparison(tuple(changes), compared, Share(right, labelled))
