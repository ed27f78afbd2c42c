"""What a person did to a learned block, told from the file alone.

A stamp is a check on itself, and then fields such as `r=AAAAABBBBB`: a letter, and hashes of meanings.
r: every rule, in order; o: what was the person's; m: rules that they had moved; l: learned cue values, forms
and senses; p: cue values with their points, the OTHERWISE, descriptions and lists; d: what they had deleted.
"""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from rulewsd.rules.ledger import digest, key_of
from rulewsd.rules.model import (
    Block,
    Condition,
    Match,
    Not,
    Otherwise,
    Rule,
    RuleFile,
    Sense,
    Target,
    WordList,
    matches_in,
)
from rulewsd.rules.shelf import Unread, stored, updated
from rulewsd.rules.writer import write_parts

HASH = 5  # characters, or 30 bits
SEAL = 12

Lists = Mapping[str, WordList]


class CueValue(NamedTuple):
    """One cue: a single value of a plain condition, or else a whole condition, or None for ALWAYS."""

    sense: str
    condition: Condition | None
    points: int = 0


Item = Rule | CueValue | Sense | Otherwise | str  # a string is a form


def cue_values(block: Block) -> Iterator[CueValue]:
    for listed in block.cue_lists:
        for cue in listed.cues:
            if isinstance(match := cue.condition, Match) and not match.list_name:
                for value in sorted(match.values):
                    yield CueValue(listed.sense, Match(match.feature, frozenset({value})), cue.points)
            else:
                yield CueValue(listed.sense, cue.condition, cue.points)


def _hash(*parts: str) -> str:
    return digest("\0".join(parts), HASH)


def _meaning(condition: Condition | None) -> str:
    if condition is None:
        return "ALWAYS"
    if isinstance(condition, Match):
        return "\1".join([condition.feature.name, condition.list_name or "", *sorted(condition.values)])
    parts = (condition.part,) if isinstance(condition, Not) else condition.parts
    return f"{type(condition).__name__}({chr(2).join(sorted(map(_meaning, parts)))})"


def _identity(item: Item) -> str:
    """What stays the same when points, a description or the default are changed."""
    if isinstance(item, Rule | CueValue):
        return _hash("IF" if isinstance(item, Rule) else "CUE", item.sense, _meaning(item.condition))
    if isinstance(item, Otherwise):
        return _hash("OTHERWISE")
    return _hash("SENSE", item.name) if isinstance(item, Sense) else _hash("FORM", item)


def _state(item: Item) -> str:
    if isinstance(item, Otherwise):
        return _hash(_identity(item), item.sense, "CUES" * item.cues)
    if isinstance(item, CueValue | Sense):
        return _hash(_identity(item), item.description if isinstance(item, Sense) else str(item.points))
    return _identity(item)


def _list_state(word_list: WordList) -> str:
    return _hash("LIST", word_list.name, *sorted(word_list.values))


def _items(block: Block) -> list[Item]:
    last = [block.otherwise] if block.otherwise else []
    return [*block.rules, *cue_values(block), *last, *block.senses, *sorted(block.forms.forms)]


def _list_states(conditions: Collection[Condition], lists: Lists) -> set[str]:
    names = {match.list_name for condition in conditions for match in matches_in(condition)}
    return {_list_state(lists[name]) for name in names if name and name in lists}


def _fields(block: Block) -> dict[str, list[str]]:
    """Nothing, where the stamp is lost or damaged."""
    check, _, body = block.stamp.partition(" ")
    if check != _hash(key_of(block.target), body):
        return {}
    return {f[0]: [f[at : at + HASH] for at in range(2, len(f), HASH)] for f in body.split()}


@dataclass(frozen=True)
class Edits:
    """`own` is all that the person added or changed, now or before the last learning."""

    own: tuple[Item, ...] = ()
    moved: tuple[Rule, ...] = ()
    deleted: frozenset[str] = frozenset()  # hashes: ask `is_deleted`
    stale: tuple[Rule | Otherwise, ...] = ()  # the figure was measured on something else
    shifted: tuple[Rule | Otherwise, ...] = ()  # unchanged, but other rules now stand above

    @property
    def any(self) -> bool:
        return bool(self.own or self.moved or self.deleted)

    def is_deleted(self, item: Item) -> bool:
        return _identity(item) in self.deleted


