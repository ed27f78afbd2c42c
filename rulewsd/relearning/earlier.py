"""A block of the earlier file: which parts are a person's, and what their deletions bar from coming back."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from rulewsd.features import TARGET
from rulewsd.rules import And, Condition, Count, Match, hashing, matches_in
from rulewsd.rules.edits import Edits, edits
from rulewsd.rules.fingerprints import Kind, meaning
from rulewsd.rules.format1 import Format1Deletions
from rulewsd.rules.hashing import CueValue, ListWord
from rulewsd.rules.model import Block, CueList, Header, Rule, RuleFile, Target, WordList, asked_for, singles


@dataclass(frozen=True)
class EarlierBlock:
    """A word's block in the earlier file, and the person's edits to it.

    `bars_rule` and `bars_word` go to other processes with the word's task, so all this must pickle.
    """

    block: Block
    edits: Edits
    header: Header

    @classmethod
    def of(cls, rules: RuleFile, target: Target) -> "EarlierBlock":
        block = rules.blocks[target]
        if not block.sense_names():  # emptying a block is how a person asks for one word to be learned anew
            block = replace(block, fingerprint="", learned=None)
        return cls(block, edits(block, rules.lists), rules.header)

    @cached_property
    def learned_lists(self) -> dict[str, WordList]:
        return {one.name: one for one in self.block.lists if one not in self.edits.own}

    def own_words(self, word_list: WordList) -> frozenset[str]:
        """The words that the person added to a learned list."""
        return frozenset(one for one in word_list.values if ListWord(word_list.name, one) in self.edits.own)

    @cached_property
    def own_part(self) -> Block:
        """The block with only the person's rules, cues and OTHERWISE, and with no senses."""
        block, is_own = self.block, self.edits.own.__contains__
        cue_lists = (cues_with(one, is_own) for one in block.cue_lists)
        return replace(
            block,
            senses=(),
            rules=tuple(filter(is_own, block.rules)),
            otherwise=block.otherwise if is_own(block.otherwise) else None,
            cue_lists=tuple(one for one in cue_lists if one.cues),
            learned=None,
        )

    def stems_from_learning(self, rule: Rule) -> bool:
        """Whether a rule of the person's was made from learned material, which has seen the training data."""
        return (
            bool(rule.figure and (rule in self.edits.stale or not rule.figure.held_out))
            or self.block.rules.count(rule) > 1
            or any(match.list_name in self.learned_lists for match in matches_in(rule.condition))
            or self.echoes_deleted_rule(rule)
        )

    @cached_property
    def format1(self) -> Format1Deletions:
        return Format1Deletions(self.edits.fingerprint.format1)

    @property
    def has_deletions(self) -> bool:
        return bool(self.edits.deleted or self.format1.hashes)

    @property
    def has_deleted_otherwise(self) -> bool:
        return any(one.kind == Kind.OTHERWISE for one in self.edits.deleted)

    def deleted_words(self, kind: Kind, sense: int | None = None, head: int | None = None) -> set[int]:
        """The hashes of the words that went from, or with, statements of this kind and `sense` or `head`."""
        return {
            word
            for one in self.edits.deleted
            if one.kind == kind and sense in (None, one.sense) and head in (None, one.head)
            for word in one.words
        }

    def is_deleted_sense(self, name: str) -> bool:
        key = self.edits.hasher.sense(name)
        deleted = (one.sense for one in self.edits.deleted if one.kind == Kind.SENSE)
        return key in deleted or self.format1.has_sense(key)

    def is_deleted_form(self, form: str) -> bool:
        """Whether this form of the word, or ONLY, was deleted."""
        hashed = hashing.form_hash(form, self.block.target.word)
        return self.format1.has_form(form) or hashed in self.deleted_words(Kind.FORMS)

    def is_deleted_everywhere(self, value: str) -> bool:
        """Whether the person deleted this value, or a word of it, and left it nowhere in the block."""
        words = self._spellings(value) - self._standing_words
        return value in words and any(self._is_deleted_word(word, "NEAR", None) for word in words)

    def echoes_deleted_rule(self, rule: Rule) -> bool:
        """Whether a deleted rule of the same sense asked for any of the words or lists that this one does."""
        key = self.edits.hasher.sense(rule.sense)
        values = ((value, one.feature.name) for one in asked_for(rule.condition) for value in one.values)
        shared = self.deleted_words(Kind.RULE, sense=key) & hashing.condition_hashes(rule.condition)
        return bool(shared) or any(self.format1.has_word(value, feature, key) for value, feature in values)

    def bars_rule(self, sense: str, condition: Condition) -> bool:
        """Whether a rule is or resembles one that the person deleted, and narrows none that stands."""
        if (rule := Rule(condition, sense)) in self.block.rules:
            return False
        hashed = self.edits.hasher.rule(rule)
        standing = (one.condition for one in self.block.rules if one.sense == sense)
        return (
            any(one.identity == hashed for one in self.edits.deleted)
            or self.format1.has_statement("IF", hashed.sense, condition)
            or any(self._is_deleted(sense, one) for match in asked_for(condition) for one in singles(match))
            or (self.echoes_deleted_rule(rule) and not any(_narrows(condition, one) for one in standing))
        )

    def bars_word(self, sense: str, match: Match | None) -> bool:
        """Whether a single value, or ALWAYS, was deleted, or has the person's own points already."""
        return (sense, match) in self._own_cues or self._is_deleted(sense, match)

    def _is_deleted(self, sense: str, match: Match | None) -> bool:
        if not self.has_deletions or (sense, match) in self._standing_values:
            return False
        key = self.edits.hasher.sense(sense)
        if match is None or match.list_name:
            is_old = self.format1.has_statement("CUE", key, match)
            return is_old or hashing.word_hash(meaning(match)) in self._deleted_by_sense[key]
        (value,), is_word = match.values, hashing.is_about_words(match)
        words = self._spellings(value) if is_word else [value]
        return (
            not self._deleted_by_sense[key].isdisjoint(hashing.match_hashes(match))
            or any(self._is_deleted_word(word, match.feature.name, key) for word in words)
            or (is_word and self.is_deleted_everywhere(value))
        )

    def _is_deleted_word(self, word: str, feature: str, sense: int | None) -> bool:
        is_deleted = not self._deleted_by_sense[sense].isdisjoint(hashing.hashes_with(word))
        return is_deleted or self.format1.has_word(word, feature, sense)

    def _spellings(self, value: str) -> set[str]:
        """A value, its words, and their lemmas."""
        words = set(value.split(" ")) - {TARGET}
        return {value, *words, *map(self.header.analyser().lemma, words)}

    @cached_property
    def _deleted_by_sense(self) -> dict[int | None, set[int]]:
        """The hashes of the deleted words. Those of all senses are under None."""
        found: dict[int | None, set[int]] = defaultdict(set)
        for one in self.edits.deleted:
            for key in (one.sense, None) if one.kind != Kind.FORMS else ():
                found[key].update(one.words)
        return found

    @cached_property
    def _standing_values(self) -> set[tuple[str, Match | None]]:
        """Each single value, list and ALWAYS that the block asks for, with its sense."""
        lists, found = {one.name: one.values for one in self.block.lists}, set[tuple[str, Match | None]]()
        for sense, statement in self.block.conditional():
            if statement.condition is None:
                found.add((sense, None))
            for match in asked_for(statement.condition):
                values = lists.get(match.list_name or "", match.values)
                found.update((sense, one) for one in (match, *singles(Match(match.feature, values))))
        return found

    @cached_property
    def _standing_words(self) -> set[str]:
        named = self.block.list_names()
        lists = [one for one in self.block.lists if one.name in named or one in self.edits.own]
        values = all_values(replace(self.block, lists=tuple(lists)))
        return values.union(*(value.split(" ") for value in values))

    @cached_property
    def _own_cues(self) -> set[tuple[str, Condition | None]]:
        return {(one.sense, one.condition) for one in self.edits.own if isinstance(one, CueValue)}


