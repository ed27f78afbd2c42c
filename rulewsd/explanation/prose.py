"""Conditions and figures in plain words. "It" is always the target."""

import re
from collections.abc import Callable, Sequence

from rulewsd.errors import counted
from rulewsd.features import (
    NOTHING,
    TARGET,
    Dependency,
    DocumentFeature,
    Feature,
    Near,
    Nearest,
    Phrase,
    Slot,
)
from rulewsd.rules.model import UNTAGGED, And, Condition, Count, Figure, Lists, Match, Not

Clause = tuple[str, list[str]]  # its text, and the hints that it counts

NO_SENSE = "no sense"
PLACES = {0: "it", +1: "the next word", -1: "the previous word"}
ORDINALS = {2: "second word", 3: "third word", 4: "fourth word", 5: "fifth word"}
PARTS_OF_SPEECH = {
    "NOUN": "a noun",
    "PROPN": "a proper noun",
    "VERB": "a verb",
    "AUX": "an auxiliary",
    "ADJ": "an adjective",
    "ADV": "an adverb",
    "ADP": "a preposition",
    "DET": "a determiner",
    "PRON": "a pronoun",
    "NUM": "a numeral",
    "CCONJ": "a coordinating conjunction",
    "SCONJ": "a subordinating conjunction",
    "PART": "a particle",
    "INTJ": "an interjection",
    "SYM": "a symbol",
    "PUNCT": "punctuation",
    "X": "of no known class",
}
SHAPES = {
    "lower": "in lower case",
    "upper": "in capitals",
    "mixed": "in mixed case",
    "caseless": "in a script without case",
    "number": "a number",
    "alphanumeric": "a mix of letters and digits",
    "punctuation": "without letters or digits",
}
ATTRIBUTES = {"lemma": "lemma", "pos": "part of speech", "shape": "shape", "ending": "ending"}
_UNSPACED = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"  # Chinese and Japanese
_CHARACTERS = re.compile(f"[{_UNSPACED}]")
_TOKEN_GAP = re.compile(f"(?<=[{_UNSPACED}]) | (?=[{_UNSPACED}])")
# A list named sauce_words is "the sauce words".
_LIST_NAME = re.compile(r"(.+?)_((?:key_?)?(?:words|neighbours|phrases))")
RELATIVES = {
    "relation": "relation to its head",
    "noun_modifier": "modifying noun",
    "clause": "modifying clause's verb",
    "head_subject": "head's subject",
    "head_object": "head's object",
    "clause_subject": "modifying clause's subject",
    "clause_object": "modifying clause's object",
}


def say(condition: Condition | None, lists: Lists, most: int | None = None) -> str:
    """A condition as a clause, with at most so many values of each set. None is `ALWAYS`.

    A list gives its values in their written order. With `most=0` it is only named, and sets are given whole.

    >>> say(Not(Match(Slot("lemma", +1), frozenset({"rate"}))), {})
    'the next word is not a form of “rate”'
    """
    if condition is None:
        return "always"
    return in_one_line(*_clause(condition, lists, most, negated=False, nested=False))


def say_figure(figure: Figure | None) -> str:
    """How often something was right, and on what."""
    if figure is None:
        return ""
    return f"right {figure.right} of {figure.total} {'held-out' if figure.held_out else 'training'} cases"


def say_sense(sense: str) -> str:
    """The outcome of a rule."""
    return NO_SENSE if sense == UNTAGGED else sense


def say_line(line: int, file: str = "") -> str:
    """Where a statement stands: `bank.rules:12`, or "line 12" where no file is named."""
    return f"{file}:{line}" if file and line else f"line {line}" if line else file


def say_lead(lead: int) -> str:
    """How a sense won on the cues."""
    return f"it leads by {counted(lead, 'point')}" if lead else "it ties, and is listed first"


def in_quotes(value: str) -> str:
    return f"“{written(value)}”"


def written(value: str) -> str:
    """A value as it stands in text, where Chinese and Japanese have no spaces between their tokens."""
    return _TOKEN_GAP.sub("", value)


def outline(condition: Condition, lists: Lists, most: int | None = None) -> list[Clause]:
    """A condition as clauses that all have to hold, each with the hints that it counts, to set out in lines.

    One that counts no hints stays a single clause.
    """
    parts = condition.parts if isinstance(condition, And) else (condition,)
    clauses = [_clause(part, lists, most, negated=False, nested=True) for part in parts]
    return clauses if any(hints for _, hints in clauses) else [(say(condition, lists, most), [])]


