"""Checks of a file that parses: values that no text can match, which are errors, and warnings.

What `learn` wrote, and nobody changed, raises none.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import islice
from math import inf

from rulewsd.errors import Diagnostic, RulewsdError
from rulewsd.features import LONGEST_ENDING, TARGET, Feature, Near, Nearest, Phrase, Slot
from rulewsd.rules.edits import edits, is_learned_list
from rulewsd.rules.fingerprints import is_sound
from rulewsd.rules.hashing import values_in
from rulewsd.rules.lazy_blocks import UnparsedBlock, stored
from rulewsd.rules.model import (
    And,
    Block,
    Condition,
    Count,
    Header,
    Lists,
    Match,
    Not,
    Or,
    Rule,
    RuleFile,
    Target,
    WordList,
    matches_in,
)
from rulewsd.rules.source import RuleSource, in_order
from rulewsd.rules.spelling import kind_of, quote, reads_lemmas, several_tokens
from rulewsd.text import ENGLISH, Analyser, language_code

ALIKE = 0.8  # difflib's ratio for one slip in five letters

Fault = tuple[str, str]  # message and help
Doubt = tuple[int, str, str, str]  # a line, message, help, and the text to mark


def unmatchable(rules: RuleFile, mistakes: Collection[Diagnostic]) -> list[Diagnostic]:
    """Errors for values that no text can match. With a spaCy model, any value is possible."""
    if rules.header.model:
        return []
    try:
        analyser = rules.header.analyser()
    except RulewsdError as unknown:
        stated, (fault,) = re.search(r"(?im)^[ \t]*LANGUAGE", rules.text), unknown.diagnostics
        line = rules.text.count("\n", 0, stated.start()) + 1 if stated else 0
        found = [(line, fault.message, fault.help, rules.header.language)]
    else:
        parsed = (one for _, one in stored(rules.lists) if isinstance(one, WordList))
        typed = {one.name: one for one in parsed if not one.fingerprint}
        blocks = _touched_blocks(rules, () if mistakes else typed)
        found = [one for block in blocks for one in _impossible_values(block, block.scope(typed), analyser)]
    source, faulty = RuleSource(rules.text, rules.path), {one.line for one in mistakes}
    errors = (source.about(*one) for one in dict.fromkeys(found))
    return [one for one in errors if one.line not in faulty]


def _touched_blocks(rules: RuleFile, own_lists: Collection[str]) -> list[Block]:
    """The blocks that a person had a hand in, or that name one of their lists. The rest stay unparsed."""
    return [
        rules.blocks[target]
        for target, item in stored(rules.blocks)
        if isinstance(item, Block) or (own_lists and not item.shared_lists().isdisjoint(own_lists))
    ]


def _matches(block: Block) -> Iterator[tuple[int, Match]]:
    """The single conditions of a block's rules and cues, each with its statement's line."""
    return ((one.line, match) for _, one in block.conditional() for match in matches_in(one.condition))


def _impossible_values(block: Block, lists: Lists, analyser: Analyser) -> Iterator[Doubt]:
    """The values in a block's sets, and in those of these lists that it names, that no text can match."""
    edited = cache(partial(edits, block))
    for line, match in _matches(block):
        listed, feature = lists.get(match.list_name or ""), match.feature
        values = (listed or match).values
        for value in sorted(values - {""}):
            fault = _fault(feature, value, values, block, analyser)
            if listed and kind_of(feature) == "token" and " " in value:  # the parser refuses this in a set
                fault = several_tokens(value, feature)
            # `learn` may have written the value, from data with other lemmas or targets than ours.
            if fault and not (edited().is_lost or edited().was_learned(Match(feature, frozenset({value})))):
                yield listed.line if listed else line, *fault, quote(value)


def _fault(
    feature: Feature, value: str, others: Collection[str], block: Block, analyser: Analyser
) -> Fault | None:
    """What is wrong with one of a feature's values, which stands among these `others`."""
    word = block.target.word
    if (
        isinstance(feature, Phrase)
        and TARGET not in value.split(" ")
        and not _has_target(value, block, analyser)
    ):
        help = f'mark its place, as in "{TARGET} {value}", or use NEAR'
        return f"this phrase lacks the target, `{word}`", help
    attribute, offset = (feature.attribute, feature.offset) if isinstance(feature, Slot) else ("", None)
    if attribute in ("word", "lemma") and offset == 0 and not _has_target(value, block, analyser):
        message = f"`{feature.name}` is the target, and {quote(value)} is no form of `{word}`"
        return message, "the next token is `[+1]`; if it is a form, add it to FORMS"
    # Without our tags, a nearest word comes from CoNLL-U, and so does its lemma.
    if attribute == "lemma" or (isinstance(feature, Nearest) and analyser.has_tags):
        lemma = analyser.lemma(value)
        if lemma != value and lemma not in others and not analyser.is_lemma(value):
            message = f"{quote(value)} is an inflected form, and `{feature.name}` reads lemmas"
            return message, f"write {quote(lemma)}, or ask for the form itself with `word` or NEAR"
    return None


