"""Which statements of two versions of a block correspond, and how the versions differ."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import asdict, dataclass
from textwrap import TextWrapper
from typing import Any, Literal, TypeVar

from rulewsd.errors import counted
from rulewsd.evaluation.tables import more
from rulewsd.rules import RuleFile, Target, WordList, matches_in, quote, write_rule, write_sense, write_word
from rulewsd.rules.edits import longest_rise
from rulewsd.rules.lazy_blocks import UnparsedBlock, stored
from rulewsd.rules.model import Block, Cue, CueList, Example, Match, Rule, Sense, Statement

MOST_WORDS = 50  # whose differences are printed
WIDTH = 110
SIGNS = {"added": "+", "deleted": "-", "changed": "~", "moved": "^"}
# What a summary calls a statement, and a value in one, by its keyword.
NOUNS = {"IF": "rule", "OTHERWISE": "default", "WORD": "block"}
NOUNS |= {keyword: keyword.lower() for keyword in ("LIST", "SENSE", "TEST")}
VALUE_NOUNS = {"CUES": "cue", "FORMS": "form", "FIRST": "first sense"}

AnyStatement = TypeVar("AnyStatement", bound=Statement)


@dataclass(frozen=True)
class Difference:
    """One statement that differs: a set has the words that it gained and lost, and others the `old` text."""

    kind: Literal["added", "deleted", "changed", "moved"]
    text: str
    old: str = ""
    added: tuple[str, ...] = ()
    deleted: tuple[str, ...] = ()

    @property
    def statement(self) -> str:
        """Its keyword, such as IF or LIST."""
        return self.text.removeprefix("ONLY ").split()[0]

    def __str__(self) -> str:
        if self.old:
            return f"- {self.old}\n+ {self.text}"
        if words := [f"+{quote(word)}" for word in self.added] + [f"-{quote(word)}" for word in self.deleted]:
            return f"~ {self.text}: {' '.join(words)}"
        return f"{SIGNS[self.kind]} {self.text}{' (moved)' * (self.kind == 'moved')}"


def name_of(statement: Statement) -> Hashable:
    """What identifies a statement within its block. A rule or cue has no name but all that it says."""
    match statement:
        case Sense(name) | WordList(name) | CueList(name) | Example(name):
            return type(statement).__name__, name
        case Rule() | Cue():
            return statement
    return type(statement).__name__


def paired(
    old: Sequence[AnyStatement], new: Sequence[AnyStatement], *keys: Callable[[AnyStatement], Hashable]
) -> dict[int, int]:
    """For places in `old`, the place in `new` of a statement with the same name, or else the same key."""
    found: dict[int, int] = {}
    for key in (name_of, *keys):
        free = defaultdict(list)
        for place in sorted(set(range(len(new))).difference(found.values())):
            free[key(new[place])].append(place)
        for at, statement in enumerate(old):
            if at not in found and (places := free.get(key(statement))):
                found[at] = places.pop(0)
    return found


def counterparts(old: Sequence[Statement], new: Sequence[Statement]) -> dict[int, int]:
    """For places in `old`, the place in `new` of the same statement, or of a changed version of it."""
    found = paired(old, new)
    left, right = (
        {at: _terms(one) for at, one in enumerate(side) if at not in taken and isinstance(one, Rule | Cue)}
        for side, taken in ((old, set(found)), (new, set(found.values())))
    )
    alike = sorted(
        (-len(words & others) / len(words | others), gives != other_gives, abs(at - place), at, place)
        for at, (gives, _, words) in left.items()
        for place, (other_gives, _, others) in right.items()
        if words & others and (gives == other_gives or words == others or isinstance(old[at], Cue))
    )
    for *_, at, place in alike:
        if at not in found and place in right:
            del right[place]
            found[at] = place
    # A rule whose words were all replaced still has its place, its sense and its features.
    for at in sorted(left.keys() - found.keys()):
        place = found.get(at - 1, at - 1) + 1
        if place in right and left[at][:2] == right[place][:2]:
            found[at] = place
            del right[place]
    return found


def _terms(statement: Rule | Cue) -> tuple[str | int, list[str], set[str]]:
    """The sense or points that a rule or cue gives, and the features and the words that it asks about."""
    matches = list(matches_in(statement.condition))
    words = {word for match in matches for word in match.values or [f"LIST {match.list_name}"]}
    gives = statement.sense if isinstance(statement, Rule) else statement.points
    return gives, [match.feature.name for match in matches], words or {"ALWAYS"}


def differences(old: Block, new: Block) -> list[Difference]:
    """What the new block says that the old did not, and the reverse. Figures and comments do not count."""
    if old == new:
        return []
    old_forms, forms = ("ONLY FORMS" if one.forms.only else "FORMS" for one in (old, new))
    found = [
        *_in_text(old_forms, forms),
        *_in_words(forms, sorted(old.forms.forms), sorted(new.forms.forms)),
        *_in_section(old.senses, new.senses),
        *_in_section(old.rules, new.rules),
        *_in_section(*([one.otherwise] if one.otherwise else [] for one in (old, new))),
        *_in_section(old.lists, new.lists),
        *_in_section(old.examples, new.examples),
    ]
    before, after = _cue_lines(old), _cue_lines(new)
    for heading in before | after:
        found += _in_words(heading, before.get(heading, []), after.get(heading, []))
    return found


def _cue_lines(block: Block) -> dict[str, list[str]]:
    """The words of the cues, by their sense, points and feature. Any other cue is one word."""
    lines: dict[str, list[str]] = defaultdict(list)
    for listed in block.cue_lists:
        for cue in listed.cues:
            heading, match = f"CUES {write_sense(listed.sense)}", cue.condition
            if isinstance(match, Match) and match.values:
                lines[f"{heading} {cue.points:+} {match.feature.name}"] += sorted(match.values)
            else:
                lines[heading].append(write_rule(cue))
    return lines


def _in_text(old: str, new: str) -> list[Difference]:
    return [Difference("changed", new, old)] if old != new else []


def _in_words(heading: str, old: Sequence[str], new: Sequence[str]) -> list[Difference]:
    before, after = set(old), set(new)
    added, deleted = tuple(w for w in new if w not in before), tuple(w for w in old if w not in after)
    return [Difference("changed", heading, added=added, deleted=deleted)] if added or deleted else []


def _in_section(old: Sequence[Statement], new: Sequence[Statement]) -> Iterator[Difference]:
    places = counterparts(old, new)
    origins = {place: at for at, place in places.items()}
    unmoved = longest_rise(origins[place] for place in sorted(origins))
    yield from (Difference("deleted", write_rule(one)) for at, one in enumerate(old) if at not in places)
    for place, statement in enumerate(new):
        if place not in origins:
            yield Difference("added", write_rule(statement))
        elif isinstance(earlier := old[origins[place]], WordList) and isinstance(statement, WordList):
            yield from _in_words(f"LIST {statement.name}", earlier.ordered(), statement.ordered())
        elif earlier != statement:
            yield Difference("changed", write_rule(statement), write_rule(earlier))
        elif isinstance(statement, Rule) and origins[place] not in unmoved:
            yield Difference("moved", write_rule(statement))


def file_differences(old: RuleFile, new: RuleFile) -> dict[Target | None, list[Difference]]:
    """The differences by word. Those of the header, the shared lists and the first senses are under None."""
    rows = ([f"{target}: {sense}" for target, sense in one.first_senses.items()] for one in (old, new))
    shared = [one for pair in zip(_settings(old), _settings(new), strict=True) for one in _in_text(*pair)]
    shared += _in_section(list(old.lists.values()), list(new.lists.values()))
    found: dict[Target | None, list[Difference]] = {None: shared + _in_words("FIRST SENSES", *rows)}
    before, after = dict(stored(old.blocks)), dict(stored(new.blocks))
    for target in after | before:
        was, now = before.get(target), after.get(target)
        if not (was and now):
            found[target] = [Difference("added" if now else "deleted", write_word(target))]
        elif not (isinstance(was, UnparsedBlock) and isinstance(now, UnparsedBlock) and was.text == now.text):
            found[target] = differences(old.blocks[target], new.blocks[target])
    return {target: listed for target, listed in found.items() if listed}


def _settings(rules: RuleFile) -> list[str]:
    """The header's statements, with their defaults spelt out."""
    header = rules.header
    analyser = f"spacy {quote(header.model)}" if header.model else "builtin"
    return [f"LANGUAGE {header.language}", f"CONTEXT {header.reach}", f"ANALYSER {analyser} {header.version}"]


