"""Edits of a rule file's text that rewrite only the statements that they change."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from rulewsd.errors import error
from rulewsd.rules import (
    Block,
    Cue,
    CueList,
    Match,
    Otherwise,
    Rule,
    RuleFile,
    Statement,
    Target,
    matches_in,
    parse,
)
from rulewsd.rules.model import with_matches
from rulewsd.rules.source import line_end_of, lines_of, split_comment
from rulewsd.rules.spelling import kind_of, normalise, reads_lemmas
from rulewsd.rules.writer import indent_of, write_block, write_statement

# Where words stand: a list's name, or the line of a rule or cue and the index of a set in `matches_in`.
Place = str | tuple[int, int]
Conditional = TypeVar("Conditional", Rule, Cue)


def add_word(text: str, target: Target, place: Place, word: str) -> str:
    """The text with a typed word in a list or set, folded and lemmatised as its features need."""
    rules = parse(text)
    analyser = rules.header.analyser()
    features = [one.feature for one in _matches_at(_block(rules, target), place)]
    value = normalise(word, kind_of(features[0]) if features else "tokens", analyser)
    if not value:
        raise error("there is no word to add", "type one")
    if " " not in value and any(map(reads_lemmas, features)):
        value = analyser.lemma(value)
    return with_changes(text, rules, with_word(rules, target, place, value), target)


def remove_word(text: str, target: Target, place: Place, word: str) -> str:
    """The text without a value of a list or set. A rule or cue that asked for nothing else goes with it."""
    rules = parse(text)
    return with_changes(text, rules, with_word(rules, target, place, word, removes=True), target)


def rename_sense(text: str, target: Target, old: str, new: str) -> str:
    """The text with a sense of one block renamed. If the block has the new name too, the senses merge."""
    if not new:
        raise error("a sense cannot be empty", "type its name")

    def renamed(one: Any) -> Any:
        return replace(one, sense=new) if one and one.sense == old else one

    rules = parse(text)
    block = _block(rules, target)
    senses = {one.name: one for one in block.senses}
    if old != new and old in senses:
        kept = senses.pop(new, senses[old])
        senses[old] = replace(kept, name=new, description=kept.description or senses[old].description)
    cue_lists: dict[str, CueList] = {}
    for listed in map(renamed, block.cue_lists):
        if first := cue_lists.get(listed.sense):
            listed = replace(first, cues=(*first.cues, *(replace(cue, line=0) for cue in listed.cues)))
        cue_lists[listed.sense] = listed
    block = replace(
        block,
        senses=tuple(senses.values()),
        rules=tuple(map(renamed, block.rules)),
        otherwise=renamed(block.otherwise),
        cue_lists=tuple(cue_lists.values()),
        examples=tuple(map(renamed, block.examples)),
    )
    return with_changes(text, rules, rules.with_block(block), target)


def with_word(rules: RuleFile, target: Target, place: Place, word: str, removes: bool = False) -> RuleFile:
    """The rules with a value added to one list or set, or removed from it."""
    block = _block(rules, target)
    if isinstance(place, str):
        if not (listed := block.scope(rules.lists).get(place)):
            raise error(f"`{target}` has no list `{place}`", "the file may have changed", file=rules.path)
        edited = replace(listed, values=listed.values - {word} if removes else listed.values | {word})
        if listed not in block.lists:
            return rules.with_list(edited)
        lists = tuple(edited if one is listed else one for one in block.lists)
        return rules.with_block(replace(block, lists=lists))
    (match,) = _matches_at(block, place)

    def changed(statements: Iterable[Conditional]) -> tuple[Conditional, ...]:
        is_emptied = removes and match.values <= {word}
        kept = (one for one in statements if not (is_emptied and one.condition is match))
        return tuple(with_set(one, match, word, removes) if one.line == place[0] else one for one in kept)

    cue_lists = tuple(replace(listed, cues=changed(listed.cues)) for listed in block.cue_lists)
    return rules.with_block(replace(block, rules=changed(block.rules), cue_lists=cue_lists))


def with_set(statement: Conditional, match: Match, word: str, removes: bool) -> Conditional:
    """The rule or cue with a value added to one of its sets, or removed from it."""
    assert statement.condition, "ALWAYS has no set"
    edited = Match(match.feature, match.values - {word} if removes else match.values | {word})
    condition = with_matches(statement.condition, lambda one: edited if one is match else one)
    return replace(statement, condition=condition)


def _block(rules: RuleFile, target: Target) -> Block:
    if target not in rules.blocks:
        raise error(f"`{target}` has no block", "the file may have changed", file=rules.path)
    return rules.blocks[target]


def _matches_at(block: Block, place: Place) -> list[Match]:
    """The conditions that ask for the words at a place."""
    if isinstance(place, str):
        return [match for match in block.matches() if match.list_name == place]
    line, index = place
    matches = [
        match for _, one in block.conditional() if one.line == line for match in matches_in(one.condition)
    ]
    if not (found := [match for match in matches[index : index + 1] if not match.list_name]):
        raise error(f"`{block.target}` has no such set", "the file may have changed", line=line)
    return found


def with_changes(text: str, before: RuleFile, after: RuleFile, target: Target) -> str:
    """The text that `before` was read from, with what `after` says in one block and in the shared lists.

    Statements are known by their `line`. Give 0 to one that is new or has moved.
    """
    block, lines = after.blocks[target], lines_of(text)
    end = line_end_of(lines)
    if lines and not lines[-1].endswith(("\n", "\r")):
        lines[-1] += end
    if target in before.blocks:
        old = [*before.blocks[target].statements(), *before.lists.values()]
        lines = _rewritten(lines, old, [*block.statements(), *after.lists.values()], end)
    else:
        lines.append(f"\n{write_block(block)}\n".replace("\n", end))
    parse(edited := "".join(lines), after.path)  # raises where the edit made a mistake
    return edited


def _rewritten(lines: list[str], old: Iterable[Statement], new: Sequence[Statement], end: str) -> list[str]:
    """The lines with each statement replaced, deleted or inserted. Comments above one stay where they are."""
    now = {one.line: one for one in new}
    result = [*lines, ""]  # an entry may come to hold several lines or none, so that none is renumbered
    for was in old:
        one = now.get(was.line)
        if was.line and (one is None or write_statement(one) != write_statement(was)):
            code, comment = split_comment(lines[was.end - 1])
            column = len(code) - 2 if comment and code.endswith("   ") else 0  # keeps comments aligned
            result[was.line - 1 : was.end] = [""] * (was.end - was.line + 1)
            if one:
                text = write_statement(replace(one, above=()), _indent(lines[was.line - 1]), column)
                result[was.line - 1] = f"{text}\n".replace("\n", end)
    for at, one in reversed(list(enumerate(new))):
        if not one.line and isinstance(one, Rule | Cue):
            line, indent = _insertion(one, new[:at], new[at + 1 :], lines)
            result[line] = f"{write_statement(one, indent)}\n".replace("\n", end) + result[line]
    return result


def _insertion(
    statement: Statement, above: Sequence[Statement], below: Sequence[Statement], lines: Sequence[str]
) -> tuple[int, str]:
    """How many lines go before a new statement, and its indent."""
    following = next((one for one in below if one.line), None)
    if isinstance(statement, Rule) and isinstance(following, Rule | Otherwise):
        at = following.line - 1
        while lines[at - 1].lstrip().startswith("#"):  # comments stay with their statement
            at -= 1
        return at, _indent(lines[following.line - 1])
    previous = next(one for one in reversed(above) if one.line)
    is_alike = indent_of(previous) == indent_of(statement)
    return previous.end, _indent(lines[previous.line - 1]) if is_alike else indent_of(statement)


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]
