"""What a condition can ask of an occurrence: written once, for learning and tagging alike.

A feature looks at some tokens and reads values from them. A condition is true when one of those values is
among the ones it names, and the tokens that gave the value are the reason.
"""

from collections.abc import Callable, Collection, Sequence, Set
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

from rulewsd.document import NO_BACKGROUND, Background
from rulewsd.text import DEFAULT_REACH, Analyser, Passage, shape
from rulewsd.text.passage import Parse

Need = Literal["tags", "parse"]
LACKING: dict[Need, str] = {"tags": "parts of speech", "parse": "a parse"}  # as messages name them

NOTHING = ""  # the value where there is no token to look at: past the sentence's end, or no such noun
TARGET = "_"  # stands for the target in a phrase
NEAREST_REACH = 10  # a noun further off than this is seldom related to the target
LONGEST_ENDING = 4
FEW_WORDS = 150  # of so few, a passage often has none; of more, it is no use to check that first

ATTRIBUTES = ("word", "lemma", "pos", "shape", "ending")
NEAREST_TAGS = {"noun": ("NOUN", "PROPN"), "verb": ("VERB",), "preposition": ("ADP",)}


def lacking(analyser: Analyser) -> set[Need]:
    """What features can need and this analyser does not give, so that the input has to."""
    given: dict[Need, bool] = {"tags": analyser.has_tags, "parse": analyser.has_parse}
    return {need for need, is_given in given.items() if not is_given}


class Occurrence:
    """A target in its text: the tokens from `first` up to `stop` of a passage."""

    __slots__ = ("_sentence", "background", "first", "passage", "reach", "stop")

    def __init__(
        self,
        passage: Passage,
        first: int,
        stop: int,
        reach: int = DEFAULT_REACH,
        background: Background = NO_BACKGROUND,
    ) -> None:
        self.passage, self.first, self.stop = passage, first, stop
        self.reach, self.background = reach, background
        self._sentence: range | None = None

    @property
    def sentence(self) -> range:
        """The tokens of the target's sentence that are within reach."""
        if self._sentence is None:
            self._sentence = range(*self.passage.sentences(self.first, self.stop, self.reach))
        return self._sentence

    def with_reach(self, reach: int) -> "Occurrence":
        """The same occurrence, with so many tokens of context on each side."""
        return Occurrence(self.passage, self.first, self.stop, reach, self.background)

    @property
    def context(self) -> range:
        """The target's tokens, and those within reach of it."""
        return range(max(0, self.first - self.reach), min(self.stop + self.reach, len(self.passage.words)))

    @property
    def form(self) -> str:
        """The target as it is written."""
        return self.passage.text[self.passage.starts[self.first] : self.passage.ends[self.stop - 1]]


Search = Callable[[Occurrence], Set[str]]  # gives those of some values that a feature has at an occurrence


class Feature:
    """The base class of features. Unless a feature says otherwise, it reads lemmas."""

    needs: Need | None = None
    is_single = False  # whether it has just one value at any occurrence

    @cached_property
    def name(self) -> str:
        """The feature as a rule file spells it."""
        raise NotImplementedError

    def tokens(self, occurrence: Occurrence) -> Sequence[int]:
        """The tokens that the feature looks at."""
        raise NotImplementedError

    def read(self, passage: Passage, token: int) -> Collection[str]:
        return (passage.lemmas[token],)

    def values(self, occurrence: Occurrence) -> Collection[str]:
        """The feature's values here, each once."""
        tokens = self.tokens(occurrence)
        if len(tokens) == 1:
            return self.read(occurrence.passage, tokens[0])
        if not tokens:
            return (NOTHING,)
        return {value for token in tokens for value in self.read(occurrence.passage, token)}

    def lists(self, value: str) -> bool:
        """Whether `values` would list this value. One that it would not has to be sought with `locate`."""
        return True

    def locate(self, occurrence: Occurrence, value: str) -> list[int]:
        """The tokens that give the feature this value."""
        return [token for token in self.tokens(occurrence) if value in self.read(occurrence.passage, token)]

    def search_for(self, wanted: frozenset[str]) -> Search:
        """A function that finds which of these values the feature has."""
        return lambda occurrence: wanted.intersection(self.values(occurrence))


