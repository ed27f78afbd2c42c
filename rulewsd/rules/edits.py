"""What a person did to a learned block, found by comparing the block with its fingerprint."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile
from typing import Any

from rulewsd.rules import fingerprints, format1, hashing, model
from rulewsd.rules.fingerprints import POINT_BITS, SETS, Fingerprint, HashedStatement, Kind, Origin
from rulewsd.rules.hashing import BlockItem, Contents, Hasher, ListWord, name_hash, recorded
from rulewsd.rules.lazy_blocks import LazyBlocks, UnparsedBlock
from rulewsd.rules.model import Block, Cue, Lists, Match, Otherwise, Rule, RuleFile, Target, WordList
from rulewsd.text import fold

STANDING = (Origin.LEARNED, Origin.MOVED, Origin.OWN)  # all but what was deleted
WHOLE = (-1,)  # in place of the words of a statement that is no set, and so is added or deleted whole

WordCounts = dict[HashedStatement, Counter[int]]  # by a statement's identity


@dataclass(frozen=True)
class Edits:
    """`own` is all that the person added or changed, now or before the block was last learned."""

    own: frozenset[BlockItem] = frozenset()
    moved: tuple[Rule, ...] = ()
    deleted: tuple[HashedStatement, ...] = ()
    stale: tuple[Rule | Otherwise, ...] = ()  # the figure was measured on something else
    shifted: tuple[Rule | Otherwise, ...] = ()  # a rule that stood above has gone, so untried cases reach it
    changed: frozenset[Kind] = frozenset()  # the kinds of statement edited since the block was last learned
    fingerprint: Fingerprint = field(default_factory=Fingerprint)
    is_learned: bool = False  # False for a block that was written by hand
    is_lost: bool = False  # it was learned, but its fingerprint is missing, damaged or from another run

    @property
    def edited(self) -> bool:
        """Whether it was edited since it was last learned. What was done before is in the figures."""
        return bool(self.changed)

    @property
    def hasher(self) -> Hasher:
        return Hasher(self.fingerprint.renamed)

    def is_own(self, statement: Rule | Cue | Otherwise, sense: str = "") -> bool:
        """Whether a person put it into a learned block. For a cue, any value counts; give its `sense`."""
        items = hashing.values_in(sense, statement) if isinstance(statement, Cue) else [statement]
        return self.is_learned and not self.own.isdisjoint(items)

    def is_stale(self, statement: Rule | Otherwise) -> bool:
        return statement in self.stale or statement in self.shifted

    def was_learned(self, match: Match) -> bool:
        """Whether the learner wrote this one value somewhere in the block."""
        hashes = {hashing.match_hashes(match)[0], *map(hashing.word_hash, match.values)}
        return not hashes.isdisjoint(self._learned_words)

    @cached_property
    def _learned_words(self) -> set[int]:
        return {word for one in self.fingerprint.statements if one.origin != Origin.OWN for word in one.words}


NO_EDITS = Edits()


def edits(block: Block, lists: Lists | None = None) -> Edits:
    """The edits to a block. Given the file's lists, a change to one of those makes figures stale too."""
    shared = lists or {}
    if fingerprints.read_format1(block):
        return _compared(block, shared, format1.convert_fingerprint(block, shared))
    candidates = fingerprints.read_fingerprints(block.target, block.fingerprint)  # a merge may leave several
    found = [_compared(block, shared, one) for one in candidates]
    has_score = block.learned and block.learned.score
    for one in sorted(found, key=lambda one: (one.edited, len(one.own))):
        is_of_another_run = one.edited and has_score and one.fingerprint.figures != _figures_hash(block)
        if not is_of_another_run:
            return one
    return _all_as_own(block, shared, found[0].fingerprint if found else Fingerprint())


def _all_as_own(block: Block, shared: Lists, earlier: Fingerprint) -> Edits:
    """The edits of a block that no fingerprint fits: all is the person's, and earlier deletions hold."""
    deleted = earlier.having(Origin.DELETED)
    if block.forms.forms and not block.forms.only:
        only = hashing.form_hash(hashing.ONLY, block.target.word)
        deleted.append(HashedStatement(Kind.FORMS, words=(only,), origin=Origin.DELETED))
    everything = _compared(block, shared, replace(earlier, statements=deleted, training=None))
    if block.learned or block.fingerprint:
        return replace(everything, is_lost=True)
    return Edits(everything.own, deleted=everything.deleted)


