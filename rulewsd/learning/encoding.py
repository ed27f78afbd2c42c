"""Occurrences as a sparse table: a row for each case, and a column for each value that may be learned."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import chain, count, repeat

import numpy as np

from rulewsd.c45.table import Flags, Floats, Indices, Mask, Table, spans, weighted_counts
from rulewsd.features import NOTHING, SECTION, TARGET, Feature, Near, Occurrence, Phrase, Slot
from rulewsd.rules.model import Match
from rulewsd.text import Analyser
from rulewsd.text.tokens import Memo

TOPIC, CLOSE, PHRASE = Near(), Near(3), Phrase()

# What a value is made of. A phrase is of the last of these kinds that any of its words has.
GRAMMAR, CONTENT, PUNCTUATION, IDENTIFYING = range(4)
MOST_DIGITS = 2  # "b12" is a word; a token with more digits is an identifier
_IDENTIFIER = re.compile(r"[@_]|://|www\.|\d{4}(?:(?<=[^\W\d]\d{4})|(?<=[^\W\d][-/#]\d{4})|[-/]?[A-Za-z])")
_UNSPACED = re.compile(r"[!-~À-ɏЀ-ӿ]+")  # of the scripts that addresses are written in


@dataclass(frozen=True)
class Cells:
    """A table with `size` rows, whose true cells are at (`rows[i]`, `columns[i]`), row by row."""

    size: int
    rows: Indices
    columns: Indices

    @cached_property
    def _starts(self) -> Indices:
        return self.rows.searchsorted(np.arange(self.size + 1))

    def cells_in(self, rows: Indices) -> "Cells":
        """The table of these rows, in the order given."""
        cells, lengths = spans(self._starts, rows)
        return Cells(len(rows), np.arange(len(rows)).repeat(lengths), self.columns[cells])

    def only(self, is_kept: Mask) -> "Cells":
        """The table with nothing true outside these columns."""
        kept = is_kept[self.columns].nonzero()[0]
        return Cells(self.size, self.rows[kept], self.columns[kept])


@dataclass(frozen=True)
class Cases(Cells):
    """Column c says that feature `features[groups[c]]` has the value `values[c]`, of kind `kinds[c]`."""

    features: Sequence[Feature]
    groups: Indices
    values: Sequence[str]
    kinds: Indices

    @property
    def width(self) -> int:
        return len(self.values)

    @cached_property
    def flags(self) -> Flags:
        return Flags(self._starts, self.columns, self.groups)

    def table(self) -> Table:
        """The cases as the C4.5 engine takes them, with a group of flags for each feature."""
        return Table.of_flags(self._starts, self.columns, self.groups)

    @cached_property
    def topic_columns(self) -> dict[str, int]:
        """The column of each word that `NEAR` may name."""
        columns = self.columns_of(TOPIC)
        return dict(zip(self.values[columns], count(columns.start)))

    @cached_property
    def _ranges(self) -> Mapping[Feature, slice]:
        edges = self.groups.searchsorted(np.arange(len(self.features) + 1)).tolist()
        return dict(zip(self.features, map(slice, edges, edges[1:]), strict=True))

    def columns_of(self, feature: Feature) -> slice:
        """The feature's columns, which are none if it is not one of `features`."""
        return self._ranges.get(feature, slice(0, 0))

    def where(self, test: Callable[[Feature], bool]) -> Mask:
        """For each column, whether its feature passes the test."""
        passed: Mask = np.array(list(map(test, self.features)))[self.groups]
        return passed

    def implied(self, chosen: Mask) -> Indices:
        """For each chosen column of a close word or a phrase, that of `NEAR` with its word. Others get -1."""
        implied = np.full(self.width, -1)
        for own in map(self.columns_of, (CLOSE, PHRASE)):
            for column in (chosen[own].nonzero()[0] + own.start).tolist():
                implied[column] = max(map(self.topic_columns.get, self.values[column].split(" "), repeat(-1)))
        return implied

    def rows_with(self, columns: Indices) -> tuple[Indices, Indices]:
        """The true cells of these columns: the row of each, and its column's place among those given."""
        rows, lengths = self.flags.rows_of(columns)
        return rows, np.arange(len(columns)).repeat(lengths)

    def count(self, labels: Floats) -> Floats:
        """Senses x columns sums of senses x cases weights."""
        senses, rows = labels.nonzero()
        cells = self.cells_in(rows)
        bins, weights = senses[cells.rows] * self.width + cells.columns, labels[senses, rows][cells.rows]
        sums = weighted_counts(bins, weights, len(labels) * self.width)
        return sums.reshape(len(labels), self.width)

    def match(self, columns: Sequence[int]) -> Match:
        """The condition that any of these columns, all of one feature, is true."""
        return Match(self.features[self.groups[columns[0]]], frozenset(self.values[c] for c in columns))