@dataclass(frozen=True)
class Slot(Feature):
    """`lemma[+1]`: an attribute of the token so many places from the target, within its sentence."""

    attribute: str
    offset: int

    @cached_property
    def name(self) -> str:
        return f"{self.attribute}[{self.offset:+}]" if self.offset else f"{self.attribute}[0]"

    @property
    def needs(self) -> Need | None:  # type: ignore[override]
        return "tags" if self.attribute == "pos" else None

    @property
    def is_single(self) -> bool:  # type: ignore[override]
        return self.offset != 0 and self.attribute != "ending"

    def tokens(self, occurrence: Occurrence) -> Sequence[int]:
        if not self.offset:
            return range(occurrence.first, occurrence.stop)
        token = self.offset + (occurrence.first if self.offset < 0 else occurrence.stop - 1)
        return (token,) if token in occurrence.sentence else ()

    def values(self, occurrence: Occurrence) -> Collection[str]:
        """The value at the token. This skips the general method, since most conditions are of this kind."""
        offset = self.offset
        if not offset and occurrence.stop - occurrence.first > 1:
            return super().values(occurrence)
        token = offset + (occurrence.first if offset < 0 else occurrence.stop - 1)
        return self.read(occurrence.passage, token) if token in occurrence.sentence else (NOTHING,)

    def read(self, passage: Passage, token: int) -> Collection[str]:
        match self.attribute:
            case "word":
                return (passage.words[token],)
            case "lemma":
                return (passage.lemmas[token],)
            case "pos":
                return (passage.tag(token),)
            case "shape":
                return (shape(passage.tokens[token]),)
        word = passage.words[token]
        return [word[-length:] for length in range(1, min(len(word), LONGEST_ENDING) + 1)]


@dataclass(frozen=True)
class Nearest(Feature):
    """`left_noun`: the lemma of the nearest noun, verb or preposition on one side, within the sentence."""

    side: Literal["left", "right"]
    kind: str
    needs = "tags"
    is_single = True

    @cached_property
    def name(self) -> str:
        return f"{self.side}_{self.kind}"

    def tokens(self, occurrence: Occurrence) -> Sequence[int]:
        if self.side == "left":
            outwards = range(occurrence.first - 1, occurrence.sentence.start - 1, -1)
        else:
            outwards = range(occurrence.stop, occurrence.sentence.stop)
        tag, wanted = occurrence.passage.tag, NEAREST_TAGS[self.kind]
        for token in outwards[:NEAREST_REACH]:
            if tag(token) in wanted:
                return (token,)
        return ()


@dataclass(frozen=True)
class Near(Feature):
    """`NEAR`: any form or lemma in the context, or within so many tokens. A value may be several tokens."""

    within: int | None = None

    @cached_property
    def name(self) -> str:
        return "NEAR" if self.within is None else f"NEAR WITHIN {self.within}"

    def tokens(self, occurrence: Occurrence) -> Sequence[int]:
        if self.within is not None and self.within < occurrence.reach:
            occurrence = occurrence.with_reach(self.within)
        context = occurrence.context
        return [*range(context.start, occurrence.first), *range(occurrence.stop, context.stop)]

    def _spellings(self, occurrence: Occurrence) -> list[str]:
        """The words and lemmas of those tokens."""
        first, stop, reach, within = occurrence.first, occurrence.stop, occurrence.reach, self.within
        distance = within if within is not None and within < reach else reach
        start, end = first - distance if first > distance else 0, stop + distance
        words, lemmas = occurrence.passage.words, occurrence.passage.lemmas
        return [*words[start:first], *words[stop:end], *lemmas[start:first], *lemmas[stop:end]]

    def values(self, occurrence: Occurrence) -> Collection[str]:
        return set(self._spellings(occurrence))

    def lists(self, value: str) -> bool:
        return " " not in value

    def locate(self, occurrence: Occurrence, value: str) -> list[int]:
        parts, window = value.split(" "), self.tokens(occurrence)
        words, lemmas = occurrence.passage.words, occurrence.passage.lemmas
        starts = (token for token in window if parts[0] in (words[token], lemmas[token]))
        runs = (range(start, start + len(parts)) for start in starts)
        found = (run for run in runs if set(run) <= set(window) and _spells(occurrence.passage, run, parts))
        return [token for run in found for token in run]

    def search_for(self, wanted: frozenset[str]) -> Search:
        runs = tuple((value, set(value.split(" "))) for value in wanted if " " in value)
        words = wanted.difference(run for run, _ in runs) if runs else wanted

        def search(occurrence: Occurrence) -> Set[str]:
            passage = occurrence.passage
            found = words & passage.vocabulary if len(words) <= FEW_WORDS else words
            if found:
                found = found.intersection(self._spellings(occurrence))
            if runs:
                possible = (run for run, parts in runs if parts <= passage.vocabulary)
                return found.union(run for run in possible if self.locate(occurrence, run))
            return found

        return search