def say_found(count: Count, found: Sequence[Sequence[str]], lists: Lists) -> Clause:
    """What a count found, given the values that each of its parts found: a clause and its facts."""
    total = sum(map(len, found))
    if not total:
        if len(count.parts) == 1:
            return say(Not(count.parts[0]), lists, 0 if count.parts[0].list_name else None), []
        return "none of these hints is found", [_single(part, lists, 0, False) for part in count.parts]
    short = total < count.least
    amount, needed = f"{'only ' * short}{total}", f", where it takes {count.least}" * short
    if near := _only_near(count):
        of = _list_title(near.list_name) if near.list_name else "its words"
        words = ", ".join(map(in_quotes, found[0]))
        return f"{amount} of {of} {_be(total)} {_where(near, lists)}{needed}: {words}", []
    facts = [say_values(part, own, lists) for part, own in zip(count.parts, found, strict=True) if own]
    return f"{amount} {'hint is' if total == 1 else 'hints are'} found{needed}", facts


def say_values(match: Match, values: Sequence[str], lists: Lists) -> str:
    """That these values of a single condition were found."""
    names = _joined(list(map(_namer(match.feature), values)), "and")
    if isinstance(match.feature, Near):
        said = f"{names} {_be(len(values))} {_where(match, lists)}"
    elif isinstance(match.feature, Phrase):
        said = f"it is in the phrase{'s' * (len(values) > 1)} {names}"
    else:
        said = ", and ".join(say(Match(match.feature, frozenset({value})), lists) for value in values)
    return f"{said} (from {_list_title(match.list_name)})" if match.list_name else said


def in_one_line(clause: str, items: Sequence[str]) -> str:
    """A clause and what it introduces."""
    return f"{clause} ({'; '.join(items)})" if items else clause


def ordered_values(match: Match, lists: Lists) -> list[str]:
    """A condition's values: a list's in their written order, and any others alphabetically."""
    return lists[match.list_name].ordered() if match.list_name else sorted(match.values)


def _clause(condition: Condition, lists: Lists, most: int | None, *, negated: bool, nested: bool) -> Clause:
    if isinstance(condition, Match):
        return _single(condition, lists, most, negated), []
    if isinstance(condition, Not):
        return _clause(condition.part, lists, most, negated=not negated, nested=nested)
    if isinstance(condition, Count):
        return _count(condition, lists, most, negated)
    # A negation moves inwards, by De Morgan's laws: "not (a or b)" reads as "not a, and not b".
    joint = ", and " if isinstance(condition, And) != negated else ", or "
    parts = (_clause(part, lists, most, negated=negated, nested=True) for part in condition.parts)
    clause = joint.join(in_one_line(*part) for part in parts)
    return f"({clause})" if nested else clause, []


def _count(count: Count, lists: Lists, most: int | None, negated: bool) -> Clause:
    amount = f"{'fewer than' if negated else 'at least'} {count.least}"
    if near := _only_near(count):
        names = _some(list(map(in_quotes, ordered_values(near, lists))), most, "and")
        words = f"{_list_title(near.list_name)}{f' ({names})' * (most != 0)}" if near.list_name else names
        return f"{amount} of {words} {_be(count.least)} {_where(near, lists)}", []
    hints = [_single(part, lists, most, negated=False) for part in count.parts]
    if count.least == 1:
        return f"{'none' if negated else 'any'} of these hints is found", hints
    return f"{amount} of these hints are found, counting each word", hints


def _only_near(count: Count) -> Match | None:
    """The part of a count that is written `NEAR 2 OF list`."""
    return count.parts[0] if len(count.parts) == 1 and isinstance(count.parts[0].feature, Near) else None


def _single(match: Match, lists: Lists, most: int | None, negated: bool) -> str:
    feature, values = match.feature, ordered_values(match, lists)
    words = [value for value in values if value != NOTHING]
    clauses = [_absence(feature, negated)] if NOTHING in values else []
    if words or not clauses or match.list_name:
        choice = _some(list(map(_namer(feature), words)), most, "or")
        if match.list_name:
            choice = f"one of {_list_title(match.list_name)}{f' ({choice})' * (most != 0)}"
        clauses.insert(0, _presence(match, lists, choice, negated, len(words) > 1))
    return clauses[0] if len(clauses) == 1 else f"({(', and ' if negated else ', or ').join(clauses)})"


