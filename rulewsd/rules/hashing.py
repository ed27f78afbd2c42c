"""The statements and words of a block as the hashes that its fingerprint holds."""

from binascii import crc32
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from typing import NamedTuple, TypeVar

from rulewsd.features import TARGET
from rulewsd.rules.fingerprints import (
    FLAGS,
    HEAD_BITS,
    POINT_BITS,
    SENSE_BITS,
    WORD_BITS,
    HashedStatement,
    Kind,
    Origin,
    hash_number,
    hash_text,
    meaning,
)
from rulewsd.rules.model import (
    Block,
    Condition,
    Cue,
    Lists,
    Match,
    Otherwise,
    Rule,
    Sense,
    WordList,
    asked_for,
    singles,
    with_matches,
)
from rulewsd.rules.spelling import kind_of

ONLY = "\0ONLY"  # the ONLY of `ONLY FORMS`, which is added and deleted as a form is
SHORTEST_TELLING = 4  # letters; a deleted phrase bars its longest word only if that is no function word
LIST_KINDS = ("words", "keywords", "neighbours", "phrases")  # as learned lists' names mostly end


class CueValue(NamedTuple):
    """One cue: a single value of a plain condition, or else a whole condition, or None for ALWAYS."""

    sense: str
    condition: Condition | None
    points: int = 0


class ListWord(NamedTuple):
    """One value of one of a block's lists."""

    name: str
    value: str


# What a person can add or delete. A string is a form.
BlockItem = Rule | CueValue | ListWord | WordList | Sense | Otherwise | str
# A block's statements, each with its items. The items of a set have their words' hashes, and the set none.
Contents = list[tuple[HashedStatement, dict[BlockItem, tuple[int, ...]]]]
Key = TypeVar("Key")


def values_in(sense: str, cue: Cue) -> list[CueValue]:
    """A line of cues, split into its values."""
    if isinstance(cue.condition, Match) and not cue.condition.list_name:
        return [CueValue(sense, one, cue.points) for one in singles(cue.condition)]
    return [CueValue(sense, cue.condition, cue.points)]


def cue_values(block: Block) -> list[CueValue]:
    return [one for listed in block.cue_lists for cue in listed.cues for one in values_in(listed.sense, cue)]


def word_hash(word: str) -> int:
    """A word's hash, which is never one of the flags."""
    hashed = crc32(word.encode(errors="surrogatepass")) % (1 << WORD_BITS)
    return hashed if hashed >= FLAGS else hashed + FLAGS


def form_hash(form: str, word: str) -> int:
    """The hash of one of a word's forms. The commonest have flags."""
    usual = (ONLY, word, f"{word}s")
    return usual.index(form) if form in usual else word_hash(form)


def hashes_with(word: str) -> set[int]:
    """The hashes by which a word can have been recorded: alone, or in a phrase with the target."""
    phrases = (f"{word} {TARGET}", f"{TARGET} {word}") if len(word) >= SHORTEST_TELLING else ()
    return set(map(word_hash, (word, *phrases)))


def _value_hashes(value: str) -> tuple[int, ...]:
    """The hash of a value and, for a long phrase, that of its most telling word too."""
    if value.count(" ") > 1 and len(longest := max(value.split(" "), key=len)) >= SHORTEST_TELLING:
        return word_hash(value), word_hash(longest)
    return (word_hash(value),)


def is_about_words(match: Match) -> bool:
    """False for tags, shapes, endings and the like, which mean something else at another place."""
    return kind_of(match.feature) in ("token", "tokens") and match.feature.name != "word[0]"


def match_hashes(match: Match) -> tuple[int, ...]:
    """The hashes of the values that a match asks for, or of the kind of list that it names."""
    if match.list_name:
        kind = match.list_name.rpartition("_")[2]
        return (LIST_KINDS.index(kind) if kind in LIST_KINDS else word_hash(f"LIST {kind}"),)
    if is_about_words(match):
        return tuple(one for value in match.values for one in _value_hashes(value))
    return tuple(word_hash(f"{match.feature.name} {value}") for value in match.values)


def condition_hashes(condition: Condition) -> set[int]:
    """The hashes of the words and lists that a rule asks for."""
    return {one for match in asked_for(condition) for one in match_hashes(match)}


@lru_cache(1 << 12)
def name_hash(sense: str) -> int:
    return hash_number(SENSE_BITS, "SENSE", sense) or 1


@lru_cache(1 << 10)  # many blocks name the same long list
def shared_list_hash(word_list: WordList) -> str:
    return hash_text(5, "LIST", word_list.name, *sorted(word_list.values))


def hashed_shared_list(word_list: WordList) -> HashedStatement:
    return HashedStatement(Kind.SHARED_LIST, 0, hash_number(HEAD_BITS, shared_list_hash(word_list)))


