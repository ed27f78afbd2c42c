"""Checks of a file that parses: values that no text can match, which are errors, and warnings.

What `learn` wrote, and nobody changed, raises none.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from rulewsd.errors import Diagnostic, RulewsdError
from rulewsd.features import LONGEST_ENDING, TARGET, Feature, Near, Nearest, Phrase, Slot
from rulewsd.rules.edits import Edits, edits, is_learned_list
from rulewsd.rules.fingerprints import is_sound
from rulewsd.rules.hashing import values_in
from rulewsd.rules.lazy_blocks import UnparsedBlock, stored
from rulewsd.rules.model import (
    UNTAGGED,
    And,
    Block,
    Condition,
    Count,
    CueList,
    Header,
    Lists,
    Match,
    Not,
    Or,
    Otherwise,
    Rule,
    RuleFile,
    Target,
    WordList,
    matches_in,
)
from rulewsd.rules.source import RuleSource
from rulewsd.rules.spelling import kind_of, quote, reads_lemmas, several_tokens
from rulewsd.text import ENGLISH, Analyser, language_code

ALIKE = 0.8  # difflib's ratio for one slip in five letters

Fault = tuple[str, str]  # message and help
Doubt = tuple[int, str, str, str]  # line, message, help, and the text to mark

_LANGUAGE = re.compile(r"^[ \t]*LANGUAGE", re.MULTILINE | re.IGNORECASE)


def unmatchable(rules: RuleFile, mistakes: Collection[Diagnostic]) -> list[Diagnostic]:
    """Errors for values that no text can match. With a spaCy model, any value is possible."""
    if rules.header.model:
        return []
    source, faulty = RuleSource(rules.text, rules.path), {one.line for one in mistakes}
    try:
        analyser = rules.header.analyser()
    except RulewsdError as unknown:
        stated, (fault,) = _LANGUAGE.search(rules.text), unknown.diagnostics
        line = rules.text.count("\n", 0, stated.start()) + 1 if stated else 0
        found = [source.about(line, fault.message, fault.help, rules.header.language)]
    else:
        lists = {
            n: i for n, i in stored(rules.lists) if not isinstance(i, UnparsedBlock) and not i.fingerprint
        }
        blocks = _touched_blocks(rules, () if mistakes else lists)
        found = [one for block in blocks for one in _ValueChecker(block, analyser, source).mistakes(lists)]
    return [one for one in dict.fromkeys(found) if one.line not in faulty]


def _touched_blocks(rules: RuleFile, own_lists: Collection[str]) -> list[Block]:
    """The blocks that a person had a hand in, or that name one of their lists. The rest stay unparsed."""
    return [
        rules.blocks[target]
        for target, item in stored(rules.blocks)
        if not isinstance(item, UnparsedBlock)
        or (own_lists and not item.shared_lists().isdisjoint(own_lists))
    ]


@dataclass(frozen=True)
class _ValueChecker:
    """Finds the values of one block that no text can match."""

    block: Block
    analyser: Analyser
    source: RuleSource

    def mistakes(self, shared: Lists) -> Iterator[Diagnostic]:
        """Errors in the block's sets and lists, and in the `shared` lists that it names."""
        lists = self.block.scope(shared)
        for _, statement in self.block.conditional():
            for match in matches_in(statement.condition) if statement.condition else ():
                listed, feature = lists.get(match.list_name or ""), match.feature
                values, line = (listed.values, listed.line) if listed else (match.values, statement.line)
                for value in sorted(values):
                    too_long = listed and kind_of(feature) == "token" and " " in value
                    fault = (
                        several_tokens(value, feature) if too_long else self._fault(feature, value, values)
                    )
                    if fault and not self._was_learned(feature, value):
                        yield self.source.about(line, *fault, quote(value))

    def _fault(self, feature: Feature, value: str, others: Collection[str]) -> Fault | None:
        word = self.block.target.word
        if not value:
            return None
        if isinstance(feature, Phrase):
            parts = value.split(" ")
            if TARGET in parts or any(map(self._is_target, parts)):
                return None
            return (
                f"this phrase lacks the target, `{word}`",
                f'mark its place, as in "{TARGET} {value}", or use NEAR',
            )
        if feature in (Slot("word", 0), Slot("lemma", 0)) and not self._is_target(value):
            message = f"`{feature.name}` is the target, and {quote(value)} is no form of `{word}`"
            return message, "the next token is `[+1]`; if it is a form, add it to FORMS"
        if self._reads_our_lemmas(feature):
            lemma = self.analyser.lemma(value)
            if lemma != value and lemma not in others and not self.analyser.is_lemma(value):
                message = f"{quote(value)} is an inflected form, and `{feature.name}` reads lemmas"
                return message, f"write {quote(lemma)}, or ask for the form itself with `word` or NEAR"
        return None

    def _reads_our_lemmas(self, feature: Feature) -> bool:
        """Whether the feature's values are the built-in analyser's lemmas, and not those of CoNLL-U."""
        if isinstance(feature, Nearest):
            return self.analyser.has_tags
        return isinstance(feature, Slot) and feature.attribute == "lemma"

    def _is_target(self, token: str) -> bool:
        return not self._target_tokens.isdisjoint(self._spellings(token))

    @cached_property
    def _target_tokens(self) -> set[str]:
        forms = (self.block.target.word, *self.block.forms.forms)
        return {
            one for form in forms for token in self.analyser.split(form) for one in self._spellings(token)
        }

    def _spellings(self, token: str) -> set[str]:
        return {token, self.analyser.lemma(token), self.analyser.lemma(token.capitalize())}

    def _was_learned(self, feature: Feature, value: str) -> bool:
        """Whether `learn` may have written the value, from data with other lemmas or targets than ours."""
        return self._edits.is_lost or self._edits.was_learned(Match(feature, frozenset({value})))

    @cached_property
    def _edits(self) -> Edits:
        return edits(self.block)


