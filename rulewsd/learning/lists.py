"""Word lists: for each sense, the values that weigh most, and the questions that a tree may ask of them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rulewsd.c45.table import Floats, Indices, Mask, spans
from rulewsd.features import Feature, Nearest, Slot
from rulewsd.learning.encoding import CLOSE, PHRASE, TOPIC, Cases, Cells
from rulewsd.learning.weights import IsBarred, Pairs, WordWeights
from rulewsd.rules import name_list
from rulewsd.rules.model import Condition, Count, Match, WordList

LIST_SIZE, LIST_GROWTH = 23, 0.285  # a sense has at most so many values, times its examples to this power
LISTED, KEY = 0.18, 0.7  # the least weight of a listed value and of a key one, as shares of a strong weight
# A larger sample finds many weak values, so a listed one must weigh more.
BAR_EXAMPLES, BAR_GROWTH = 400, 0.16
STRONG_AMONG, STRONG_QUANTILE = 100, 0.97  # a strong weight is this high among each sense's worthiest
MOST_PARTS = 3  # lists in a count
LEAST_PART = 0.1  # of a sense's worth, which any list but its words and phrases needs to join the count
MOST_COUNTED = 6
LONGEST_SET = 6  # values; more get a named list
LONGEST_SET_IN_COUNT = 2
KINDS = {TOPIC: "words", CLOSE: "neighbours", PHRASE: "phrases"}  # for the lists' names


class Part(NamedTuple):
    """One list: a sense's values of one feature, or only the key ones among them."""

    sense: int
    group: int
    key: bool = False


class Question(NamedTuple):
    """Does an occurrence have at least so many values of these lists?"""

    least: int
    parts: tuple[Part, ...]


@dataclass(frozen=True)
class WordLists:
    """The columns of each list, the most telling first."""

    cases: Cases
    members: dict[Part, list[int]]
    worth: Floats  # senses x features: of the whole lists

    @classmethod
    def of(
        cls, model: WordWeights, cases: Cases, examples: Floats, is_barred: IsBarred | None = None
    ) -> "WordLists":
        pairs = Pairs.of((model.weights > 0) & cases.where(_is_listable))
        weights, worth = model.weights[pairs], model.worth(pairs)
        worthiest = np.sort(weights[pairs.best(worth, STRONG_AMONG)])
        strong = worthiest[int(STRONG_QUANTILE * len(worthiest))] if len(worthiest) else 0
        worth *= weights >= LISTED * max(1, examples.sum() / BAR_EXAMPLES) ** BAR_GROWTH * strong
        sizes = (LIST_SIZE * np.maximum(examples, 1) ** LIST_GROWTH).astype(int)
        best = pairs.best(worth, sizes.max(), is_barred)
        best = best[pairs.take(best).ranks() < sizes[pairs.senses[best]]]

        (senses, columns), is_key = pairs.take(best), weights[best] >= KEY * strong
        groups, members = cases.groups[columns], defaultdict(list)
        for sense, group, column, key in np.array([senses, groups, columns, is_key]).T.tolist():
            members[sense, group, False].append(column)
            if key:
                members[sense, group, True].append(column)
        sums = np.zeros((len(sizes), len(cases.features)))
        np.add.at(sums, (senses, groups), worth[best])
        return cls(cases, {Part._make(part): own for part, own in members.items()}, sums)

    @cached_property
    def counted(self) -> list[tuple[Part, ...]]:
        """For each sense, the lists that are counted together."""
        is_main = np.array([feature in (TOPIC, PHRASE) for feature in self.cases.features])
        worth = self.worth * (is_main | (self.worth >= LEAST_PART * self.worth.sum(1, keepdims=True)))
        best = np.sort((-worth).argsort(kind="stable")[:, :MOST_PARTS]).tolist()
        return [
            tuple(Part(sense, group) for group in groups if worth[sense, group])
            for sense, groups in enumerate(best)
        ]

    @cached_property
    def questions(self) -> list[Question]:
        """All that the tree may ask. Of two that divide its cases alike it takes the earlier, the plainer."""
        return list(dict.fromkeys(self._questions()))

    def _questions(self) -> Iterator[Question]:
        phrases = self.cases.features.index(PHRASE)
        for part in sorted(self.members, key=lambda p: (p.group != phrases, p.group, not p.key, p.sense)):
            feature = self.cases.features[part.group]
            if isinstance(feature, Slot) and feature.offset and not part.key:
                continue  # a neighbour's tag may add to a count, but decides alone only if it is key
            whole = part._replace(key=False)
            if part.key and not isinstance(feature, Slot) and self.members[part] == self.members[whole]:
                continue
            most = (2 if part.key else 3) if feature == TOPIC else 1
            yield from (Question(n + 1, (part,)) for n in range(min(most, len(self.members[part]))))
        for parts in self.counted:
            most = min(MOST_COUNTED, sum(len(self.members[part]) for part in parts))
            yield from (Question(n + 1, parts) for n in range(most))

    def answers(self, cells: Cells, members: Mapping[Part, Sequence[int]] | None = None) -> Mask:
        """Cases x questions, for the cases with these true cells. Other `members` may fill the lists."""
        lists = [(self.members if members is None else members).get(part, ()) for part in self.members]
        columns = np.fromiter(chain.from_iterable(lists), np.intp)
        order = columns.argsort()
        owners = np.arange(len(lists)).repeat(list(map(len, lists)))[order]
        places, lengths = spans(columns[order].searchsorted(np.arange(self.cases.width + 1)), cells.columns)
        bins = owners[places] * cells.size + cells.rows.repeat(lengths)
        found = np.bincount(bins, minlength=(len(lists) + 1) * cells.size).astype(np.int16)
        asked, least = self._asked
        counts = found.reshape(len(lists) + 1, cells.size)[asked].sum(0, np.int16)
        answers: Mask = (counts >= least).T
        return answers

    @cached_property
    def _asked(self) -> tuple[Indices, NDArray[np.int16]]:
        """The numbers of each question's lists, filled up with that of an empty list; and its `least`."""
        number, empty = dict(zip(self.members, count())), [len(self.members)] * MOST_PARTS
        asked = [[*map(number.get, one.parts), *empty][:MOST_PARTS] for one in self.questions]
        least = np.array([one.least for one in self.questions], np.int16)
        return np.array(asked, np.intp).reshape(-1, MOST_PARTS).T, least[:, None]

    def match(self, part: Part) -> Match:
        """The condition that an occurrence has a value of this list, with the values written out."""
        values = frozenset(self.cases.values[column] for column in self.members.get(part, ()))
        return Match(self.cases.features[part.group], values)