def _has_target(value: str, block: Block, analyser: Analyser) -> bool:
    """Whether one of a value's tokens can be one of the target's, in any of its forms."""

    def spellings(tokens: list[str]) -> set[str]:
        return {*tokens, *map(analyser.lemma, [*tokens, *map(str.capitalize, tokens)])}

    own = [token for form in (block.target.word, *block.forms.forms) for token in analyser.split(form)]
    return not spellings(own).isdisjoint(spellings(value.split(" ")))


def check_rules(rule_file: RuleFile, errors: Collection[Diagnostic] = ()) -> list[Diagnostic]:
    """The warnings and notes about a file. Its `errors` replace those that are about the same lines."""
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
    found = [source.about(*doubt, severity="warning") for doubt in sorted(set(doubts))]
    found += [source.about(*note, severity="note") for note in islice(notes, 1)]
    faulty = {error.line for error in errors}
    return in_order([*errors, *(one for one in found if one.line not in faulty)])


def lost_entry(target: Target) -> Fault:
    """What to say of a learned block whose fingerprint is missing, damaged or from another run."""
    return (
        f"the `#@` entry of `{target}` is lost or does not fit, so the block is kept as yours",
        "restore the last lines of the file, or delete what was learned in the block, or use --afresh",
    )


def _needs(block: Block, header: Header) -> Iterator[Doubt]:
    """The conditions that will stop `tag` on any input but CoNLL-U."""
    answered = (None, "tags") if language_code(header.language) == ENGLISH else (None,)
    for line, match in () if header.model else _matches(block):
        if match.feature.needs not in answered:
            name = match.feature.name
            message = f"the built-in analyser cannot answer `{name}`, so only CoNLL-U can be tagged"
            yield line, message, 'for raw text, add `ANALYSER spacy "name"`', name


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
        yield from _never_true(statement.condition, statement.line, lists)
    yield from _idle_rules(block.rules, own | set(found.moved), lists)
    for sense, statement in () if header.model else block.conditional():
        for item in [statement] if isinstance(statement, Rule) else values_in(sense, statement):
            if item in own and item.condition:
                yield from _inflected(item.condition, statement.line, header)


def _unused_lists(lists: Iterable[WordList], used: Collection[str]) -> Iterator[Doubt]:
    for one in lists:
        if (name := one.name) not in used:
            yield one.line, f"list `{name}` is never used", f"use it as in `NEAR {name}`, or delete it", ""


def _never_true(condition: Condition | None, line: int, lists: Lists) -> Iterator[Doubt]:
    """Counts that cannot be reached, and empty sets. Deleting words leads to these, so they are no errors."""
    if isinstance(condition, Count):
        most = sum(_most_found(part, lists) for part in condition.parts)
        if most < condition.least and lists.keys() >= {p.list_name for p in condition.parts if p.list_name}:
            message = f"this count asks for {condition.least}, but at most {most} can be found"
            yield line, message, "lower the number, or add words", f"{condition.least} OF"
    elif isinstance(condition, Match):
        if not _values(condition, lists):
            name = condition.list_name
            message = f"list `{name}` is empty" if name else "this set is empty"
            yield line, message, "add a word, or delete the condition", name or "{}"
    elif condition:
        for part in condition.parts:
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

    names = block.sense_names()
    for at, sense in enumerate(names):
        if not any(map(str.isdigit, sense)) and (close := get_close_matches(sense, names[:at], 1, ALIKE)):
            line = next(one.line for one in block.statements() if getattr(one, "sense", None) == sense)
            remedy = "mend the spelling or, if they are two senses, declare each with SENSE"
            yield line, f"the sense `{sense}` is much like `{close[0]}`", remedy, sense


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
    """What a match asks for. The name of an unknown list stands for its values."""
    name = match.list_name
    return frozenset({name}) if name and name not in lists else match.values_in(lists)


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
        return _count_implies(_as_count(a), _as_count(b), lists)
    narrow, wide = a.feature, b.feature
    if isinstance(narrow, Near) and isinstance(wide, Near):
        return (narrow.within or inf) <= (wide.within or inf) and _values(a, lists) <= _values(b, lists)
    return narrow == wide and _values(a, lists) <= _values(b, lists)


def _as_count(condition: Match | Count) -> Count:
    return condition if isinstance(condition, Count) else Count(1, (condition,))


def _count_implies(a: Count, b: Count, lists: Lists) -> bool:
    """Whether a asks for no fewer, and each of its parts implies one of b's: its own, if b needs several."""
    covers = [next((other for other in b.parts if implies(part, other, lists)), None) for part in a.parts]
    return a.least >= b.least and all(covers) and (b.least == 1 or len(set(covers)) == len(covers))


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
