"""A rule file as plain values. Two values are equal when they say the same, wherever they were written."""

from collections import ChainMap
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, cast

from rulewsd.features import Feature, Near, Need
from rulewsd.rules.lazy_blocks import UnparsedBlock, stored, updated
from rulewsd.text import DEFAULT_REACH, ENGLISH, VERSION, Analyser, load_analyser

FORMAT = 2
UNTAGGED = ""  # stands for a rule's sense in `THEN UNTAGGED`; no sense has an empty name
TOP, END, TABLE = "TOP", "END", "FIRST SENSES"


@dataclass(frozen=True)
class Match:
    """The feature has one of these values, or one from the named list.

    Values are as the feature gives them: folded, with one space between tokens.
    """

    feature: Feature
    values: frozenset[str] = frozenset()
    list_name: str | None = None

    def values_in(self, lists: "Lists") -> frozenset[str]:
        """The values that it asks for, given the lists of its block's `scope`."""
        return lists[self.list_name].values if self.list_name else self.values


@dataclass(frozen=True)
class Not:
    """`NOT a`, and also `!=` and `NOT IN`."""

    part: "Condition"

    @property
    def parts(self) -> tuple["Condition"]:
        return (self.part,)


@dataclass(frozen=True)
class And:
    """`a AND b`."""

    parts: tuple["Condition", ...]


@dataclass(frozen=True)
class Or:
    """`a OR b`."""

    parts: tuple["Condition", ...]


@dataclass(frozen=True)
class Count:
    """`NEAR 2 OF list`, or `2 OF (a, b)`: at least so many values are found, adding up over the parts."""

    least: int
    parts: tuple[Match, ...]


Condition = Match | Not | And | Or | Count


def matches_in(condition: Condition | None) -> Iterator[Match]:
    """The single conditions that a condition is built from, left to right."""
    if isinstance(condition, Match):
        yield condition
    elif condition:
        for part in condition.parts:
            yield from matches_in(part)


def asked_for(condition: Condition | None, wanted: bool = True) -> list[Match]:
    """The single conditions that are not negated, or else those that are, if not `wanted`."""
    if isinstance(condition, Match):
        return [condition] * wanted
    wanted = wanted != isinstance(condition, Not)
    return [match for part in condition.parts for match in asked_for(part, wanted)] if condition else []


def with_matches(condition: Condition, change: Callable[[Match], Match]) -> Condition:
    """The condition with a change to each of its single conditions."""
    if isinstance(condition, Match):
        return change(condition)
    if isinstance(condition, Not):
        return Not(with_matches(condition.part, change))
    parts = tuple(with_matches(part, change) for part in condition.parts)
    return replace(condition, parts=parts)  # type: ignore[arg-type]  # the parts of a count stay matches


def singles(match: Match) -> list[Match]:
    """A single condition for each value of a set."""
    return [Match(match.feature, frozenset({value})) for value in sorted(match.values)]


@dataclass(frozen=True)
class Figure:
    """How often something was right: on cases it was not fitted to, or else on its training cases."""

    right: int
    total: int
    held_out: bool = True


class InnerComment(NamedTuple):
    """A comment within a wrapped statement, and the values that it stands beside or above."""

    comment: str
    values: tuple[str, ...] = ()
    beside: bool = True


@dataclass(frozen=True, kw_only=True)
class Statement:
    """Where a statement stands, and the comments that people wrote with it, each with its `#`."""

    line: int = field(default=0, compare=False)
    end: int = field(default=0, compare=False, repr=False)  # its last line
    above: tuple[str, ...] = field(default=(), compare=False)
    beside: str = field(default="", compare=False)
    inside: tuple[InnerComment, ...] = field(default=(), compare=False)


@dataclass(frozen=True)
class Rule(Statement):
    """`IF condition THEN sense`."""

    condition: Condition
    sense: str
    figure: Figure | None = field(default=None, compare=False)
    unchecked: bool = field(default=False, compare=False)  # learned with no labels to try it on


@dataclass(frozen=True)
class Otherwise(Statement):
    """`OTHERWISE sense`, or `OTHERWISE CUES ELSE sense`.

    `by_lead` splits the figure by the winner's lead in points: each band is given by its smallest lead.
    """

    sense: str
    cues: bool = False
    figure: Figure | None = field(default=None, compare=False)
    by_lead: tuple[tuple[int, Figure], ...] = field(default=(), compare=False)