def encode(
    occurrences: Sequence[Occurrence],
    sources: Sequence[object],
    features: Sequence[Feature],
    analyser: Analyser,
    unseen: Iterable[str] = (),
    least: int = 1,
) -> Cases:
    """A row for each occurrence. `sources` names the document of each, and `unseen` adds words to `NEAR`.

    A word or phrase needs `least` occurrences. Columns are in the order of the features and then
    alphabetical, so that no tie depends on hash order.
    """
    vocabulary, size = _Vocabulary(occurrences, sources, analyser, least), len(occurrences)
    lengths: list[int] = []  # for each feature in turn, how many values each occurrence has
    values: list[str] = []
    kinds: list[int] = []
    columns, widths = [], []
    for feature in features:
        found: list[str] = []
        for own in map(feature.values, occurrences):
            found += own
            lengths.append(len(own))
        kept = vocabulary.kinds_of(feature, found)
        if feature == TOPIC:
            kept |= dict.fromkeys(unseen, CONTENT)
        numbers = dict(zip(sorted(kept), count(len(values))))
        columns.append(np.fromiter(map(numbers.get, found, repeat(-1)), np.intp, len(found)))
        values += numbers
        kinds += map(kept.__getitem__, numbers)
        widths.append(len(numbers))
    column_of, width = np.concatenate(columns), max(1, len(values))
    cells = (np.arange(len(lengths)) % size * width).repeat(lengths) + column_of
    row_of, column_of = np.divmod(np.sort(cells[column_of >= 0]), width)
    groups = np.arange(len(features)).repeat(widths)
    return Cases(size, row_of, column_of, features, groups, values, np.array(kinds, np.intp))


class _Vocabulary:
    """Says which values may be learned. Names, numbers and codes must not leak into a rule file."""

    def __init__(
        self, occurrences: Sequence[Occurrence], sources: Sequence[object], analyser: Analyser, least: int
    ):
        self._documents = defaultdict(list)
        for one, source in zip(occurrences, sources, strict=True):
            self._documents[source].append(one)
        seen, recurring = set[str](), set[str]()
        for own in self._documents.values():
            lemmas = set().union(*map(_lemmas_in, own))
            recurring |= seen & lemmas
            seen |= lemmas
        self._kinds: dict[str, int] = {}
        for lemmas, is_recurring in (seen - recurring, False), (recurring, True):
            self._kinds.update(zip(lemmas, map(_kind_finder(analyser, is_recurring), lemmas), strict=True))
        self._kinds[TARGET] = GRAMMAR  # the kind that changes no phrase's
        self._content = {lemma for lemma, kind in self._kinds.items() if kind == CONTENT}
        self._least, self._character_based = least, analyser.character_based

    def kinds_of(self, feature: Feature, found: Sequence[str]) -> dict[str, int]:
        """Those of the values found that may be learned, each with its kind."""
        if isinstance(feature, Near):  # a nearby "the" or comma tells little, and means nothing to a reader
            frequent = found if self._least == 1 else _at_least(self._least, found)
            return dict.fromkeys(self._content.intersection(frequent), CONTENT)
        if isinstance(feature, Slot) and feature.attribute != "lemma":
            return dict.fromkeys(set(found) - {NOTHING}, GRAMMAR)
        if feature == PHRASE:
            return self._phrases(found)
        if feature == SECTION:
            return self._headings() if any(found) else {}
        if feature.name == "relation":
            return dict.fromkeys(found, GRAMMAR)
        lemmas = (self._kinds.keys() & found) - {TARGET}
        return {lemma: kind for lemma in lemmas if (kind := self._kinds[lemma]) != IDENTIFYING}

    def _phrases(self, found: Sequence[str]) -> dict[str, int]:
        """Phrases of lemmas. A long one that occurs once says no more than its parts."""
        kinds, kind_of, absent = {}, self._kinds.get, repeat(IDENTIFYING)
        for phrase, times in Counter(found).items():
            if times > 1 or (self._least == 1 and (self._character_based or phrase.count(" ") == 1)):
                kinds[phrase] = max(map(kind_of, phrase.split(" "), absent))
        return {phrase: kind for phrase, kind in kinds.items() if kind != IDENTIFYING}

    def _headings(self) -> dict[str, int]:
        """The headings of several documents. One that only one document has may well be a name."""
        by_document = (set().union(*map(SECTION.values, own)) for own in self._documents.values())
        shared = _at_least(2, chain.from_iterable(by_document))
        return {heading: CONTENT for heading in shared if heading and not any(map(str.isdigit, heading))}


def _at_least(times: int, values: Iterable[str]) -> list[str]:
    return [value for value, number in Counter(values).items() if number >= times]


def _lemmas_in(occurrence: Occurrence) -> Iterable[str]:
    """The lemmas of the context, but for the pieces into which an address or a code was cut."""
    passage, context = occurrence.passage, occurrence.context
    if not _IDENTIFIER.search(passage.text):
        return passage.lemmas[context.start : context.stop]
    runs = _UNSPACED.finditer(passage.text, passage.starts[context.start], passage.ends[context.stop - 1])
    hidden = {
        token for run in runs if _IDENTIFIER.search(run[0]) for token in range(*passage.span(*run.span()))
    }
    return [passage.lemmas[token] for token in context if token not in hidden]


@cache
def _kind_finder(analyser: Analyser, in_several_documents: bool) -> Callable[[str], int]:
    return Memo(partial(_kind_of, analyser, in_several_documents)).__getitem__


def _kind_of(analyser: Analyser, in_several_documents: bool, lemma: str) -> int:
    """The kind of a word, which is `IDENTIFYING` if it could identify someone or something."""
    if not lemma.isalpha():
        digits = sum(map(str.isdigit, lemma))
        if not any(map(str.isalpha, lemma)):
            return IDENTIFYING if digits or " " in lemma else PUNCTUATION
        if digits > MOST_DIGITS or not set(lemma).isdisjoint("@/:_ "):
            return IDENTIFYING
    if analyser.is_stop_word(lemma):
        return CONTENT if analyser.character_based else GRAMMAR
    if in_several_documents or (analyser.is_known(lemma) and not analyser.is_name(lemma)):
        return CONTENT
    return IDENTIFYING
