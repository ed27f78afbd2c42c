"""Doubts about a file that parses. What `learn` wrote, and nobody changed, raises none."""

from collections.abc import Iterator

from rulewsd.errors import Diagnostic
from rulewsd.features import Near, Slot
from rulewsd.files import PathLike
from rulewsd.rules.edits import CueValue, Lists, edits, is_learned_list
from rulewsd.rules.loading import parse_leniently
from rulewsd.rules.model import And, Block, Condition, Match, Not, Or, Rule, RuleFile, matches_in
from rulewsd.rules.source import Source
from rulewsd.text import load_analyser

Doubt = tuple[int, str, str, str]  # line, message, help, and the text to mark


def check_text(text: str, path: PathLike = "") -> list[Diagnostic]:
    """A file's errors, together with the doubts about its other lines."""
    rule_file, errors = parse_leniently(text, path)
    faulty = {error.line for error in errors}
    doubts = [doubt for doubt in check_rules(rule_file) if doubt.line not in faulty]
    return sorted(errors + doubts, key=lambda found: (found.line, found.column))


def check_rules(rule_file: RuleFile) -> list[Diagnostic]:
    blocks, source = rule_file.blocks.values(), Source(rule_file.text, rule_file.path)
    doubts = [doubt for block in blocks for doubt in _doubts(block, rule_file)]
    used = {m.list_name for block in blocks for part in block.conditions() for m in matches_in(part)}
    for name, word_list in rule_file.lists.items():
        if name not in used and not is_learned_list(word_list):
            doubts.append((word_list.line, f"list `{name}` is never used", f"use it as in `NEAR {name}`", ""))
    return [source.about(*doubt, severity="warning") for doubt in sorted(set(doubts))]


def _doubts(block: Block, rule_file: RuleFile) -> Iterator[Doubt]:
    found, lists = edits(block, rule_file.lists), rule_file.lists
    for statement in found.stale:
        yield statement.line, "the figure is stale after an edit", "learn again, or delete it", "# right"
    if not found.any:
        return
    theirs = {*found.own, *found.moved}
    for at, rule in enumerate(block.rules):
        if rule in theirs and _contradicts(rule.condition, lists):
            yield rule.line, "this rule contradicts itself", "no text can meet all its conditions", ""
            continue
        rivals = (earlier for earlier in block.rules[:at] if rule in theirs or earlier in theirs)
        if first := next((r for r in rivals if _implies(rule.condition, r.condition, lists)), None):
            if first == rule:
                yield rule.line, f"this rule duplicates the one on line {first.line}", "delete one", ""
            else:
                yield rule.line, f"this rule is shadowed by line {first.line}", "move it above that rule", ""
    for item in found.own:
        if isinstance(item, Rule | CueValue) and item.condition and not rule_file.header.model:
            line = item.line if isinstance(item, Rule) else _cue_line(block, item)
            yield from _inflected(item.condition, line, rule_file.header.language)


def _cue_line(block: Block, value: CueValue) -> int:
    cues = (cue for listed in block.cue_lists if listed.sense == value.sense for cue in listed.cues)
    wanted = value.condition
    return next(
        cue.line
        for cue in cues
        if cue.condition == wanted
        or (
            isinstance(wanted, Match)
            and isinstance(cue.condition, Match)
            and (wanted.feature == cue.condition.feature and wanted.values <= cue.condition.values)
        )
    )


def _inflected(condition: Condition, line: int, language: str) -> Iterator[Doubt]:
    for match in matches_in(condition):
        feature = match.feature
        if feature.attribute == "lemma" if isinstance(feature, Slot) else bool(feature.needs):
            for value in match.values if feature.name != "relation" else ():
                if (lemma := load_analyser(language).lemma(value)) != value:
                    message = f'"{value}" is an inflected form, and `{feature.name}` reads lemmas'
                    yield line, message, f'did you mean "{lemma}"?', f'"{value}"'


def _values(match: Match, lists: Lists) -> frozenset[str]:
    if match.list_name is None:
        return match.values
    return lists[match.list_name].values if match.list_name in lists else frozenset({match.list_name})


def _implies(a: Condition, b: Condition, lists: Lists) -> bool:
    """True only where b surely holds whenever a does."""
    if isinstance(b, And):
        return all(_implies(a, part, lists) for part in b.parts)
    if isinstance(a, Or):
        return all(_implies(part, b, lists) for part in a.parts)
    if isinstance(a, And):
        return any(_implies(part, b, lists) for part in a.parts)
    if isinstance(b, Or):
        return any(_implies(a, part, lists) for part in b.parts)
    if isinstance(a, Not) or isinstance(b, Not):
        return isinstance(a, Not) and isinstance(b, Not) and _implies(b.part, a.part, lists)
    narrow, wide = a.feature, b.feature
    nearer = isinstance(narrow, Near) and isinstance(wide, Near) and _within(narrow) <= _within(wide)
    return (narrow == wide or nearer) and _values(a, lists) <= _values(b, lists)


def _within(near: Near) -> float:
    return near.within or float("inf")


def _contradicts(condition: Condition, lists: Lists) -> bool:
    parts = condition.parts if isinstance(condition, And) else (condition,)
    if any(isinstance(part, Not) and _implies(condition, part.part, lists) for part in parts):
        return True
    possible: dict[Slot, frozenset[str]] = {}
    for part in parts:
        # The target may be several tokens, and a token has several endings.
        slot = part.feature if isinstance(part, Match) else None
        if isinstance(part, Match) and isinstance(slot, Slot) and slot.offset and slot.attribute != "ending":
            possible[slot] = possible.get(slot, _values(part, lists)) & _values(part, lists)
    return not all(possible.values())