def edits_in(file: RuleFile, target: Target) -> Edits:
    """As `edits`, but quick for a block that stands as learned. Its earlier deletions are then left out."""
    item = file.blocks.stored[target] if isinstance(file.blocks, LazyBlocks) else None
    if isinstance(item, UnparsedBlock) and not file.lists and fingerprints.is_sound(target, item.fingerprint):
        return NO_EDITS
    return edits(file.blocks[target], file.lists)


def _figures_hash(block: Block) -> int:
    score = block.learned and block.learned.score
    return fingerprints.hash_number(fingerprints.RUN_BITS, score.right, score.total) if score else 0


def _word_counts(statements: Iterable[HashedStatement]) -> WordCounts:
    counts: WordCounts = defaultdict(Counter)
    for one in statements:
        counts[one.identity].update(one.words if one.kind in SETS else WHOLE)
    return dict(counts)


def _compared(block: Block, shared: Lists, fingerprint: Fingerprint) -> Edits:
    """The edits that turn the block of this fingerprint into the one that stands."""
    fingerprint = _with_renaming(block, fingerprint)
    hasher = Hasher(fingerprint.renamed)
    contents = hasher.contents(block, shared)
    statements = list(recorded(contents, {}))  # those of `block.deciding()` come first
    if statements == fingerprint.statements:  # as nearly every block of a large file is
        return Edits(fingerprint=fingerprint, is_learned=True)

    now, then = _word_counts(statements), _word_counts(fingerprint.having(*STANDING))
    changed = {one for one in now if now[one] != then.get(one)}
    changed |= {one for one in then if one not in now and one.kind != Kind.SHARED_LIST}
    learned = _word_counts(fingerprint.having(Origin.LEARNED, Origin.MOVED))
    own, named = set(_added(contents, now, learned)), block.list_names()
    lists = _list_identities(block, shared, hasher)
    for listed in block.lists:
        if (key := lists[listed.name]) not in learned:  # it is the person's as a whole
            own = own.difference(ListWord(listed.name, value) for value in listed.values) | {listed}
        elif listed.name not in named:  # its learned words went with the last rule that named it
            now[key] -= learned[key]

    order = [one.identity for one in fingerprint.having(*STANDING) if one.kind == Kind.RULE]
    just_moved = _out_of_order(order, statements)
    ever_moved = just_moved | {one.identity for one in fingerprint.having(Origin.MOVED)}
    stale = _stale(block, statements, changed, {name for name in lists if lists[name] in changed})
    return Edits(
        own=frozenset(own),
        moved=tuple(rule for rule, one in zip(block.rules, statements, strict=False) if one in ever_moved),
        deleted=tuple(_deleted(fingerprint, then, now)),
        stale=stale,
        shifted=_shifted(block, statements, order, stale),
        changed=frozenset(one.kind for one in changed | just_moved),
        fingerprint=fingerprint,
        is_learned=True,
    )


def _list_identities(block: Block, shared: Lists, hasher: Hasher) -> dict[str, HashedStatement]:
    """The identity of each of the block's own lists, and of each shared one that it names."""
    found = {name: hashing.hashed_shared_list(shared[name]) for name in block.list_names() if name in shared}
    heads = hasher.list_heads(block)
    return found | {name: HashedStatement(Kind.LIST, head=head) for name, head in heads.items()}


def _stale(
    block: Block, hashed: Sequence[HashedStatement], changed: set[HashedStatement], changed_lists: set[str]
) -> tuple[Rule | Otherwise, ...]:
    """The statements with a figure that have changed, or that ask about a list or cue that has."""
    cues_changed = any(one.kind == Kind.CUES for one in changed)
    return tuple(
        rule
        for rule, its in zip(block.deciding(), hashed, strict=False)
        if rule.figure and (its in changed or _rests_on(rule, block, changed_lists, cues_changed))
    )


