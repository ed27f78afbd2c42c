"""What a person did to a learned block, told from the file alone. `stamps` has the hashes that tell it."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from rulewsd.rules.ledger import key_of
from rulewsd.rules.model import (
    Block,
    Condition,
    Cue,
    Lists,
    Match,
    Otherwise,
    Rule,
    RuleFile,
    Target,
    WordList,
    matches_in,
)
from rulewsd.rules.stamps import CueValue as CueValue
from rulewsd.rules.stamps import Fields, Hasher, Item, hash_of, list_state, read_stamp, write_stamp
from rulewsd.text import fold


def values_in(sense: str, cue: Cue) -> list[CueValue]:
    if isinstance(match := cue.condition, Match) and not match.list_name:
        return [
            CueValue(sense, Match(match.feature, frozenset({v})), cue.points) for v in sorted(match.values)
        ]
    return [CueValue(sense, cue.condition, cue.points)]


def cue_values(block: Block) -> Iterator[CueValue]:
    for listed in block.cue_lists:
        for cue in listed.cues:
            yield from values_in(listed.sense, cue)


def _items(block: Block) -> list[Item]:
    last = [block.otherwise] if block.otherwise else []
    return [*block.rules, *cue_values(block), *last, *block.senses, *sorted(block.forms.forms)]


def _by_sense(block: Block) -> dict[str, list[Rule | CueValue]]:
    found: dict[str, list[Rule | CueValue]] = {name: [] for name in block.sense_names()}
    items: list[Rule | CueValue] = [*block.rules, *cue_values(block)]
    for item in items:
        found[item.sense].append(item)
    return found


def _list_states(conditions: Collection[Condition], lists: Lists) -> set[str]:
    names = {match.list_name for condition in conditions for match in matches_in(condition)}
    return {list_state(lists[name]) for name in names if name and name in lists}


def _all(fields: Fields, letters: str) -> list[str]:
    """The hashes of the fields with these letters, which `stamps` explains."""
    return [one for letter in letters for hashes in fields.get(letter, ()) for one in hashes]


def _headed(fields: Fields, letter: str) -> dict[str, list[str]]:
    """The hashes of each field with this letter, by its first."""
    return {hashes[0]: hashes[1:] for hashes in fields.get(letter, ()) if hashes}


@dataclass(frozen=True)
class Edits:
    """`own` is all that the person added or changed, now or before the last learning."""

    own: tuple[Item, ...] = ()
    moved: tuple[Rule, ...] = ()
    deleted: frozenset[str] = frozenset()  # hashes: ask `is_deleted`
    stale: tuple[Rule | Otherwise, ...] = ()  # the figure was measured on something else
    shifted: tuple[Rule | Otherwise, ...] = ()  # unchanged, but other rules now stand above
    hasher: Hasher = field(default_factory=Hasher)
    deleted_words: Mapping[str, list[str]] = field(default_factory=dict)  # hashes, by deleted learned rule

    def is_deleted(self, item: Item) -> bool:
        """A sense that was deleted stands for its rules and cues, which return if it does."""
        return self.hasher.identity(item) in self.deleted

    def echoes_deleted_rule(self, sense: str, condition: Condition) -> bool:
        """Whether it asks for any word that a deleted rule of this sense asked for."""
        return bool(self._words) and not self._words.isdisjoint(self.hasher.words(sense, condition))

    @cached_property
    def _words(self) -> set[str]:
        return {word for words in self.deleted_words.values() for word in words}


def edits(block: Block, lists: Lists | None = None) -> Edits:
    """Given the file's lists, a figure is also stale when a list that it rests on has changed."""
    fields, items = read_stamp(block), _items(block)
    hasher = _follow_renaming(block, fields)
    order, theirs, known = _all(fields, "r"), set(_all(fields, "o")), set(_all(fields, "rpl"))
    states = list(map(hasher.state, items))
    if len(set(states)) < len(states):  # the learner says nothing twice, so a copy is the person's
        theirs |= {hasher.state(item) for item, times in Counter(items).items() if times > 1}
    own = tuple(i for i, state in zip(items, states, strict=True) if state in theirs or state not in known)
    now = list(map(hasher.identity, block.rules))
    moved = _out_of_order(order, now) | set(_all(fields, "m"))
    present = {*map(hasher.identity, items), *map(hasher.key, block.sense_names())}
    with_sense = {one for key, its in _headed(fields, "s").items() if key not in present for one in its}
    deleted = set(_all(fields, "lsd")) - present - with_sense
    stale, shifted = [], []
    deciding: list[Rule | Otherwise] = [*block.rules, *([block.otherwise] if block.otherwise else [])]
    for at, statement in enumerate(deciding):
        if not statement.figure or not (fields or block.learned):
            continue
        state = hasher.state(statement)
        if not known.issuperset({state} | _grounds(statement, block, lists or {}, hasher)):
            stale.append(statement)
        elif set(order[: order.index(state)] if state in order else order) != set(now[:at]):
            shifted.append(statement)
    return Edits(
        own,
        tuple(rule for rule, identity in zip(block.rules, now, strict=True) if identity in moved),
        frozenset(deleted),
        tuple(stale),
        tuple(shifted),
        hasher,
        {rule: words for rule, words in _headed(fields, "w").items() if rule in deleted},
    )


