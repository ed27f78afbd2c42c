"""Labelled occurrences as a sparse table: a row for each case, a column for each value of each feature."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, compress, count

import numpy as np

from rulewsd.c45.table import Floats, Indices, Mask, Table, spans
from rulewsd.features import DEPENDENCIES, NEAREST, Feature, Near, Nearest, Occurrence, Phrase, Slot
from rulewsd.rules.model import Match
from rulewsd.text.passage import TAGS

CLOSE = Near(3)
WINDOWS = (Near(), Near(10))  # for the words that tell the topic; a word's cues use one of them
LISTED = (Nearest("left", "noun"), Nearest("right", "noun"))  # the features that are asked about lists
CONTENT_TAGS = frozenset({"NOUN", "PROPN", "VERB", "ADJ", "X"})
FUNCTION_TAGS = frozenset(TAGS) - CONTENT_TAGS


def features_for(*, tags: bool, parse: bool) -> list[Feature]:
    """What the learner may ask. Of two equally good conditions the earlier wins, so meaningful ones lead."""
    features: list[Feature] = [Slot("lemma", +1), Slot("lemma", -1), Slot("word", 0)]
    if parse:
        features += DEPENDENCIES
    features += [*WINDOWS, CLOSE, Phrase()]
    if tags:
        features += [*NEAREST, *(Slot("pos", offset) for offset in (0, +1, -1))]
    else:
        features += [Slot("ending", offset) for offset in (+1, -1)]
    return [*features, *(Slot("shape", offset) for offset in (0, +1, -1))]


def content_words(occurrences: Sequence[Occurrence]) -> set[str]:
    """The lemmas that `NEAR` may name. A nearby "the" or comma tells little, and means nothing to people."""
    # Whether a passage's other sentences have tags depends on the words that share a batch with this one.
    sentences = {(one.passage, one.sentence.start, one.sentence.stop) for one in occurrences}
    lemmas = list(chain.from_iterable(passage.lemmas[start:stop] for passage, start, stop in sentences))
    tags = list(chain.from_iterable(passage.tags[start:stop] for passage, start, stop in sentences))
    content, other = (
        Counter(compress(lemmas, map(kind.__contains__, tags))) for kind in (CONTENT_TAGS, FUNCTION_TAGS)
    )
    kept = set(chain.from_iterable(passage.lemmas for passage, _, _ in sentences))
    kept.difference_update(lemma for lemma, times in other.items() if times > content.get(lemma, 0))
    return {lemma for lemma in kept if lemma.isalpha() or any(map(str.isalpha, lemma))}


@dataclass(frozen=True)
class Cases:
    """The true cells of the table are at (`rows[i]`, `columns[i]`), row by row.

    Column c says that feature `features[groups[c]]` has the value `values[c]`. From group `first_list` on,
    `values[c]` is the name of a list that holds the value.
    """

    size: int
    rows: Indices
    columns: Indices
    features: Sequence[Feature]
    groups: Indices
    values: Sequence[str]
    first_list: int
    content: Mask  # the columns whose value is a content word, or a list of them

    @property
    def width(self) -> int:
        return len(self.values)

    @cached_property
    def indptr(self) -> Indices:
        return np.searchsorted(self.rows, np.arange(self.size + 1))

    @cached_property
    def table(self) -> Table:
        """The same cells, as C4.5 takes them."""
        return Table.of_flags(self.indptr, self.columns, self.groups)

    def rows_with(self, columns: Indices) -> tuple[Indices, Indices]:
        """The true cells of these columns: the row of each, and its column's place among those given."""
        assert self.table.flags
        rows, lengths = self.table.flags.rows_of(columns)
        return rows, np.arange(len(columns)).repeat(lengths)

    def count(self, weights: Floats) -> Floats:
        """Classes x columns sums of classes x cases weights."""
        classes, rows = weights.nonzero()
        cells, lengths = spans(self.indptr, rows)
        places = classes.repeat(lengths) * self.width + self.columns[cells]
        sums = np.bincount(places, weights[classes, rows].repeat(lengths), len(weights) * self.width)
        return sums.reshape(len(weights), self.width).astype(float, copy=False)

    def match(self, columns: Sequence[int]) -> Match:
        """The condition that any of these columns, all of one feature, is true."""
        group = self.groups[columns[0]]
        if group >= self.first_list:
            return Match(self.features[group], list_name=self.values[columns[0]])
        return Match(self.features[group], frozenset(self.values[c] for c in columns))

    def take(self, chosen: Mask) -> "Cases":
        """The chosen cases, with the same columns."""
        cells = chosen[self.rows]
        rows = (np.cumsum(chosen) - 1)[self.rows[cells]]
        return replace(self, size=int(chosen.sum()), rows=rows, columns=self.columns[cells])


def encode(
    occurrences: Sequence[Occurrence],
    features: Sequence[Feature],
    more: Sequence[Mapping[Feature, Collection[str]]] = (),
    lists_of: Mapping[str, Sequence[str]] | None = None,
) -> Cases:
    """A row for each occurrence, and then for each of `more`, which give their values outright.

    `lists_of` names the lists that a word is in. Columns are numbered by feature and then alphabetically,
    so that no tie depends on hash order.
    """
    content, found = content_words(occurrences), []
    for feature in features:
        rows: Iterable[Collection[str]] = map(feature.values, occurrences)
        if isinstance(feature, Near):
            rows = map(content.intersection, rows)
        found.append([*rows, *(row.get(feature, ()) for row in more)])
    listed = [at for at, feature in enumerate(features) if feature in LISTED] if lists_of else []
    for at in listed:
        assert lists_of
        found.append([{name for value in row for name in lists_of.get(value, ())} for row in found[at]])
    columns: list[int] = []
    groups: list[int] = []
    values: list[str] = []
    asked = list(features)
    for at, rows in enumerate(found):
        cells = list(chain.from_iterable(rows))
        seen = sorted(set(cells))
        columns += map(dict(zip(seen, count(len(values)))).__getitem__, cells)
        values += seen
        if at < len(features):
            groups += [at] * len(seen)
        else:  # a condition names one list, so no two may share a group
            groups += range(len(asked), len(asked) + len(seen))
            asked += [features[listed[at - len(features)]]] * len(seen)
    size = len(occurrences) + len(more)
    row_of = np.tile(np.arange(size), len(found)).repeat(list(map(len, chain.from_iterable(found))))
    row_of, column_of = np.divmod(np.sort(row_of * len(values) + np.array(columns)), len(values))
    group_of = np.array(groups)
    is_content = np.fromiter(map(content.__contains__, values), bool) | (group_of >= len(features))
    return Cases(size, row_of, column_of, asked, group_of, values, len(features), is_content)