@dataclass(frozen=True)
class Hasher:
    """Hashes statements. A sense counts by its first name, so renaming it changes nothing else."""

    renamed: Mapping[int, int]  # as in `Fingerprint`

    def sense(self, name: str) -> int:
        return self.renamed.get(key := name_hash(name), key)

    def list_key(self, name: str) -> int:
        """A hash of a list's name. That of `sauce_words` stays when the list is renamed with its sense."""
        sense, _, kind = name.rpartition("_")
        return hash_number(64, self.sense(sense), kind)

    def list_heads(self, block: Block) -> dict[str, int]:
        """The head of each of a block's lists, by name. Of two that would share one, the later moves on."""
        names: dict[int, str] = {}
        for hashed, name in sorted((self.list_key(one.name), one.name) for one in block.lists):
            heads = (head % (1 << HEAD_BITS) for head in count(hashed))
            names[next(head for head in heads if head not in names)] = name
        return {name: head for head, name in names.items()}

    def rule(self, rule: Rule) -> HashedStatement:
        def unnamed(match: Match) -> Match:
            return Match(match.feature, match.values, match.list_name and str(self.list_key(match.list_name)))

        head = hash_number(HEAD_BITS, meaning(with_matches(rule.condition, unnamed)))
        words = tuple(sorted(condition_hashes(rule.condition)))
        return HashedStatement(Kind.RULE, self.sense(rule.sense), head, words)

    def cue(self, value: CueValue) -> tuple[HashedStatement, tuple[int, ...]]:
        """The set that a cue shares with those of the same sense, points and feature, and its own hashes."""
        if isinstance(value.condition, Match) and not value.condition.list_name:
            feature, hashes = value.condition.feature.name, match_hashes(value.condition)
        else:
            feature, hashes = "", (word_hash(meaning(value.condition)),)
        head = hash_number(HEAD_BITS - POINT_BITS, feature) << POINT_BITS | value.points % (1 << POINT_BITS)
        return HashedStatement(Kind.CUES, self.sense(value.sense), head), hashes

    def contents(self, block: Block, shared: Lists) -> Contents:
        """All of a block's statements, the rules and the OTHERWISE first, and the shared lists it names."""
        found: Contents = [(self.rule(rule), {rule: ()}) for rule in block.rules]
        if last := block.otherwise:
            found.append((HashedStatement(Kind.OTHERWISE, self.sense(last.sense), last.cues), {last: ()}))
        for sense in (*block.senses, *map(Sense, block.sense_names()[len(block.senses) :])):
            words = (word_hash(sense.description),) if sense.description else ()
            found.append((HashedStatement(Kind.SENSE, self.sense(sense.name), 0, words), {sense: ()}))
        if forms := [*block.forms.forms] + [ONLY] * block.forms.only:
            word = block.target.word
            found.append((HashedStatement(Kind.FORMS), {form: (form_hash(form, word),) for form in forms}))
        return found + self._cue_contents(block) + self._list_contents(block, shared)

    def _cue_contents(self, block: Block) -> Contents:
        cues: dict[HashedStatement, dict[BlockItem, tuple[int, ...]]] = defaultdict(dict)
        for value in cue_values(block):
            statement, hashes = self.cue(value)
            cues[statement][value] = hashes
        return [*cues.items()]

    def _list_contents(self, block: Block, shared: Lists) -> Contents:
        senses: dict[str | None, int] = {}  # a list has the sense of the first rule or cue that asks for it
        for name, asking in block.conditional():
            for match in asked_for(asking.condition):
                senses.setdefault(match.list_name, self.sense(name))
        found: Contents = []
        heads = self.list_heads(block)
        for one in block.lists:
            statement = HashedStatement(Kind.LIST, senses.get(one.name, 0), heads[one.name])
            found.append((statement, {ListWord(one.name, word): _value_hashes(word) for word in one.values}))
        named = (name for name in block.list_names() if name in shared and name not in heads)
        return found + [(hashed_shared_list(shared[name]), {}) for name in named]


def recorded(contents: Contents, origins: Mapping[BlockItem, Origin | None]) -> Iterator[HashedStatement]:
    """The statements as a fingerprint has them. An item with no entry is learned, and None leaves it out."""
    for statement, items in contents:
        words: dict[Origin, list[int]] = {} if items else {Origin.LEARNED: []}
        for item, hashes in items.items():
            if (origin := origins.get(item, Origin.LEARNED)) is not None:
                words.setdefault(origin, []).extend(hashes)
        for origin, its in sorted(words.items()):
            yield HashedStatement(*statement[:3], statement.words or tuple(sorted(its)), origin)


def renamed_senses(
    new: Sequence[str], gone: Mapping[Key, Set[object]], evidence: Callable[[str, Key], Set[object]]
) -> dict[str, Key]:
    """Pairs new names with senses that have gone, where most of their rules and words are the same.

    `gone` has what each of those senses had, and `evidence` gives what a name would have, were it that sense.
    """
    found: dict[str, Key] = {}
    for name in new:
        free = [key for key in gone if key not in found.values()]
        for key in free:
            before, now = gone[key], evidence(name, key)
            # Of senses with no rule or cue, only a single pair can be told to be the same.
            is_only_pair = not before and len(free) == 1 and name == new[-1]
            if 2 * len(before & now) > min(len(before), len(now)) or is_only_pair:
                found[name] = key
                break
    return found