@dataclass(frozen=True)
class Phrase(Feature):
    """`PHRASE`: forms or lemmas in a row with the target, which is written out or stands as `_`."""

    @cached_property
    def name(self) -> str:
        return "PHRASE"

    def values(self, occurrence: Occurrence) -> Collection[str]:
        """The phrases of the target and one or two more tokens."""
        first, stop = occurrence.first, occurrence.stop
        lefts = [f"{word} {TARGET}" for word in _spellings(occurrence, first - 1)]
        right = _spellings(occurrence, stop)
        rights = [f"{TARGET} {word}" for word in right]
        phrases = lefts + rights
        for word in _spellings(occurrence, first - 2):
            for phrase in lefts:
                phrases.append(f"{word} {phrase}")
        for word in right:
            for phrase in lefts:
                phrases.append(f"{phrase} {word}")
        for word in _spellings(occurrence, stop + 1):
            for phrase in rights:
                phrases.append(f"{phrase} {word}")
        return phrases

    def lists(self, value: str) -> bool:
        parts = value.split(" ")
        return 2 <= len(parts) <= 3 and parts.count(TARGET) == 1

    def locate(self, occurrence: Occurrence, value: str) -> list[int]:
        parts, first, stop = value.split(" "), occurrence.first, occurrence.stop
        if TARGET in parts:
            at = parts.index(TARGET)
            del parts[at]
            runs = [[*range(first - at, first), *range(stop, stop + len(parts) - at)]]
        else:
            runs = [list(range(start, start + len(parts))) for start in range(stop - len(parts), first + 1)]
        for run in runs:
            if all(token in occurrence.sentence for token in run) and _spells(occurrence.passage, run, parts):
                return run
        return []

    @lru_cache(1024)  # noqa: B019 (all instances are equal); each explanation asks anew
    def search_for(self, wanted: frozenset[str]) -> Search:
        others = tuple(value for value in wanted if not self.lists(value))
        short = wanted.difference(others) if others else wanted
        # A short phrase has a token next to the target, and at most occurrences none of those is there.
        sides = [f" {value} ".split(f" {TARGET} ") for value in short]
        before = {word for left, _ in sides for word in (left[1:], left.rpartition(" ")[2])}
        after = {word for left, right in sides if not left for word in (right[:-1], right.partition(" ")[0])}

        def search(occurrence: Occurrence) -> Set[str]:
            words, lemmas = occurrence.passage.words, occurrence.passage.lemmas
            left, right = occurrence.first - 1, occurrence.stop % len(words)  # at an edge, any token will do
            fits = words[left] in before or lemmas[left] in before
            fits = fits or words[right] in after or lemmas[right] in after
            found = short.intersection(self.values(occurrence) if fits else ())
            return found.union(one for one in others if self.locate(occurrence, one)) if others else found

        return search


def _spellings(occurrence: Occurrence, token: int) -> tuple[str, ...]:
    """A token's word and any other lemma, if it is in the target's sentence."""
    if token not in occurrence.sentence:
        return ()
    word, lemma = occurrence.passage.words[token], occurrence.passage.lemmas[token]
    return () if word == TARGET else (word,) if lemma in (word, TARGET) else (word, lemma)


def _spells(passage: Passage, tokens: Sequence[int], parts: Sequence[str]) -> bool:
    return all(part in (passage.words[i], passage.lemmas[i]) for i, part in zip(tokens, parts, strict=True))