def summary(found: Sequence[Difference]) -> str:
    """Such as "2 rules added, 14 words added, 3 words deleted"."""
    counts: Counter[tuple[str, str]] = Counter()
    for one in found:
        if one.added or one.deleted:
            noun = VALUE_NOUNS.get(one.statement, "word")
            counts.update({(noun, "added"): len(one.added), (noun, "deleted"): len(one.deleted)})
        else:
            counts[NOUNS.get(one.statement, "line"), one.kind] += 1
    return ", ".join(f"{counted(number, noun)} {kind}" for (noun, kind), number in counts.items() if number)


@dataclass(frozen=True)
class FileDifferences:
    """What `diff` finds without data. Print it."""

    by_word: dict[Target | None, list[Difference]]  # as `file_differences` gives them

    def as_dict(self) -> dict[str, Any]:
        rows = []
        for target, found in self.by_word.items():
            word, pos = target or (None, None)
            for one in found:
                row = {"word": word, "pos": pos, "kind": one.kind, "statement": one.statement}
                rows.append(row | asdict(one))
        return {"differences": rows}

    def lines(self, in_full: bool = False) -> Iterator[str]:
        most = None if in_full else MOST_WORDS
        wrapper = TextWrapper(WIDTH, " " * 2, " " * 6, break_long_words=False, break_on_hyphens=False)
        for target, found in list(self.by_word.items())[:most]:
            yield write_word(target) if target else "Outside the blocks"
            yield from (row for one in found for line in str(one).split("\n") for row in wrapper.wrap(line))
            yield ""
        yield from more(len(self.by_word), most, "word")
        said = summary([one for found in self.by_word.values() for one in found])
        yield f"{said}." if said else "The files say the same, apart from any figures, comments and layout."

    def __repr__(self) -> str:
        return "\n".join(self.lines())
