"""Which statements of two versions of a block correspond, and how the versions differ."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from difflib import SequenceMatcher
from textwrap import wrap
from typing import Any, Literal, TypeVar

from rulewsd.errors import counted
from rulewsd.evaluation.tables import more
from rulewsd.rules import (
    Block,
    Cue,
    CueList,
    Example,
    Forms,
    Header,
    Rule,
    RuleFile,
    Sense,
    Statement,
    Target,
    WordList,
    matches_in,
    quote,
    write_cue,
    write_rule,
    write_sense,
    write_statement,
    write_word,
)
from rulewsd.rules.lazy_blocks import UnparsedBlock, stored

MOST_WORDS = 50  # whose differences are printed
WIDTH = 110

Line = TypeVar("Line", bound=Statement)
Kind = Literal["added", "deleted", "changed", "moved"]
SIGNS: dict[Kind, str] = {"added": "+", "deleted": "-", "changed": "~", "moved": "^"}


@dataclass(frozen=True)
class Difference:
    """One statement that differs: a set has the words that it gained and lost, and others the `old` text."""

    kind: Kind
    statement: str  # its first keyword, such as IF or LIST
    text: str
    old: str = ""
    added: tuple[str, ...] = ()
    deleted: tuple[str, ...] = ()

    def __str__(self) -> str:
        signed = (("+", self.added), ("-", self.deleted))
        words = " ".join(sign + quote(word) for sign, listed in signed for word in listed)
        if self.old:
            return f"- {self.old}\n+ {self.text}"
        return (
            f"{SIGNS[self.kind]} {self.text}{': ' * bool(words)}{words}{' (moved)' * (self.kind == 'moved')}"
        )


def name_of(statement: Statement) -> Hashable:
    """What identifies a statement within its block. A rule or cue has no name but all that it says."""
    match statement:
        case Sense(name) | WordList(name) | CueList(name) | Example(name):
            return type(statement).__name__, name
        case Rule() | Cue():
            return statement
    return type(statement).__name__


def paired(old: Sequence[Line], new: Sequence[Line], *keys: Callable[[Line], Hashable]) -> dict[int, int]:
    """For places in `old`, the place in `new` of a statement with the same key. Keys are tried in turn."""
    found: dict[int, int] = {}
    for key in keys:
        free = defaultdict(list)
        for place in sorted(set(range(len(new))).difference(found.values())):
            free[key(new[place])].append(place)
        for at, statement in enumerate(old):
            if at not in found and (places := free.get(key(statement))):
                found[at] = places.pop(0)
    return found


def counterparts(old: Sequence[Statement], new: Sequence[Statement]) -> dict[int, int]:
    """For each place in `old`, the place in `new` of the same statement, or of a changed version of it."""
    found = paired(old, new, name_of)
    left = {at: _terms(one) for at, one in enumerate(old) if at not in found}
    right = {place: _terms(one) for place, one in enumerate(new) if place not in found.values()}
    alike = sorted(
        (-len(asked & other) / len(asked | other), gives != other_gives, abs(at - place), at, place)
        for at, (gives, asked) in left.items()
        for place, (other_gives, other) in right.items()
        if asked & other and (gives == other_gives or asked == other or isinstance(old[at], Cue))
    )
    for *_, at, place in alike:
        if at not in found and place in right:
            found[at] = place
            del right[place]
    # A rule whose words were all replaced still has its place, its sense and its features.
    for at in sorted(left.keys() - found.keys()):
        place = found.get(at - 1, at - 1) + 1
        if (
            place in right
            and left[at][0] == right[place][0]
            and _features(old[at]) == _features(new[place]) != []
        ):
            found[at] = place
            del right[place]
    return found


def _features(statement: Statement) -> list[str]:
    condition = statement.condition if isinstance(statement, Rule | Cue) else None
    return [match.feature.name for match in matches_in(condition)] if condition else []


def _terms(statement: Statement) -> tuple[object, set[str]]:
    """What a rule or cue gives, and the words and lists that it asks about."""
    if not isinstance(statement, Rule | Cue):
        return None, set()
    gives = statement.sense if isinstance(statement, Rule) else statement.points
    if statement.condition is None:
        return gives, {"ALWAYS"}
    matches = matches_in(statement.condition)
    return gives, {term for match in matches for term in match.values or [f"LIST {match.list_name}"]}


def text_of(statement: Statement) -> str:
    """A statement on one line, without its figure or comments."""
    if isinstance(statement, Block):
        return write_word(statement.target)
    if isinstance(statement, Cue):
        return write_cue(statement)
    if hasattr(statement, "figure"):
        return write_rule(statement)  # type: ignore[arg-type]
    bare = replace(statement, above=(), beside="", inside=())
    if isinstance(bare, WordList):
        bare = replace(bare, borrowed=frozenset())
    return " ".join(line.strip() for line in write_statement(bare).split("\n"))


def differences(old: Block, new: Block) -> list[Difference]:
    """What the new block says that the old did not, and the reverse. Figures and comments do not count."""
    found = [
        *_in_words(_forms_heading(new.forms), sorted(old.forms.forms), sorted(new.forms.forms)),
        *_in_section(old.senses, new.senses),
        *_in_section(old.rules, new.rules, ordered=True),
        *_in_section(list(filter(None, [old.otherwise])), list(filter(None, [new.otherwise]))),
        *_in_section(old.lists, new.lists),
        *_in_section(old.examples, new.examples),
    ]
    if old.forms.only != new.forms.only:
        found.insert(0, Difference("changed", "FORMS", _forms_heading(new.forms), _forms_heading(old.forms)))
    before, after = _cue_lines(old), _cue_lines(new)
    for heading in {**before, **after}:
        found += _in_words(heading, before.get(heading, []), after.get(heading, []))
    return found


def _forms_heading(forms: Forms) -> str:
    return "ONLY FORMS" if forms.only else "FORMS"


def _cue_lines(block: Block) -> dict[str, list[str]]:
    """The words of the cues, by their sense, points and feature. Any other cue is one word."""
    lines: dict[str, list[str]] = {}
    for listed in block.cue_lists:
        for cue in listed.cues:
            heading, values = f"CUES {write_sense(listed.sense)}", getattr(cue.condition, "values", ())
            if values:
                heading += f" {cue.points:+} {cue.condition.feature.name}"  # type: ignore[union-attr]
            lines.setdefault(heading, []).extend(sorted(values) or [write_cue(cue)])
    return lines


def _in_words(heading: str, old: Sequence[str], new: Sequence[str]) -> Iterator[Difference]:
    before, after = set(old), set(new)
    if before != after:
        added, deleted = tuple(w for w in new if w not in before), tuple(w for w in old if w not in after)
        keyword = heading.removeprefix("ONLY ").split()[0]
        yield Difference("changed", keyword, heading, added=added, deleted=deleted)


def _in_section(
    old: Sequence[Statement], new: Sequence[Statement], ordered: bool = False
) -> Iterator[Difference]:
    def difference(kind: Kind, statement: Statement, earlier: str = "") -> Difference:
        text = text_of(statement)
        return Difference(kind, text.split()[0], text, earlier)

    places = counterparts(old, new)
    origins = {place: at for at, place in places.items()}
    moved = out_of_order(sorted(places), [origins[place] for place in sorted(origins)]) if ordered else ()
    yield from (difference("deleted", one) for at, one in enumerate(old) if at not in places)
    for place, statement in enumerate(new):
        if place not in origins:
            yield difference("added", statement)
        elif isinstance(earlier := old[origins[place]], WordList) and isinstance(statement, WordList):
            yield from _in_words(f"LIST {statement.name}", earlier.ordered(), statement.ordered())
        elif earlier != statement:
            yield difference("changed", statement, text_of(earlier))
        elif origins[place] in moved:
            yield difference("moved", statement)


def out_of_order(old: Sequence[int], new: Sequence[int]) -> set[int]:
    """Few items whose moving explains the new order."""
    runs = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    return set(new).difference(*(new[start : start + size] for _, start, size in runs))


def file_differences(old: RuleFile, new: RuleFile) -> dict[Target | None, list[Difference]]:
    """The differences by word. Those of the header, the shared lists and the first senses are under None."""
    shared = [
        *_in_header(old.header, new.header),
        *_in_section(list(old.lists.values()), list(new.lists.values())),
        *_in_words("FIRST SENSES", *(_rows(one) for one in (old, new))),
    ]
    found: dict[Target | None, list[Difference]] = {None: shared}
    before, after = dict(stored(old.blocks)), dict(stored(new.blocks))
    for target in {**after, **before}:
        if target not in before or target not in after:
            found[target] = [
                Difference("added" if target in after else "deleted", "WORD", write_word(target))
            ]
        elif not _is_same_text(before[target], after[target]):
            found[target] = differences(old.blocks[target], new.blocks[target])
    return {target: listed for target, listed in found.items() if listed}


def _is_same_text(old: Block | UnparsedBlock, new: Block | UnparsedBlock) -> bool:
    return isinstance(old, UnparsedBlock) and isinstance(new, UnparsedBlock) and old.text == new.text


def _rows(rules: RuleFile) -> list[str]:
    return [f"{target}: {sense}" for target, sense in rules.first_senses.items()]


def _in_header(old: Header, new: Header) -> Iterator[Difference]:
    def settings(header: Header) -> dict[str, object]:
        analyser = f"spacy {quote(header.model)}" if header.model else "builtin"
        return {
            "LANGUAGE": header.language,
            "CONTEXT": header.reach,
            "ANALYSER": f"{analyser} {header.version}",
        }

    for (keyword, before), after in zip(settings(old).items(), settings(new).values(), strict=True):
        if before != after:
            yield Difference("changed", keyword, f"{keyword} {after}", f"{keyword} {before}")


def summary(found: Sequence[Difference]) -> str:
    """Such as "2 rules added, 14 words added, 3 words deleted"."""
    nouns = {
        "IF": "rule",
        "LIST": "list",
        "SENSE": "sense",
        "OTHERWISE": "default",
        "TEST": "test",
        "WORD": "block",
    }
    counts: dict[tuple[str, str], int] = {}
    for one in found:
        noun = {"CUES": "cue", "FORMS": "form", "FIRST": "first sense"}.get(one.statement, "word")
        changes = {(noun, "added"): len(one.added), (noun, "deleted"): len(one.deleted)}
        if not one.added and not one.deleted:
            changes = {(nouns.get(one.statement, "line"), one.kind): 1}
        for key, number in changes.items():
            counts[key] = counts.get(key, 0) + number
    return ", ".join(f"{counted(number, noun)} {kind}" for (noun, kind), number in counts.items() if number)


@dataclass(frozen=True)
class FileDifferences:
    """What `diff` finds without data. Print it."""

    by_word: dict[Target | None, list[Difference]]  # as `file_differences` gives them

    def as_dict(self) -> dict[str, Any]:
        rows = (
            {"word": target and target.word, "pos": target and target.pos, **asdict(one)}
            for target, found in self.by_word.items()
            for one in found
        )
        return {"differences": list(rows)}

    def lines(self, in_full: bool = False) -> Iterator[str]:
        most = None if in_full else MOST_WORDS
        for target, found in list(self.by_word.items())[:most]:
            yield write_word(target) if target else "Outside the blocks"
            for line in (line for one in found for line in str(one).split("\n")):
                yield from wrap(
                    line,
                    WIDTH,
                    initial_indent="  ",
                    subsequent_indent=" " * 6,
                    break_long_words=False,
                    break_on_hyphens=False,
                )
            yield ""
        yield from more(len(self.by_word), most, "word")
        said = summary([one for found in self.by_word.values() for one in found])
        yield f"{said}." if said else "The files say the same, apart from any figures, comments and layout."

    def __repr__(self) -> str:
        return "\n".join(self.lines())