@dataclass(frozen=True)
class Cue(Statement):
    """`+2 condition`. A plain `Match` scores for each of its values that is found; None is `ALWAYS`."""

    points: int
    condition: Condition | None
    borrowed: bool = field(default=False, compare=False)  # from word vectors, and not from the data


@dataclass(frozen=True)
class CueList(Statement):
    """`CUES sense`, and the cues under it."""

    sense: str
    cues: Sequence[Cue] = ()


@dataclass(frozen=True)
class Sense(Statement):
    """`SENSE name "description"`."""

    name: str
    description: str = ""


@dataclass(frozen=True)
class Forms(Statement):
    """`FORMS {...}`: spellings of the target, beside those that the lemmatiser finds."""

    forms: frozenset[str] = frozenset()
    only: bool = False  # `ONLY FORMS {...}`: no other spelling is a target


NO_FORMS = Forms()


@dataclass(frozen=True)
class Example(Statement):
    """`TEST "a sentence with the [target] marked" IS sense`."""

    text: str
    sense: str


@dataclass(frozen=True)
class WordList(Statement):
    """`LIST name = {...}`."""

    name: str
    values: frozenset[str]
    order: tuple[str, ...] = field(default=(), compare=False)  # as written; the rest follow alphabetically
    borrowed: frozenset[str] = field(default=frozenset(), compare=False)  # from word vectors, not the data
    fingerprint: str = field(default="", compare=False, repr=False)  # see `fingerprints`
    # The values that start a line. The writer keeps these breaks, so that one new word changes one line.
    breaks: Collection[str] = field(default=(), compare=False, repr=False)

    def ordered(self) -> list[str]:
        """The values in the order in which they are written."""
        first = list(filter(self.values.__contains__, dict.fromkeys(self.order)))
        return first + sorted(self.values.difference(first))


Lists = Mapping[str, WordList]  # by name


class Target(NamedTuple):
    """What a block is for: a word, and a part of speech where the senses are split by it."""

    word: str
    pos: str | None = None

    def __str__(self) -> str:
        return f"{self.word} {self.pos}" if self.pos else self.word

    def alphabetical(self) -> tuple[str, str, str]:
        """A key to sort by, in which case counts only between words that are otherwise the same."""
        return self.word.lower(), self.word, self.pos or ""


@dataclass(frozen=True)
class Provenance:
    """What `learn` knew of a block when it wrote it."""

    examples: int
    score: Figure | None = None  # the whole block, on held-out cases
    baseline: Figure | None = None  # the most frequent sense, on the same cases
    unlabelled: int = 0  # occurrences that a teacher labelled
    cross_validated: bool = True  # format 1 did not say how its cases were held out


@dataclass(frozen=True)
class Block(Statement):
    """`WORD "x"`, and all that stands under it."""

    target: Target
    forms: Forms = NO_FORMS
    senses: tuple[Sense, ...] = ()
    rules: tuple[Rule, ...] = ()
    otherwise: Otherwise | None = None
    cue_lists: tuple[CueList, ...] = ()
    examples: tuple[Example, ...] = ()
    lists: tuple[WordList, ...] = ()  # its own, which hide the file's lists of the same names
    learned: Provenance | None = field(default=None, compare=False)
    below: tuple[str, ...] = field(default=(), compare=False)  # comments after its last statement
    fingerprint: str = field(default="", compare=False, repr=False)  # see `fingerprints`

    def statements(self) -> Iterator[Statement]:
        """The `WORD` line and everything under it, in the order in which they are written."""
        yield from (self, self.forms, *self.senses, *self.rules)
        if self.otherwise:
            yield self.otherwise
        for listed in self.cue_lists:
            yield from (listed, *listed.cues)
        yield from (*self.lists, *self.examples)

    def deciding(self) -> list[Rule | Otherwise]:
        """The rules, and then any OTHERWISE: the statements that can carry a figure."""
        return [*self.rules, self.otherwise] if self.otherwise else list(self.rules)

    def scope(self, shared: Lists) -> Lists:
        """The lists that the block's conditions can name, given those of its file."""
        own = {one.name: one for one in self.lists}
        return ChainMap(own, cast(dict[str, WordList], shared)) if own else shared

    def sense_names(self) -> list[str]:
        """The declared senses, and then any others that the block can give."""
        giving = (s for s in self.statements() if isinstance(s, Rule | Otherwise | CueList))
        names = [sense.name for sense in self.senses] + [s.sense for s in giving if s.sense != UNTAGGED]
        return list(dict.fromkeys(names))

    def conditional(self) -> Iterator[tuple[str, Rule | Cue]]:
        """The rules and then the cues, each with its sense."""
        yield from ((rule.sense, rule) for rule in self.rules)
        yield from ((listed.sense, cue) for listed in self.cue_lists for cue in listed.cues)

    def conditions(self) -> Iterator[Condition]:
        """The conditions of the rules, and then those of the cues."""
        return (one.condition for _, one in self.conditional() if one.condition)

    def matches(self) -> Iterator[Match]:
        """The single conditions that all those are built from."""
        return (match for condition in self.conditions() for match in matches_in(condition))

    def list_names(self) -> list[str]:
        """The lists that the block asks about, each once."""
        return list(dict.fromkeys(match.list_name for match in self.matches() if match.list_name))

    def needs(self) -> set[Need]:
        """What its conditions need of the text's analysis, beyond words and lemmas."""
        return {match.feature.needs for match in self.matches() if match.feature.needs}