def all_values(block: Block) -> set[str]:
    """Every value in a block's conditions and lists."""
    return set[str]().union(*(one.values for one in block.matches()), *(one.values for one in block.lists))


def cues_with(listed: CueList, is_wanted: Callable[[CueValue], bool]) -> CueList:
    """A sense's cues with only the wanted values, and without the lines that have none."""
    kept = []
    for cue in listed.cues:
        wanted = [one.condition for one in hashing.values_in(listed.sense, cue) if is_wanted(one)]
        if wanted and isinstance(cue.condition, Match):
            values = frozenset(value for one in wanted if isinstance(one, Match) for value in one.values)
            kept.append(replace(cue, condition=replace(cue.condition, values=values)))
        elif wanted:
            kept.append(cue)
    return replace(listed, cues=tuple(kept))


def parts_of(condition: Condition) -> list[Condition]:
    """The conditions that must all hold. A single one is given as a count of at least one."""
    parts = condition.parts if isinstance(condition, And) else (condition,)
    return [Count(1, (part,)) if isinstance(part, Match) else part for part in parts]


def _narrows(condition: Condition, other: Condition) -> bool:
    """Whether a condition has every part of another, with counts that are no lower."""

    def implies(narrow: Condition, wide: Condition) -> bool:
        if isinstance(narrow, Count) and isinstance(wide, Count):
            return narrow.least >= wide.least and lists(narrow) <= lists(wide)
        return narrow == wide

    def lists(count: Count) -> set[Match]:
        """Where a count has lists, its short sets may come and go."""
        return {one for one in count.parts if one.list_name} or set(count.parts)

    return all(any(implies(part, one) for part in parts_of(condition)) for one in parts_of(other))