def _shifted(
    block: Block,
    hashed: Sequence[HashedStatement],
    order: Sequence[HashedStatement],
    stale: Sequence[Rule | Otherwise],
) -> tuple[Rule | Otherwise, ...]:
    """The other statements with a figure that no longer have all the rules above them that `order` had."""
    shifted = []
    for at, rule in enumerate(block.deciding()):
        once_above = set(takewhile(hashed[at].__ne__, order))
        if rule.figure and rule not in stale and not once_above.issubset(hashed[:at]):
            shifted.append(rule)
    return tuple(shifted)


def _rests_on(rule: Rule | Otherwise, block: Block, lists: set[str], cues: bool) -> bool:
    """Whether a rule or an OTHERWISE asks about one of these lists or, with `cues`, about any cue."""
    if isinstance(rule, Rule):
        return any(match.list_name in lists for match in model.matches_in(rule.condition))
    in_cues = replace(block, rules=()).list_names()
    return bool(rule.cues and block.cue_lists) and (cues or not lists.isdisjoint(in_cues))


def _added(contents: Contents, now: WordCounts, learned: WordCounts) -> Iterator[BlockItem]:
    """The items that stand more often than they were learned. A copied rule is added in both places."""
    for statement, items in contents:
        surplus = now[statement.identity] - learned.get(statement.identity, Counter())
        yield from (item for item, hashes in items.items() if (hashes or WHOLE)[0] in surplus)


def _deleted(fingerprint: Fingerprint, then: WordCounts, now: WordCounts) -> Iterator[HashedStatement]:
    """What was deleted, now or earlier.

    Of a deleted sense only the name is recorded, so that its rules and words can return with it.
    """

    def any_points(one: HashedStatement) -> HashedStatement:
        """A cue whose points were changed is not deleted."""
        return one.identity._replace(head=one.head >> POINT_BITS) if one.kind == Kind.CUES else one.identity

    added: dict[HashedStatement, set[int]] = defaultdict(set)
    for one, words in now.items():
        added[any_points(one)].update(words - then.get(one, Counter()))
    senses = {0, name_hash(""), *(one.sense for one in now)}
    otherwise = next((one for one in now if one.kind == Kind.OTHERWISE), None)
    asks_cues = otherwise and otherwise.head
    sets: dict[HashedStatement, HashedStatement] = {}
    for one in fingerprint.statements:
        gone, key = one._replace(origin=Origin.DELETED), one.identity
        if one.kind == Kind.SENSE and one.sense not in senses:
            yield gone._replace(words=())
        elif one != gone and (one.sense not in senses or (one.kind == Kind.CUES and not asks_cues)):
            continue  # whoever does away with a sense, or with all cues, has not judged the words
        elif one.kind == Kind.OTHERWISE and not otherwise:
            yield gone
        elif one.kind == Kind.RULE and key not in now:
            yield gone._replace(words=()) if one.origin == Origin.OWN else gone
        elif one.kind in SETS:
            lost = set(one.words if one == gone else then[key] - now.get(key, Counter()))
            lost.update(sets[key].words if key in sets else ())
            sets[key] = gone._replace(words=tuple(sorted(lost - added[any_points(one)])))
    yield from (one for one in sets.values() if one.words)


def _out_of_order(before: Sequence[HashedStatement], now: Sequence[HashedStatement]) -> set[HashedStatement]:
    """The fewest rules whose moving explains the order. Where two were swapped, it is both."""
    ranks = {rule: at for at, rule in enumerate(dict.fromkeys(before))}
    order = [ranks[rule] for rule in dict.fromkeys(now) if rule in ranks]
    kept = longest_rise(order) & {-one for one in longest_rise(-one for one in reversed(order))}
    return {rule for rule in now if rule in ranks and ranks[rule] not in kept}


def longest_rise(numbers: Iterable[int]) -> set[int]:
    """The members of a longest increasing subsequence."""
    runs: list[list[int]] = [[]]  # the best of each length
    for number in numbers:
        length = bisect_left(runs, number, lo=1, key=lambda run: run[-1])
        runs[length : length + 1] = [[*runs[length - 1], number]]
    return set(runs[-1])