def edits(block: Block, lists: Lists | None = None) -> Edits:
    """Given the file's lists, a figure is also stale when a list that it rests on has changed."""
    fields, items = _fields(block), _items(block)
    order, theirs = fields.get("r", []), set(fields.get("o", ()))
    known = {*order, *fields.get("l", ()), *fields.get("p", ())}
    learned = {*order, *fields.get("l", ())} - theirs
    moved = _out_of_order(order, list(map(_identity, block.rules))) | set(fields.get("m", ()))
    own = tuple(item for item in items if (state := _state(item)) in theirs or state not in known)
    deleted = (learned | set(fields.get("d", ()))) - set(map(_identity, items))
    stale, shifted = [], []
    deciding: list[Rule | Otherwise] = [*block.rules, *([block.otherwise] if block.otherwise else [])]
    for at, statement in enumerate(deciding):
        if not statement.figure or not (fields or block.learned):
            continue
        rests_on, conditions = (
            {_state(statement)},
            [statement.condition] if isinstance(statement, Rule) else [],
        )
        if isinstance(statement, Otherwise) and statement.cues:
            rests_on.add(_cues_state(block))
            conditions = [cue.condition for cue in cue_values(block) if cue.condition]
        above = order[: order.index(_state(statement))] if _state(statement) in order else order
        if not known.issuperset(rests_on | _list_states(conditions, lists or {})):
            stale.append(statement)
        elif set(above) != set(map(_identity, block.rules[:at])):
            shifted.append(statement)
    moved_rules = tuple(rule for rule in block.rules if _identity(rule) in moved)
    return Edits(own, moved_rules, frozenset(deleted), tuple(stale), tuple(shifted))


def _cues_state(block: Block) -> str:
    return _hash(*sorted(map(_state, cue_values(block))))


def _out_of_order(before: list[str], now: list[str]) -> set[str]:
    """The fewest rules whose moving explains the order: all but a longest run that kept it."""
    places = {rule: at for at, rule in enumerate(before)}
    runs: list[list[int]] = []
    for place in (places[rule] for rule in now if rule in places):
        length = bisect_left(runs, place, key=lambda run: run[-1])
        runs[length : length + 1] = [[*(runs[length - 1] if length else []), place]]
    return (places.keys() & now) - {before[place] for place in (runs[-1] if runs else [])}


def stamp_block(block: Block, lists: Lists, earlier: Edits | None = None) -> Block:
    """Record a block whose figures are fresh. All in it counts as learned, but for the `earlier` edits."""
    earlier = earlier or Edits()
    theirs = set(map(_state, earlier.own))
    others = _items(block)[len(block.rules) :]
    learned = {_identity(item) for item in others if _state(item) not in theirs}
    states = {*map(_state, others), _cues_state(block), *_list_states(list(block.conditions()), lists)}
    fields = {
        "r": list(map(_identity, block.rules)),
        "o": sorted(theirs),
        "m": sorted(map(_identity, earlier.moved)),
        "l": sorted(learned),
        "p": sorted(states - learned),
        "d": sorted(earlier.deleted),
    }
    body = " ".join(f"{letter}={''.join(hashes)}" for letter, hashes in fields.items() if hashes)
    return replace(block, stamp=f"{_hash(key_of(block.target), body)} {body}")


def stamp_list(word_list: WordList) -> WordList:
    return replace(word_list, stamp=_list_state(word_list))


def is_learned_list(word_list: WordList) -> bool:
    """Whether it was learned, and still has just the learned values."""
    return word_list.stamp == _list_state(word_list)


def stamp(rule_file: RuleFile) -> RuleFile:
    """Record a file in which nothing is a person's. Blocks and lists that have a stamp keep it."""
    lists = {
        n: stamp_list(i) for n, i in stored(rule_file.lists) if not isinstance(i, Unread) and not i.stamp
    }
    fresh = ((t, b) for t, b in stored(rule_file.blocks) if not isinstance(b, Unread) and not b.stamp)
    blocks = {target: stamp_block(block, rule_file.lists) for target, block in fresh}
    stamped = replace(
        rule_file, lists=updated(rule_file.lists, lists), blocks=updated(rule_file.blocks, blocks)
    )
    return replace(stamped, seal=_seal(stamped))


def touched(rule_file: RuleFile) -> bool:
    """Whether anything but its layout differs from what `stamp` saw, comments included."""
    return rule_file.seal != _seal(rule_file)


def was_deleted(rule_file: RuleFile, name: Target | str) -> bool:
    """Whether a person deleted this learned block, or the learned list of this name."""
    return key_of(name) in rule_file.deleted


def _seal(rule_file: RuleFile) -> str:
    return digest(write_parts(rule_file)[0], SEAL)