class ListWriter:
    """Puts questions into the rule language. A long list gets a name, and a short one stands in its place."""

    def __init__(
        self, lists: WordLists, senses: Sequence[str], taken: Collection[str], borrowed: Collection[str]
    ) -> None:
        """No list gets a name that is `taken`."""
        self._lists, self._senses, self._taken, self._borrowed = lists, senses, taken, borrowed
        self._matches: dict[Part, Match] = {}
        self.named: dict[str, WordList] = {}

    def match(self, part: Part) -> Match:
        if part not in self._matches:
            self._matches[part] = self._named(part)
        return self._matches[part]

    def _named(self, part: Part) -> Match:
        match, cases = self._lists.match(part), self._lists.cases
        borrowed = match.values.intersection(self._borrowed)
        counted = self._lists.counted[part.sense]
        longest = LONGEST_SET_IN_COUNT if part in counted and len(counted) > 1 else LONGEST_SET
        if (len(match.values) <= longest or isinstance(match.feature, Slot)) and not borrowed:
            return match
        kind = "key" * part.key + KINDS.get(match.feature, match.feature.name)
        plain = name_list(self._senses[part.sense].replace("_", " "), kind)
        names = chain([plain], (f"{plain}{number}" for number in count(2)))
        name = next(name for name in names if name not in self.named and name not in self._taken)
        order = tuple(cases.values[column] for column in self._lists.members[part])
        self.named[name] = WordList(name, match.values, order, borrowed)
        return Match(match.feature, list_name=name)


def condition_of(question: Question, match_of: Callable[[Part], Match]) -> Condition:
    """A question in the rule language."""
    matches = tuple(map(match_of, question.parts))
    return matches[0] if question.least == len(matches) == 1 else Count(question.least, matches)


def _is_listable(feature: Feature) -> bool:
    """Only cues may ask for the nearest noun, verb or preposition, or for a neighbour's shape."""
    if isinstance(feature, Slot):
        return feature.attribute != "shape" or not feature.offset
    return not isinstance(feature, Nearest)
