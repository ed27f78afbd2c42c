"""A block's stamp: hashes of what it said when it was learned, by meaning and not by spelling.

A stamp is a check on itself, and then fields such as `r=AAAAABBBBB`: a letter, and hashes.

    r  every rule, in order
    l  the forms, and that there was an OTHERWISE
    p  cue values with their points, the OTHERWISE, descriptions and lists
    o  what was the person's;  m: rules that they had moved;  d: what they had deleted
    s  once for each sense: its key, and its rules and cue values
    w  once for each learned rule, deleted or not: the rule, and the words that it asks for
    n  once for each name that the person gave a sense: the name, and the sense's key
    c  the number of examples, in digits;  x: a sample of them. See `training`
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from rulewsd.features import Slot
from rulewsd.rules.ledger import EDITED, digest, key_of
from rulewsd.rules.model import Block, Condition, Match, Not, Otherwise, Rule, Sense, Target, WordList
from rulewsd.rules.spelling import kind_of

HASH = 5  # characters, or 30 bits
KEPT_EDITS = (" o=", " m=")  # how the fields open that hold what a person wrote or moved

Fields = Mapping[str, list[list[str]]]


class CueValue(NamedTuple):
    """One cue: a single value of a plain condition, or else a whole condition, or None for ALWAYS."""

    sense: str
    condition: Condition | None
    points: int = 0


Item = Rule | CueValue | Sense | Otherwise | str  # a string is a form


def hash_of(*parts: str) -> str:
    return digest("\0".join(parts), HASH)


@lru_cache(1 << 10)  # many blocks name the same long list
def list_state(word_list: WordList) -> str:
    return hash_of("LIST", word_list.name, *sorted(word_list.values))


@dataclass(frozen=True)
class Hasher:
    """A sense counts by its key, the hash of its earliest name, so renaming it changes nothing else."""

    word: str = ""
    renamed: Mapping[str, str] = field(default_factory=dict)  # keys, by the hashes of later names

    def key(self, sense: str) -> str:
        name = hash_of("SENSE", sense)
        return self.renamed.get(name, name)

    def identity(self, item: Item) -> str:
        """What stays the same when points, a description or the default are changed."""
        if isinstance(item, Rule | CueValue):
            kind = "IF" if isinstance(item, Rule) else "CUE"
            return hash_of(kind, self.key(item.sense), _meaning(item.condition))
        if isinstance(item, Otherwise):
            return hash_of("OTHERWISE")
        return self.key(item.name) if isinstance(item, Sense) else hash_of("FORM", item)

    def state(self, item: Item) -> str:
        identity = self.identity(item)
        if isinstance(item, Otherwise):
            return hash_of(identity, self.key(item.sense), "CUES" * item.cues)
        if isinstance(item, CueValue | Sense):
            return hash_of(identity, item.description if isinstance(item, Sense) else str(item.points))
        return identity

    def cues(self, block: Block) -> Iterator[tuple[str, str, str]]:
        """For each cue value, its sense's key, its identity and its state, with no object made for it."""
        for listed in block.cue_lists:
            key = self.key(listed.sense)
            for cue in listed.cues:
                points = str(cue.points)
                for meaning in _meanings_by_value(cue.condition):
                    identity = hash_of("CUE", key, meaning)
                    yield key, identity, hash_of(identity, points)

    def words(self, sense: str, condition: Condition) -> set[str]:
        """The words that a condition asks for, at whatever place. Other values count with their feature."""
        key = self.key(sense)
        signed = list(_signed(condition))
        wanted = [match for match, is_wanted in signed if is_wanted]
        matches = wanted or [match for match, _ in signed]
        return {hash_of(key, "NOT" * (not wanted), word) for match in matches for word in self._asked(match)}

    def _asked(self, match: Match) -> Iterator[str]:
        feature = match.feature
        of_context = kind_of(feature) in ("token", "tokens") and feature != Slot("word", 0)
        if match.list_name:
            yield f"LIST {match.list_name}"
        for value in match.values:
            words = [word for word in value.split() if word != self.word.lower()] if of_context else []
            yield from words or [f"{feature.name} {value}"]


def _signed(condition: Condition, wanted: bool = True) -> Iterator[tuple[Match, bool]]:
    if isinstance(condition, Match):
        yield condition, wanted
    elif isinstance(condition, Not):
        yield from _signed(condition.part, not wanted)
    else:
        for part in condition.parts:
            yield from _signed(part, wanted)


def _meaning(condition: Condition | None) -> str:
    if condition is None:
        return "ALWAYS"
    if isinstance(condition, Match):
        return "\1".join([condition.feature.name, condition.list_name or "", *sorted(condition.values)])
    parts = (condition.part,) if isinstance(condition, Not) else condition.parts
    return f"{type(condition).__name__}({chr(2).join(sorted(map(_meaning, parts)))})"


def _meanings_by_value(condition: Condition | None) -> list[str]:
    if isinstance(condition, Match) and not condition.list_name:
        asked = _meaning(Match(condition.feature))
        return [f"{asked}\1{value}" for value in condition.values]
    return [_meaning(condition)]


def read_stamp(block: Block) -> Fields:
    """Each letter's fields. There are none where the stamp is lost or damaged."""
    check, _, body = block.stamp.partition(EDITED)[0].partition(" ")
    fields = defaultdict(list)
    for one in body.split() if check == hash_of(key_of(block.target), body) else ():
        fields[one[0]].append([one[at : at + HASH] for at in range(2, len(one), HASH)])
    return dict(fields)


def write_stamp(target: Target, fields: Iterable[tuple[str, Iterable[str]]]) -> str:
    spelt = ((letter, "".join(hashes)) for letter, hashes in fields)
    body = " ".join(f"{letter}={hashes}" for letter, hashes in spelt if hashes)
    return f"{hash_of(key_of(target), body)} {body}"