@dataclass(frozen=True)
class DocumentFeature(Feature):
    """`section`: the headings above the target. `definition`: the long form that the document gave it."""

    kind: Literal["section", "definition"]

    @cached_property
    def name(self) -> str:
        return self.kind

    def tokens(self, occurrence: Occurrence) -> Sequence[int]:
        return ()

    def values(self, occurrence: Occurrence) -> Collection[str]:
        if self.kind == "section":
            return {heading.title for heading in occurrence.background.headings} or (NOTHING,)
        return (occurrence.background.long_form(occurrence.form) or NOTHING,)


# Relations by their Universal Dependencies names, and by those of spaCy's English and German models.
SUBJECTS = frozenset({"nsubj", "nsubjpass", "csubj", "sb"})
OBJECTS = frozenset({"obj", "dobj", "oa"})
NOUN_MODIFIERS = frozenset({"nmod", "compound", "poss", "ag"})
CLAUSES = frozenset({"acl", "relcl", "rc"})
MODIFIERS = NOUN_MODIFIERS | CLAUSES | {"amod", "advmod", "nummod", "nk", "mo"}
HEAD: frozenset[str] = frozenset()  # the one step up the parse; every other step goes down

# Each dependency feature is a walk from the target.
WALKS: dict[str, tuple[frozenset[str], ...]] = {
    "relation": (),
    "head": (HEAD,),
    "subject": (SUBJECTS,),
    "object": (OBJECTS,),
    "modifier": (MODIFIERS,),
    "noun_modifier": (NOUN_MODIFIERS,),
    "clause": (CLAUSES,),
    "head_subject": (HEAD, SUBJECTS),
    "head_object": (HEAD, OBJECTS),
    "clause_subject": (CLAUSES, SUBJECTS),
    "clause_object": (CLAUSES, OBJECTS),
}


@dataclass(frozen=True)
class Dependency(Feature):
    """`head`, `object`: the lemmas at the end of a walk through the parse. `relation` is the target's own."""

    walk: str
    needs = "parse"

    @cached_property
    def name(self) -> str:
        return self.walk

    def tokens(self, occurrence: Occurrence) -> Sequence[int]:
        parse, target = occurrence.passage.parse, range(occurrence.first, occurrence.stop)
        assert parse is not None, "whoever asks has checked `needs`"
        reached = [token for token in target if parse.heads[token] not in target][-1:]
        for step in WALKS[self.walk]:
            if step is HEAD:
                reached = [head for token in reached if (head := _head(parse, token)) >= 0]
            else:
                below = (token for token in occurrence.sentence if _head(parse, token) in reached)
                reached = [token for token in below if _role(parse, token, occurrence.sentence) in step]
        return reached

    def read(self, passage: Passage, token: int) -> Collection[str]:
        if self.walk == "relation" and passage.parse:
            return (passage.parse.relations[token].lower(),)
        return (passage.lemmas[token],)


def _head(parse: Parse, token: int) -> int:
    """spaCy's English models hang a noun from its preposition. We step over that, as UD does."""
    head = parse.heads[token]
    return parse.heads[head] if head >= 0 and parse.relations[token] == "pobj" else head


def _role(parse: Parse, token: int, sentence: range) -> str:
    """The relation to `_head`. An adjective with its own subject or object, as Korean has, heads a clause."""
    relation = _plain(parse.relations[token])
    if relation == "amod":
        below = {_plain(parse.relations[other]) for other in sentence if parse.heads[other] == token}
        return "acl" if below & (SUBJECTS | OBJECTS) else relation
    return "nmod" if relation == "pobj" else relation


def _plain(relation: str) -> str:
    return relation.partition(":")[0].lower()


NEAREST = tuple(Nearest(side, kind) for kind in NEAREST_TAGS for side in ("left", "right"))
DEPENDENCIES = tuple(map(Dependency, WALKS))
SECTION, DEFINITION = DocumentFeature("section"), DocumentFeature("definition")
NAMED: dict[str, Feature] = {one.name: one for one in (*NEAREST, *DEPENDENCIES, SECTION, DEFINITION)}