def _with_renaming(block: Block, fingerprint: Fingerprint) -> Fingerprint:
    """The fingerprint, with the senses that were renamed or merged since it was made.

    A sense that has gone is taken to be the one that now has most of its rules and words.
    """
    standing, names = fingerprint.having(*STANDING), block.sense_names()
    known = [one.sense for one in standing if one.kind == Kind.SENSE]
    keys = {name: Hasher(fingerprint.renamed).sense(name) for name in names}
    gone = {key: _evidence(standing, key) for key in known if key not in keys.values()}
    if not gone:
        return fingerprint

    def evidence_now(name: str, key: int) -> set[tuple[int, int]]:
        hasher = Hasher(fingerprint.renamed | {name_hash(name): key})
        return _evidence(recorded(hasher.contents(block, {}), {}), key)

    found = hashing.renamed_senses([name for name in names if keys[name] not in known], gone, evidence_now)
    gone = {key: its for key, its in gone.items() if key not in found.values()}
    merged = fingerprint.merged | {
        key: into
        for key, its in gone.items()
        for name, into in (keys | found).items()
        if 2 * len(its & evidence_now(name, into)) > len(its) + len(its & _evidence(standing, into))
    }
    statements = []
    for one in fingerprint.statements:
        if one.sense not in gone or one.sense not in merged:
            statements.append(one)
        elif one.kind != Kind.SENSE:
            statements.append(one._replace(sense=merged[one.sense]))
    renamed = fingerprint.renamed | {name_hash(name): key for name, key in found.items()}
    settings = 0 if gone else fingerprint.settings  # rules that were learned among other senses cannot stand
    return replace(fingerprint, statements=statements, renamed=renamed, merged=merged, settings=settings)


def _evidence(statements: Iterable[HashedStatement], sense: int) -> set[tuple[int, int]]:
    """The words of a sense's rules, lists and cues, each with what asks for it."""
    its = (one for one in statements if one.sense == sense and one.kind in (Kind.RULE, Kind.LIST, Kind.CUES))
    return {(one.head * (one.kind != Kind.LIST), word) for one in its for word in one.words or [0]}


def renaming(block: Block) -> Callable[[str], str]:
    """A function that gives a label's name in the block, where it may be renamed or spelt otherwise."""
    found, present = edits(block), block.sense_names()
    key = found.hasher.sense
    names = {key(name): name for name in present}
    by_key = {gone: names[into] for gone, into in found.fingerprint.merged.items() if into in names}
    by_key |= {first: names[first] for first in found.fingerprint.renamed.values() if first in names}
    by_spelling = {_plain(name): name for name in reversed(present)}
    return lambda label: (
        label if label in present else by_key.get(key(label)) or by_spelling.get(_plain(label), label)
    )


def _plain(name: str) -> str:
    """A name in lower case, with spaces for underscores: a scorer's key has no spaces."""
    return " ".join(fold(name).replace("_", " ").split())


def with_fingerprint(block: Block, lists: Lists, earlier: Edits = NO_EDITS, **run: Any) -> Block:
    """The block, recorded as just learned. All in it counts as learned, but for the `earlier` edits.

    `run` has those of the fingerprint's `training`, `settings` and `tree` that are not as they were earlier.
    """
    origins: dict[BlockItem, Origin] = dict.fromkeys(earlier.moved, Origin.MOVED)
    for item in earlier.own:
        words = [ListWord(item.name, value) for value in item.values] if isinstance(item, WordList) else []
        origins |= dict.fromkeys([item, *words], Origin.OWN)
    statements = list(recorded(earlier.hasher.contents(block, lists), origins))
    is_theirs = any(one.origin != Origin.LEARNED for one in statements)
    # A rule with no sense stands in for one that was deleted from a file of format 1.
    statements += sorted({one for one in earlier.deleted if one.sense or one.kind != Kind.RULE})
    fingerprint = replace(earlier.fingerprint, statements=statements, figures=_figures_hash(block), **run)
    checksum = fingerprints.NO_CHECKSUM if is_theirs else fingerprints.UNSEALED
    return replace(block, fingerprint=f"{checksum} {fingerprint.text(block.target)}")


def is_learned_list(word_list: WordList) -> bool:
    """Whether a shared list was learned, as in format 1, and still has just the learned values."""
    return word_list.fingerprint.partition(" ")[2].startswith(hashing.shared_list_hash(word_list))