def _list_title(name: str) -> str:
    found = _LIST_NAME.fullmatch(name)
    return f"the {found[1]} {found[2].replace('_', ' ')}" if found else f"the list {name}"


def _namer(feature: Feature) -> Callable[[str], str]:
    match feature:
        case Slot(attribute="pos"):
            return lambda tag: PARTS_OF_SPEECH.get(tag, tag)
        case Slot(attribute="shape"):
            return lambda shape: SHAPES.get(shape, shape)
        case Slot(attribute="ending"):
            return lambda ending: in_quotes(f"-{ending}")
        case Phrase():
            return lambda phrase: in_quotes(" ".join("__" if w == TARGET else w for w in phrase.split(" ")))
    return in_quotes


def _some(names: Sequence[str], most: int | None, conjunction: str) -> str:
    if most and len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most} others"]
    return _joined(names, conjunction) or "nothing"


def _joined(names: Sequence[str], conjunction: str) -> str:
    return f"{', '.join(names[:-1])} {conjunction} {names[-1]}" if len(names) > 1 else "".join(names)


def _be(number: int) -> str:
    return "is" if number == 1 else "are"


def _unit(match: Match, lists: Lists) -> str:
    """What a condition's distances are counted in."""
    return "character" if any(map(_CHARACTERS.match, ordered_values(match, lists))) else "word"


def _where(match: Match, lists: Lists) -> str:
    assert isinstance(match.feature, Near)
    within = match.feature.within
    return "nearby" if within is None else f"within {counted(within, _unit(match, lists))}"


def _presence(match: Match, lists: Lists, choice: str, negated: bool, several: bool) -> str:
    feature, unit = match.feature, _unit(match, lists)
    is_, listed = "is not" if negated else "is", choice.startswith("one of ")
    match feature:
        case Near() if negated and listed:
            return f"none of {choice.removeprefix('one of ')} is {_where(match, lists)}"
        case Near() if negated and several:
            return f"there is no {choice} {_where(match, lists)}"
        case Near():
            return f"{choice} {is_} {_where(match, lists)}"
        case DocumentFeature(kind="section"):
            return f"it {is_} in a section headed {choice}"
        case DocumentFeature():
            return f"the document has {'not ' * negated}defined it as {choice}"
        case Phrase() if listed:
            return f"it {is_} in {choice}"
        case Phrase():
            return f"it {is_} in the phrase {choice}"
        case Slot(attribute="ending"):
            return f"{_subject(feature, unit)} {'does not end' if negated else 'ends'} in {choice}"
        case Slot(attribute="lemma"):
            return f"{_subject(feature, unit)} {is_} a form of {choice}"
        case Slot(attribute="word", offset=0):
            return f"it {is_} written {choice}"
    return f"{_subject(feature, unit)} {is_} {choice}"


def _absence(feature: Feature, negated: bool) -> str:
    some = "a" if negated else "no"
    match feature:
        case Slot(attribute=attribute, offset=offset) if offset:
            verb, side = ("start", "before") if offset < 0 else ("end", "after")
            detail = ATTRIBUTES.get(attribute)
            asked = f" ({'some' if negated else 'no'} {detail} to read there)" if detail else ""
            if abs(offset) == 1:
                return f"it {f'does not {verb}' if negated else f'{verb}s'} the sentence{asked}"
            amount = "at least" if negated else "fewer than"
            return f"the sentence has {amount} {abs(offset)} words {side} it{asked}"
        case DocumentFeature(kind="section"):
            return f"there is {some} heading above it"
        case DocumentFeature():
            return f"the document has {'not ' * (not negated)}defined it"
        case Nearest(side=side, kind=kind):
            return f"there is {some} {kind} close to its {side}"
        case Dependency(walk=walk):
            return f"it has {'some' if negated else 'no'} {RELATIVES.get(walk, walk)}"
    return "always" if negated else "never"  # the other features always have something to look at


def _subject(feature: Feature, unit: str) -> str:
    match feature:
        case Slot(offset=offset):
            word = ORDINALS.get(abs(offset), f"word {abs(offset)} places")
            place = PLACES.get(offset, f"the {word} {'before' if offset < 0 else 'after'} it")
            return place.replace("word", unit)
        case Nearest(side=side, kind=kind):
            return f"the nearest {kind} to its {side}"
    return f"its {RELATIVES.get(feature.name, feature.name)}"
