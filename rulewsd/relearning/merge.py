"""Merging versions of a block statement by statement, with their order and comments.

The review page merges two people's edits of one block. Learning again uses the same steps to give a newly
learned block the order and the comments of the earlier one.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field, fields, is_dataclass, replace
from operator import attrgetter
from textwrap import shorten
from typing import Any, Literal, NamedTuple, TypeVar

from rulewsd.errors import error
from rulewsd.features import Feature
from rulewsd.relearning.differences import AnyStatement, counterparts, name_of
from rulewsd.rules import Block, CueList, Forms, RuleFile, Statement, WordList, parse
from rulewsd.rules.writer import write, write_block, write_rule

SECTIONS = ("senses", "rules", "cue_lists", "lists", "examples")  # the fields of a block that hold several
QUOTED_WIDTH = 90  # characters of a statement that has gone

Key = TypeVar("Key", bound=Hashable)
Side = Literal["mine", "theirs"]


class Clash(NamedTuple):
    """A statement that both sides changed, in different ways. A side that deleted it has ""."""

    base: str
    mine: str
    theirs: str


class Merged(NamedTuple):
    text: str
    clashes: list[Clash]


def merge_texts(base: str, mine: str, theirs: str, rules: RuleFile, prefer: Side = "theirs") -> Merged:
    """A three-way merge of one block's text. `rules` gives the header and the shared lists.

    Sets of words are merged word by word. Figures are theirs, and never clash. In a clash, `prefer` wins.
    """
    if theirs.strip() in (base.strip(), mine.strip()):
        return Merged(mine, [])
    if mine.strip() == base.strip():
        return Merged(theirs, [])
    merger = _Merger(prefer)
    block = merger.blocks(*(_read_block(text, rules) for text in (base, mine, theirs)))
    return Merged(write_block(block) + "\n", merger.clashes)


def _read_block(text: str, rules: RuleFile) -> Block:
    """Parses a block below the file's header and lists, so that none of it is taken for those."""
    lists = {name: replace(one, fingerprint="") for name, one in rules.lists.items()}
    blocks = list(parse(f"{write(RuleFile(rules.header, lists))}\n{text}", rules.path).blocks.values())
    if len(blocks) != 1:
        raise error(f"one block is merged at a time, and this text has {len(blocks)}", file=rules.path)
    return blocks[0]


@dataclass
class _Merger:
    """Merges the versions of a block, and collects their clashes."""

    prefer: Side
    clashes: list[Clash] = field(default_factory=list)
    loose_comments: list[str] = field(default_factory=list)  # new ones, on statements that have gone

    def blocks(self, *versions: Block) -> Block:
        parts: dict[str, Any] = {name: self._section(*map(attrgetter(name), versions)) for name in SECTIONS}
        parts["otherwise"] = self._statement(*(block.otherwise for block in versions))
        parts["forms"] = self._statement(*(block.forms for block in versions)) or Forms()
        parts["below"] = (*_merged_order(*(block.below for block in versions)), *self.loose_comments)
        return replace(_with_merged_comments(versions[-1], *versions), **parts)

    def _section(self, *versions: Sequence[AnyStatement]) -> tuple[AnyStatement, ...]:
        """The merged statements, given the base's, mine and theirs. A side that moved any sets the order."""
        old, ours, others = sides = [_keyed(versions[0], side) for side in versions]
        orders = [[key for key in side if all(key in each for each in sides)] for side in sides]
        mine_leads = orders[1] != orders[0]
        if mine_leads and orders[2] not in orders[:2]:
            texts = ("\n".join(write_rule(old[key]) for key in order) for order in orders)
            self.clashes.append(Clash(*texts))
            mine_leads = self.prefer == "mine"
        keys = interleaved(ours, others) if mine_leads else interleaved(others, ours)
        merged = (self._statement(old.get(key), ours.get(key), others.get(key)) for key in keys)
        return tuple(filter(None, merged))

    def _statement(self, base: Any, mine: Any, theirs: Any) -> Any:
        """The merged statement, or None if it is deleted. Each version may be None too."""
        either = theirs or mine
        if isinstance(either, CueList):
            cues = self._section(*(getattr(one, "cues", ()) for one in (base, mine, theirs)))
            either = replace(either, cues=cues) if cues else None
        elif mine in (base, theirs):
            either = theirs
        elif theirs == base:
            either = mine
        else:
            empty = replace(either, values=frozenset()) if isinstance(either, WordList) else None
            try:
                either = _merged_sets(base or empty, mine, theirs)  # both may have added the list
            except ValueError:
                self.clashes.append(Clash(*(write_rule(one) if one else "" for one in (base, mine, theirs))))
                either = mine if self.prefer == "mine" else theirs
        if either is None:
            for side in filter(None, (mine, theirs)):
                if comments_of(side) != (comments_of(base) if base else []):
                    self.loose_comments += orphaned(side, "deleted")
            return None
        if isinstance(either, WordList) and isinstance(mine, WordList) and isinstance(theirs, WordList):
            either = replace(either, order=tuple(interleaved(theirs.ordered(), mine.ordered())))
        return _with_merged_comments(either, base, mine or base, theirs or base)