def _grounds(statement: Rule | Otherwise, block: Block, lists: Lists, hasher: Hasher) -> set[str]:
    """What a statement's figure rests on, beside the statement itself."""
    if isinstance(statement, Rule):
        return _list_states([statement.condition], lists)
    if not statement.cues:
        return set()
    conditions = [cue.condition for listed in block.cue_lists for cue in listed.cues if cue.condition]
    return {_joint(state for _, _, state in hasher.cues(block)), *_list_states(conditions, lists)}


def _joint(states: Iterable[str]) -> str:
    return hash_of(*sorted(states))


def _follow_renaming(block: Block, fields: Fields) -> Hasher:
    """A new sense is one that has gone, renamed, if most of its rules and cues were that one's."""
    word, renamed = block.target.word, {name: "".join(key) for name, key in _headed(fields, "n").items()}
    stamped = _headed(fields, "s")
    keys = {name: Hasher(word, renamed).key(name) for name in block.sense_names()}
    gone = [key for key in stamped if key not in keys.values()]
    new = [name for name, key in keys.items() if key not in stamped]
    by_sense = _by_sense(block) if gone and new else {}
    for name in new:
        for key in gone:
            trial, now, before = Hasher(word, {hash_of("SENSE", name): key}), by_sense[name], stamped[key]
            shared = len(set(before).intersection(map(trial.identity, now)))
            # Of senses with no rule or cue, only a single pair can be told to be the same.
            if 2 * shared > min(len(now), len(before)) or (not before and len(gone) == 1 and new[-1] == name):
                renamed |= trial.renamed
                gone.remove(key)
                break
    return Hasher(word, renamed)


def renaming(block: Block) -> Callable[[str], str]:
    """From a label to the name that its sense has in the block, if renamed or just spelt otherwise."""
    key, present = _follow_renaming(block, read_stamp(block)).key, block.sense_names()
    by_key = {key(name): name for name in present}
    by_spelling = {_plain(name): name for name in reversed(present)}
    return lambda label: (
        label if label in present else by_key.get(key(label)) or by_spelling.get(_plain(label), label)
    )


def _plain(name: str) -> str:
    """A scorer's key has an underscore for each space."""
    return " ".join(fold(name).replace("_", " ").split())


def _out_of_order(before: list[str], now: list[str]) -> set[str]:
    """The fewest rules whose moving explains the order: all but a longest run that kept it."""
    places = {rule: at for at, rule in enumerate(before)}
    runs: list[list[int]] = []
    for place in (places[rule] for rule in now if rule in places):
        length = bisect_left(runs, place, key=lambda run: run[-1])
        runs[length : length + 1] = [[*(runs[length - 1] if length else []), place]]
    return (places.keys() & now) - {before[place] for place in (runs[-1] if runs else [])}


def stamp_block(
    block: Block, lists: Lists, earlier: Edits | None = None, training: Iterable[tuple[str, list[str]]] = ()
) -> Block:
    """Record a block whose figures are fresh. All in it counts as learned, but for the `earlier` edits."""
    earlier = earlier or Edits()
    hasher = Hasher(block.target.word, earlier.hasher.renamed)
    theirs, last = set(map(hasher.state, earlier.own)), [block.otherwise] if block.otherwise else []
    senses = {hasher.key(name): set[str]() for name in block.sense_names()}
    for rule in block.rules:
        senses[hasher.key(rule.sense)].add(hasher.identity(rule))
    cues = []
    for key, identity, state in hasher.cues(block):
        senses[key].add(identity)
        cues.append(state)
    states = {*cues, _joint(cues), *map(hasher.state, last), *map(hasher.state, block.senses)}
    states |= _list_states(list(block.conditions()), lists)
    words = {
        identity: sorted(hasher.words(rule.sense, rule.condition))
        for rule in block.rules
        if (identity := hasher.identity(rule)) not in theirs
    }
    fields = [
        ("r", list(map(hasher.identity, block.rules))),
        ("l", sorted([*map(hasher.identity, last), *map(hasher.identity, block.forms.forms)])),
        ("p", sorted(states)),
        ("o", sorted(theirs)),
        ("m", sorted(map(hasher.identity, earlier.moved))),
        ("d", sorted(earlier.deleted)),
        *(("s", [key, *sorted(its)]) for key, its in senses.items()),
        *(("w", [rule, *its]) for rule, its in sorted({**earlier.deleted_words, **words}.items())),
        *(("n", [name, key]) for name, key in sorted(hasher.renamed.items())),
        *training,
    ]
    return replace(block, stamp=write_stamp(block.target, fields))


def stamp_list(word_list: WordList) -> WordList:
    """The stamp covers any comment that the learner gave it."""
    comments = [*word_list.above, word_list.beside, *(aside.comment for aside in word_list.inside)]
    said = f" {hash_of(*comments)}" if any(comments) else ""
    return replace(word_list, stamp=list_state(word_list) + said)


def is_learned_list(word_list: WordList) -> bool:
    """Whether it was learned, and still has just the learned values."""
    return word_list.stamp.startswith(list_state(word_list))


def was_deleted(rule_file: RuleFile, name: Target | str) -> bool:
    """Whether a person deleted this learned block, or the learned list of this name."""
    return key_of(name) in rule_file.deleted
