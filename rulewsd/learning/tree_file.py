"""A word's tree in the terms of the rule language, and the file that keeps the trees for pictures."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

from rulewsd.errors import RulewsdError, error
from rulewsd.files import PathLike, read_text, trees_path, write_atomically
from rulewsd.rules import parse_condition, write_condition
from rulewsd.rules.fingerprints import was_learned_with
from rulewsd.rules.model import Condition, Lists, Otherwise, Rule, RuleFile, Target, WordList

VERSION = 2
_PARTS = {"senses", "nodes", "lists", "rules", "support"}

_dumps = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode

Support = Mapping[str, Mapping[str, tuple[int, int]]]


@dataclass(frozen=True)
class TreeNode:
    """Branch i leads to node `children[i]`, and the last child takes the rest. A leaf has no branches.

    A branch that the rule language cannot state, as in the paper's style, is given in plain words.
    """

    counts: Sequence[int]  # the examples that reach it, by sense
    sense: str
    branches: Sequence[Condition | str] = ()
    children: Sequence[int] = ()
    rule: int | None = None  # for a leaf, the place in `WordTree.rules` of the rule that decides its cases


@dataclass(frozen=True)
class WordTree:
    """The root is the first node, and a child comes after its parent."""

    senses: Sequence[str]
    nodes: Sequence[TreeNode]
    lists: Lists = field(default_factory=dict)  # those that it asks about, as they were learned
    rules: Sequence[Rule | Otherwise] = ()  # compiled from it, with the OTHERWISE last
    # By sense and listed word: the examples of that sense that have the word, and all that have it.
    support: Support = field(default_factory=dict)

    @cached_property
    def saved(self) -> str:
        """The tree as JSON, on one line."""

        def branch(one: Condition | str) -> str | list[str]:
            return [one] if isinstance(one, str) else write_condition(one)

        nodes = [[n.counts, n.sense, list(map(branch, n.branches)), n.children, n.rule] for n in self.nodes]
        rules = [[write_condition(r.condition) if isinstance(r, Rule) else None, r.sense] for r in self.rules]
        lists = {name: one.ordered() for name, one in self.lists.items()}
        return _dumps(
            {"senses": self.senses, "nodes": nodes, "lists": lists, "rules": rules, "support": self.support}
        )


def save_trees(trees: Mapping[Target, WordTree], rules: PathLike) -> None:
    """Write a line for each word. The commas stand alone, so that git can merge changes to neighbours."""
    lines = "\n,\n".join(
        f"[{_dumps(word)},{_dumps(pos)},{tree.saved}]" for (word, pos), tree in trees.items()
    )
    write_atomically(trees_path(rules), f'{{"version": {VERSION}, "trees": [\n{lines}\n]}}\n')


def load_trees(rules: RuleFile) -> Mapping[Target, WordTree]:
    """The trees that this file's blocks were compiled from. Those of any other run are left out."""
    if not rules.path or not (path := trees_path(rules.path)).is_file():
        return {}
    try:
        saved = json.loads(read_text(path), object_hook=_tree_as_text)
        if isinstance(saved, list):  # format 1's trees were not the source of its rules
            return {}
        return _SavedTrees(rules, {Target(word, pos): tree for word, pos, tree in saved["trees"]})
    except (ValueError, TypeError, KeyError, RecursionError):
        raise _damaged(rules) from None


def _tree_as_text(read: dict[str, Any]) -> Any:
    """A tree as its text again, which takes far less memory; and any other object as it is."""
    return _dumps(read) if read.keys() == _PARTS else read


class _SavedTrees(Mapping[Target, WordTree]):
    """Parses each tree when it is first asked for, since a file may have thousands."""

    def __init__(self, rules: RuleFile, saved: Mapping[Target, str]) -> None:
        self._rules, self._saved = rules, saved
        self._parsed: dict[Target, WordTree] = {}

    def __getitem__(self, target: Target) -> WordTree:
        if target not in self._parsed:
            saved, block = self._saved[target], self._rules.blocks[target]
            try:
                tree = _from_json(json.loads(saved))
            except (ValueError, TypeError, LookupError, AttributeError, RulewsdError):
                raise _damaged(self._rules) from None
            if not was_learned_with(block, tree.rules, tree.lists):
                raise KeyError(target)
            self._parsed[target] = tree
        return self._parsed[target]

    def __iter__(self) -> Iterator[Target]:
        return filter(self.__contains__, self._saved)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __bool__(self) -> bool:
        return any(True for _ in self)


def _damaged(rules: RuleFile) -> RulewsdError:
    remedy = "delete this file; `learn --afresh` writes it again"
    return error("the trees are damaged", remedy, file=trees_path(rules.path))


def _from_json(saved: Mapping[str, Any]) -> WordTree:
    parsed = cache(parse_condition)  # the rules repeat the tree's questions

    def branch(one: str | list[str]) -> Condition | str:
        return parsed(one) if isinstance(one, str) else one[0]

    return WordTree(
        saved["senses"],
        [
            TreeNode(counts, sense, list(map(branch, own)), *rest)
            for counts, sense, own, *rest in saved["nodes"]
        ],
        {name: WordList(name, frozenset(values), tuple(values)) for name, values in saved["lists"].items()},
        [Rule(parsed(text), sense) if text else Otherwise(sense) for text, sense in saved["rules"]],
        {
            sense: {value: tuple(pair) for value, pair in own.items()}
            for sense, own in saved["support"].items()
        },
    )