def check_rules(rule_file: RuleFile) -> list[Diagnostic]:
    """The warnings and notes about a file that has no errors."""
    lists = {name: one for name, one in rule_file.lists.items() if not is_learned_list(one)}
    blocks = _touched_blocks(rule_file, lists)
    blocks += (
        rule_file.blocks[target]
        for target, item in stored(rule_file.blocks)
        if isinstance(item, UnparsedBlock) and not is_sound(target, item.fingerprint)
    )
    source = RuleSource(rule_file.text, rule_file.path)
    doubts = [doubt for block in blocks for doubt in _doubts(block, rule_file)]
    used = {name for block in blocks for name in block.list_names() if name not in block.scope({})}
    doubts += _unused_lists(lists.values(), used)
    notes = (note for block in blocks for note in _needs(block, rule_file.header))
    return [
        *(source.about(*doubt, severity="warning") for doubt in sorted(set(doubts))),
        *(source.about(*note, severity="note") for note in islice(notes, 1)),
    ]


def lost_entry(target: Target) -> Fault:
    """What to say of a learned block whose fingerprint is missing, damaged or from another run."""
    return (
        f"the `#@` entry of `{target}` is lost or does not fit, so the block is kept as yours",
        "restore the last lines of the file, or delete what was learned in the block, or use --afresh",
    )


def _needs(block: Block, header: Header) -> Iterator[Doubt]:
    """The conditions that will stop `tag` on any input but CoNLL-U."""
    answered = (None, "tags") if language_code(header.language) == ENGLISH else (None,)
    for _, statement in () if header.model else block.conditional():
        for match in matches_in(statement.condition) if statement.condition else ():
            if match.feature.needs not in answered:
                name, remedy = match.feature.name, 'for raw text, add `ANALYSER spacy "name"`'
                message = f"the built-in analyser cannot answer `{name}`, so only CoNLL-U can be tagged"
                yield statement.line, message, remedy, name


def _doubts(block: Block, rule_file: RuleFile) -> Iterator[Doubt]:
    found, header = edits(block, rule_file.lists), rule_file.header
    if found.is_lost:
        yield block.line, *lost_entry(block.target), ""
    for stale in () if found.is_lost else (*found.stale, *found.shifted):
        yield stale.line, "the figure is stale after an edit", "learn again, or delete it", "# right"
    if not block.senses:
        yield from _misspelt_senses(block)
    own, lists = set(found.own), block.scope(rule_file.lists)
    yield from _unused_lists(block.lists, block.list_names())
    if block.forms.only and not block.forms.forms:
        yield block.forms.line, "ONLY FORMS is empty, so the word is never found", "list its forms", ""
    for _, statement in block.conditional():
        yield from _never_true(statement.condition, statement.line, lists) if statement.condition else ()
    yield from _idle_rules(block.rules, own | set(found.moved), lists)
    for sense, statement in () if header.model else block.conditional():
        for item in [statement] if isinstance(statement, Rule) else values_in(sense, statement):
            if item in own and item.condition:
                yield from _inflected(item.condition, statement.line, header)


def _unused_lists(lists: Iterable[WordList], used: Collection[str]) -> Iterator[Doubt]:
    for one in lists:
        if one.name not in used:
            yield (
                one.line,
                f"list `{one.name}` is never used",
                f"use it as in `NEAR {one.name}`, or delete it",
                "",
            )


def _never_true(condition: Condition, line: int, lists: Lists) -> Iterator[Doubt]:
    """Counts that cannot be reached, and empty sets. Deleting words leads to these, so they are no errors."""
    if isinstance(condition, Count):
        most = sum(_most_found(part, lists) for part in condition.parts)
        if most < condition.least and lists.keys() >= {p.list_name for p in condition.parts if p.list_name}:
            message = f"this count asks for {condition.least}, but at most {most} can be found"
            yield line, message, "lower the number, or add words", f"{condition.least} OF"
    elif isinstance(condition, Match):
        if not _values(condition, lists):
            empty = f"list `{condition.list_name}`" if condition.list_name else "this set"
            yield (
                line,
                f"{empty} is empty",
                "add a word, or delete the condition",
                condition.list_name or "{}",
            )
    else:
        for part in (condition.part,) if isinstance(condition, Not) else condition.parts:
            yield from _never_true(part, line, lists)