def _keyed(base: Sequence[Statement], side: Sequence[Statement]) -> dict[Hashable, Statement]:
    """A side's statements, each by the place of its counterpart in the base, or else by what it says."""
    origins = {place: at for at, place in counterparts(base, side).items()}
    keyed: dict[Hashable, Statement] = {}
    copies: Counter[Hashable] = Counter()
    for place, statement in enumerate(side):
        copies[name := name_of(statement)] += place not in origins
        keyed[origins.get(place, (name, copies[name]))] = statement
    return keyed


def _merged_sets(base: Any, mine: Any, theirs: Any) -> Any:
    """Their version, with the words that mine added to its sets or deleted from them.

    Raises `ValueError` if the versions differ in anything else.
    """
    if base == mine == theirs:
        return theirs
    if type(base) is type(mine) is type(theirs):
        if isinstance(base, frozenset) and (words := (mine | theirs) - (base - (mine & theirs))):
            return words
        if isinstance(base, bool):
            return not base
        if isinstance(base, tuple) and len(base) == len(mine) == len(theirs):
            return tuple(map(_merged_sets, base, mine, theirs))
        if is_dataclass(base) and not isinstance(base, Feature):
            names = [one.name for one in fields(base) if one.compare]
            versions = {name: [getattr(one, name) for one in (base, mine, theirs)] for name in names}
            return replace(theirs, **{name: _merged_sets(*its) for name, its in versions.items()})
    raise ValueError("the versions differ in more than their sets")


def _with_merged_comments(statement: AnyStatement, *versions: Statement | None) -> AnyStatement:
    base, mine, theirs = (one or Statement() for one in versions)
    beside = _merged_order([base.beside], [mine.beside], [theirs.beside])
    return replace(
        statement,
        above=_merged_order(base.above, mine.above, theirs.above),
        beside="  ".join(filter(None, beside)),
        inside=_merged_order(base.inside, mine.inside, theirs.inside),
    )


def _merged_order(base: Sequence[Key], mine: Sequence[Key], theirs: Sequence[Key]) -> tuple[Key, ...]:
    """What either side added, and what neither deleted."""
    if mine == base or theirs == base:
        return tuple(theirs if mine == base else mine)
    deleted = set(base) - set(mine).intersection(theirs)
    return tuple(one for one in interleaved(theirs, mine) if one not in deleted)


def interleaved(earlier: Iterable[Key], new: Iterable[Key]) -> list[Key]:
    """All the earlier ones in their order, and each other one after the one that it follows in `new`."""
    known = dict.fromkeys(earlier)
    after: dict[Key | None, list[Key]] = defaultdict(list)
    last = None
    for key in new:
        if key in known:
            last = key
        else:
            after[last].append(key)
    return [*after[None], *(one for key in known for one in (key, *after.get(key, ())))]


def comments_of(statement: Statement) -> list[str]:
    """All that people wrote above, within and beside a statement."""
    inner = (line for one in statement.inside for line in one.comment.splitlines())
    return [comment for comment in (*statement.above, *inner, statement.beside) if comment]


def orphaned(statement: Statement, cause: str = "no longer learned") -> list[str]:
    """The comments of a statement that has gone, and then a line that says what they were about."""
    if not (comments := comments_of(statement)):
        return []
    text = f"LIST {statement.name}" if isinstance(statement, WordList) else write_rule(statement)
    return [*comments, f"# ({cause}: {shorten(text, QUOTED_WIDTH, placeholder=' ...')})"]


def with_comments(
    statement: AnyStatement, earlier: Statement | None, waiting: Sequence[str] = ()
) -> AnyStatement:
    """The statement with the comments of its earlier version, below any `waiting` ones."""
    earlier = earlier or statement
    return replace(statement, above=(*waiting, *earlier.above), beside=earlier.beside, inside=earlier.inside)


def carry_comments(
    earlier: Sequence[AnyStatement], new: Sequence[AnyStatement], places: dict[int, int]
) -> tuple[tuple[AnyStatement, ...], list[str]]:
    """The new statements with the earlier ones' comments, and the comments that are left over at the end.

    `places` has the new place of each earlier statement that stays. Other comments go above the next such.
    """
    commented, waiting = list(new), list[str]()
    for at, statement in enumerate(earlier):
        if at in places:
            commented[places[at]], waiting = with_comments(new[places[at]], statement, waiting), []
        else:
            waiting += orphaned(statement)
    return tuple(commented), waiting