class Size(NamedTuple):
    """The numbers of rules (the OTHERWISE is one), of their conditions and words, and of cues.

    A count is one condition. A list's words count once, however many rules name it. A cue is one value, or a
    list that can score only once; ALWAYS is none.
    """

    rules: int
    conditions: int
    words: int
    cues: int


def size_of(block: Block, lists: Lists) -> Size:
    """The size of a block, given its file's lists."""
    scope = block.scope(lists)

    def conditions_in(condition: Condition) -> int:
        return 1 if isinstance(condition, Match | Count) else sum(map(conditions_in, condition.parts))

    def cues_in(one: Condition) -> int:
        if isinstance(one, Match) and (not one.list_name or isinstance(one.feature, Near)):
            return len(one.values_in(scope))
        return 1

    matches = [match for rule in block.rules for match in matches_in(rule.condition)]
    named = {match.list_name for match in matches if match.list_name}
    return Size(
        len(block.rules) + bool(block.otherwise),
        sum(conditions_in(rule.condition) for rule in block.rules),
        sum(len(match.values) for match in matches) + sum(len(scope[name].values) for name in named),
        sum(cues_in(cue.condition) for listed in block.cue_lists for cue in listed.cues if cue.condition),
    )


@dataclass(frozen=True)
class Header:
    """The settings at the top of a file, which hold for every word."""

    language: str = ENGLISH
    reach: int = DEFAULT_REACH  # `CONTEXT n`
    model: str | None = None  # `ANALYSER spacy "name"`
    version: int = VERSION  # `ANALYSER builtin 1`: text is read and words are found as in format 1

    def analyser(self) -> Analyser:
        """The analyser that the file's rules were written for."""
        return load_analyser(self.language, self.model, self.version)

    @classmethod
    def of(cls, language: str | None, spacy: str | None) -> "Header":
        """The header of a new file, from the options that a user gave."""
        analyser = load_analyser(language or ENGLISH, spacy)
        return cls(analyser.language, model=analyser.model)


@dataclass(frozen=True)
class RuleFile:
    """A whole rule file. `blocks` and `first_senses` may be parsed on demand."""

    header: Header = Header()
    lists: Mapping[str, WordList] = field(default_factory=dict)
    blocks: Mapping[Target, Block] = field(default_factory=dict)
    first_senses: Mapping[Target, str] = field(default_factory=dict)  # for words that have no block
    path: str = field(default="", compare=False)
    # Comments that belong to no block or list: by the keyword that they stand with, or TOP, or END.
    remarks: Mapping[str, Statement] = field(default_factory=dict, compare=False, repr=False)
    deleted: frozenset[str] = field(default=frozenset(), compare=False, repr=False)  # see `fingerprints`
    text: str = field(default="", compare=False, repr=False)  # what it was read from; `line` counts in this

    def with_block(self, block: Block) -> "RuleFile":
        """The file with this block in place of its target's, or added. Its `text` stays as it was."""
        return replace(self, blocks=updated(self.blocks, block.target, block))

    def with_list(self, word_list: WordList) -> "RuleFile":
        """The file with this list in place of the shared list of that name."""
        return replace(self, lists=updated(self.lists, word_list.name, word_list))

    def listed_forms(self) -> Iterator[tuple[Target, Forms]]:
        """Every block's target and its FORMS statement, without parsing the blocks."""
        for target, block in stored(self.blocks):
            if isinstance(block, UnparsedBlock):
                yield target, Forms(*found) if (found := block.forms()) else NO_FORMS
            else:
                yield target, block.forms