def _most_found(match: Match, lists: Lists) -> int:
    """How many of its values a match can find at once."""
    feature, count = match.feature, len(_values(match, lists))
    if isinstance(feature, Slot) and feature.offset:  # the target itself may be several tokens
        return min(count, LONGEST_ENDING if feature.attribute == "ending" else 1)
    return min(count, 1) if isinstance(feature, Nearest) else count


def _misspelt_senses(block: Block) -> Iterator[Doubt]:
    """Undeclared senses that look like slips for each other. Numbered senses are meant to look alike."""
    from difflib import get_close_matches

    seen: list[str] = []
    for statement in block.statements():
        if isinstance(statement, Rule | Otherwise | CueList) and (sense := statement.sense) not in (
            *seen,
            UNTAGGED,
        ):
            if not any(map(str.isdigit, sense)) and (close := get_close_matches(sense, seen, 1, ALIKE)):
                remedy = "mend the spelling or, if they are two senses, declare each with SENSE"
                yield statement.line, f"the sense `{sense}` is much like `{close[0]}`", remedy, sense
            seen.append(sense)


def _idle_rules(rules: Sequence[Rule], theirs: Collection[object], lists: Lists) -> Iterator[Doubt]:
    """Rules that contradict themselves or are shadowed. Only rules that share a value are compared."""
    places: dict[str, list[int]] = defaultdict(list)
    for at, rule in enumerate(rules):
        values = {value for match in matches_in(rule.condition) for value in _values(match, lists)}
        above = (rules[place] for place in sorted({place for value in values for place in places[value]}))
        rivals = (earlier for earlier in above if rule in theirs or earlier in theirs)
        if rule in theirs and _contradicts(rule.condition, lists):
            yield rule.line, "this rule contradicts itself", "no text can meet all its conditions", ""
        elif first := next((r for r in rivals if implies(rule.condition, r.condition, lists)), None):
            if first == rule:
                yield rule.line, f"this rule duplicates the one on line {first.line}", "delete one", ""
            else:
                yield rule.line, f"this rule is shadowed by line {first.line}", "move it above that rule", ""
        for value in values:
            places[value].append(at)


def _inflected(condition: Condition, line: int, header: Header) -> Iterator[Doubt]:
    for match in matches_in(condition):
        for value in match.values if reads_lemmas(match.feature) else ():
            if (lemma := header.analyser().lemma(value)) != value:
                message = f'"{value}" is an inflected form, and `{match.feature.name}` reads lemmas'
                yield line, message, f'did you mean "{lemma}"?', f'"{value}"'


def _values(match: Match, lists: Lists) -> frozenset[str]:
    if match.list_name is None:
        return match.values
    return lists[match.list_name].values if match.list_name in lists else frozenset({match.list_name})


def implies(a: Condition, b: Condition, lists: Lists) -> bool:
    """Whether b surely holds whenever a does. It may miss an implication, but never invents one."""
    if isinstance(b, And):
        return all(implies(a, part, lists) for part in b.parts)
    if isinstance(a, Or):
        return all(implies(part, b, lists) for part in a.parts)
    if isinstance(a, And):
        return any(implies(part, b, lists) for part in a.parts)
    if isinstance(b, Or):
        return any(implies(a, part, lists) for part in b.parts)
    if isinstance(a, Not) or isinstance(b, Not):
        return isinstance(a, Not) and isinstance(b, Not) and implies(b.part, a.part, lists)
    if isinstance(a, Count) or isinstance(b, Count):
        (more, parts), (fewer, others) = (
            (c.least, c.parts) if isinstance(c, Count) else (1, (c,)) for c in (a, b)
        )
        covers = [next((other for other in others if implies(part, other, lists)), None) for part in parts]
        return more >= fewer and all(covers) and (fewer == 1 or len(set(covers)) == len(covers))
    narrow, wide = a.feature, b.feature
    nearer = isinstance(narrow, Near) and isinstance(wide, Near) and _within(narrow) <= _within(wide)
    return (narrow == wide or nearer) and _values(a, lists) <= _values(b, lists)


def _within(near: Near) -> float:
    return near.within or float("inf")


def _contradicts(condition: Condition, lists: Lists) -> bool:
    parts = condition.parts if isinstance(condition, And) else (condition,)
    if any(isinstance(part, Not) and implies(condition, part.part, lists) for part in parts):
        return True
    possible: dict[Slot, frozenset[str]] = {}
    for part in parts:
        # The target may be several tokens, and a token has several endings.
        slot = part.feature if isinstance(part, Match) else None
        if isinstance(part, Match) and isinstance(slot, Slot) and slot.offset and slot.attribute != "ending":
            possible[slot] = possible.get(slot, _values(part, lists)) & _values(part, lists)
    return not all(possible.values())
