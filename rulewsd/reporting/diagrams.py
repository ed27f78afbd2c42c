"""A word's tree, or its rules, as a diagram of yes/no questions in plain words."""

import heapq
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import cycle

from rulewsd.errors import counted, error
from rulewsd.explanation.prose import (
    NO_SENSE,
    PARTS_OF_SPEECH,
    Clause,
    in_quotes,
    outline,
    say,
    say_figure,
    say_sense,
    written,
)
from rulewsd.files import trees_path
from rulewsd.learning.tree_file import WordTree, load_trees
from rulewsd.reporting.masking import NO_MASK, TextMask
from rulewsd.reporting.pictures import Box, InnerNode, Leaf, Picture
from rulewsd.rules import Block, Condition, Lists, Match, Or, Otherwise, Rule, RuleFile, Target, matches_in

MOST_QUESTIONS = 48  # in a picture
MOST_BRANCHES = 3  # of a node that has many
MOST_VALUES = 6  # of a set, in a box
SAMPLE_WORDS = 4  # of a list, under the question about it
MOST_IN_HINT = 40  # and in the hint that shows under the pointer

# The first six are also far apart for readers who confuse red and green. All show on white and on black.
PALETTE = (
    *("#2f7ed8", "#e8871a", "#17a17a", "#c2509e", "#d9c21c", "#6f4fd0", "#d63c3c", "#3cc4e0", "#8a5a2b"),
    *("#7fc241", "#f29bb5", "#7d8794", "#2f6f2a", "#b59cf0", "#9c1f4f", "#176b80", "#d9b48a", "#d24fe8"),
    *("#8a8a1e", "#86e0b8"),
)

Link = Callable[[int | None], str | None]  # the address of the rule with a number, or else of the OTHERWISE


def sense_colours(senses: Iterable[str]) -> dict[str, str]:
    """`#rrggbb` for each sense, by its place in the order given. After twenty the colours repeat."""
    return dict(zip(dict.fromkeys(senses), cycle(PALETTE)))


def briefly(condition: Condition, lists: Lists, most: int) -> list[Clause]:
    """A condition's outline, in which lists are only named, unless a set of over `most` has to be cut."""
    has_long_set = any(len(one.values) > most for one in matches_in(condition))
    return outline(condition, lists, most if has_long_set else 0)


def only_list(condition: Condition) -> str | None:
    """The name of a list, if the condition asks about that and nothing else."""
    first, *others = matches_in(condition)
    return None if others else first.list_name


class BlockDiagrams:
    """Draws one block, given its file's lists. Its rules are numbered from `first`, as layers need."""

    def __init__(
        self,
        block: Block,
        lists: Lists,
        first: int = 1,
        link: Link = lambda number: None,
        senses: Iterable[str] = (),
        mask: TextMask = NO_MASK,
    ) -> None:
        self._block, self._lists = block, block.scope(lists)
        self._first, self._link, self._mask = first, link, mask
        self._colours = sense_colours([*senses, *block.sense_names()])

    def rules(self, *, last: bool = True) -> Picture:
        """The rules in the order in which they are asked. `last`: no later layer has the word."""
        numbered = list(enumerate(self._block.rules, self._first))
        flow: Box = self._ending(last)
        if rest := numbered[MOST_QUESTIONS:]:
            more = f"… {counted(len(rest), 'more rule')}"
            cut = Leaf(more, ("not drawn",), href=self._link(rest[0][0]), cut=True)
            flow = InnerNode("a later rule matches", cut, flow)
        for number, rule in reversed(numbered[:MOST_QUESTIONS]):
            href = self._link(number)
            question = self._question(rule.condition, self._lists, self._given(rule, href), flow)
            flow = replace(question, text=f"{number}. {question.text}", href=href)
        return Picture(f"The rules for {self._block.target}", flow)

    def tree(self, tree: WordTree) -> Picture:
        """The tree, in which each leaf names the rule that decides its cases. A very large one is cut."""
        opened = set(_worth_opening(tree))
        lists = {name: self._lists.get(name, listed) for name, listed in tree.lists.items()}

        def box(at: int) -> Box:
            node = tree.nodes[at]
            if at not in opened:
                return self._leaf(tree, [at])
            drawn, hidden = _branches(tree, at)
            below = box(node.children[-1])
            if hidden:
                others = (one for branch in hidden if not isinstance(one := node.branches[branch], str))
                cut = self._leaf(tree, [node.children[branch] for branch in hidden])
                below = self._question(_any_of(list(others)), lists, cut, below)
            for branch in reversed(drawn):
                below = self._question(node.branches[branch], lists, box(node.children[branch]), below)
            return below

        return Picture(f"The tree for {self._block.target}", box(0))

    def _question(self, condition: Condition | str, lists: Lists, yes: Box, no: Box) -> InnerNode:
        """A list is asked about by its name, and its first words stand under the question."""
        if isinstance(condition, str):  # in plain words already, with the data's words in quotes
            text = re.sub("“(.*?)”", lambda found: in_quotes(self._mask.prose(found[1])), condition)
            return InnerNode(text, yes, no)
        condition, lists = self._mask.apply(condition, lists)
        (text, hints), *more = briefly(condition, lists, MOST_VALUES)
        notes = [f"• {one}" for one in hints]
        for clause, own in more:
            notes += [f"and {clause}", *(f"• {one}" for one in own)]
        if (name := only_list(condition)) and not (notes or self._mask.hides):
            words = list(map(written, lists[name].ordered()))
            notes = [", ".join(words[:SAMPLE_WORDS]) + (", …" if words[SAMPLE_WORDS:] else "")]
        return InnerNode(text, yes, no, tuple(notes), say(condition, lists, MOST_IN_HINT))

    def _given(self, statement: Rule | Otherwise, href: str | None, *notes: str) -> Leaf:
        """The sense that a statement gives, with its figure."""
        figure, sense = statement.figure, statement.sense
        said = "unchecked" if isinstance(statement, Rule) and statement.unchecked else say_figure(figure)
        purity = figure.right / figure.total if figure and figure.total else 1.0
        notes = (*notes, *filter(None, [said]))
        return Leaf(say_sense(sense), notes, self._colours.get(sense), purity, href=href)

    def _ending(self, last: bool) -> Leaf:
        if (otherwise := self._block.otherwise) is None:
            return Leaf(NO_SENSE if last else "the next file decides", ("the word has no OTHERWISE",))
        if not otherwise.cues:
            return self._given(otherwise, self._link(None), "the default")
        notes = "the most points win", f"the default is {say_sense(otherwise.sense)}"
        return replace(self._given(otherwise, self._link(None), *notes), text="the cues decide", colour=None)

    def _leaf(self, tree: WordTree, parts: Sequence[int]) -> Leaf:
        """A leaf, or the commonest sense of the subtrees that are left out."""
        node, leaves = tree.nodes[parts[0]], sum(not tree.nodes[at].children for at in _below(tree, parts))
        totals = map(sum, zip(*(tree.nodes[at].counts for at in parts), strict=True))
        counts = Counter(dict(zip(tree.senses, totals, strict=False)))
        sense = counts.most_common(1)[0][0] if len(parts) > 1 and node.sense in counts else node.sense
        agreeing, cases = counts.get(sense, max(counts.values(), default=0)), counts.total()
        notes = [f"{agreeing:,} of {cases:,}"] if cases else ["no example"] * any(tree.nodes[0].counts)
        hint = ", ".join(f"{name}: {number:,}" for name, number in counts.most_common() if number)
        leaf = Leaf(sense, (), self._colours.get(sense), agreeing / cases if cases else 0.5, hint)
        if leaves > 1:
            notes.append(f"{leaves:,} leaves not drawn")
            return replace(leaf, text=f"mostly {sense}", notes=tuple(notes), cut=True)
        if node.rule is None:
            return replace(leaf, notes=tuple(notes))
        decider, href = self._decider(tree.rules[node.rule], sense)
        return replace(leaf, notes=(" · ".join([*notes, decider]),), href=href)

    def _decider(self, learned: Rule | Otherwise, sense: str) -> tuple[str, str | None]:
        """What a leaf says of its rule, as the block has that rule now, and the rule's address."""

        def giving(name: str, statement: Rule | Otherwise) -> str:
            return name if statement.sense == sense else f"{name} gives {say_sense(statement.sense)}"

        rules, otherwise = self._block.rules, self._block.otherwise
        if isinstance(learned, Rule) and learned in rules:
            number = self._first + rules.index(learned)
            return giving(f"rule {number}", learned), self._link(number)
        if isinstance(learned, Otherwise) and otherwise:
            return "the cues decide" if otherwise.cues else giving("the default", otherwise), self._link(None)
        return "its rule was edited", None


def _any_of(conditions: Sequence[Condition]) -> Condition:
    """One condition for the branches that are left out, which mostly ask about the same feature."""
    matches = [one for one in conditions if isinstance(one, Match) and not one.list_name]
    if len(matches) == len(conditions) and len({one.feature for one in matches}) == 1:
        return Match(matches[0].feature, frozenset(value for one in matches for value in one.values))
    return Or(tuple(conditions))


def _below(tree: WordTree, roots: Sequence[int]) -> list[int]:
    """The nodes of these subtrees."""
    found = list(roots)
    for at in found:
        found += tree.nodes[at].children
    return found


def _branches(tree: WordTree, at: int) -> tuple[list[int], list[int]]:
    """The branches to draw, and those to leave out. Branches in plain words name senses, and all stay."""
    node = tree.nodes[at]
    branches = list(range(len(node.branches)))
    if len(branches) <= MOST_BRANCHES + 1 or any(isinstance(one, str) for one in node.branches):
        return branches, []
    branches.sort(key=lambda branch: -sum(tree.nodes[node.children[branch]].counts))
    return branches[:MOST_BRANCHES], branches[MOST_BRANCHES:]


def _worth_opening(tree: WordTree) -> Iterator[int]:
    """The inner nodes that there is room for: first those with most cases outside their commonest sense."""
    room, waiting = MOST_QUESTIONS, [(0, 0)]
    while waiting and room > 0:
        _, at = heapq.heappop(waiting)
        if children := tree.nodes[at].children:
            yield at
            drawn, hidden = _branches(tree, at)
            room -= len(drawn) + bool(hidden)
            for child in [*(children[branch] for branch in drawn), children[-1]]:
                counts = tree.nodes[child].counts
                heapq.heappush(waiting, (max(counts, default=0) - sum(counts), child))


def word_picture(places: Sequence[tuple[RuleFile, Target]], *, tree: bool) -> Picture:
    """The picture of a word, from the rule files that know it. Of layers, it draws the first that it can.

    The blocks for several parts of speech are joined by asking for the part of speech.
    """
    pictures: dict[Target, Picture] = {}
    layers = Counter(target for _, target in places)
    for rules, target in places:
        if target in pictures:
            continue
        block = rules.blocks.get(target) or Block(target, otherwise=Otherwise(rules.first_senses[target]))
        diagrams = BlockDiagrams(block, rules.lists)
        if not tree:
            pictures[target] = diagrams.rules(last=layers[target] == 1)
        elif grown := load_trees(rules).get(target):
            pictures[target] = diagrams.tree(grown)
    if not pictures:
        rules, target = places[0]
        kept = trees_path(rules.path or "senses").name
        remedy = f"`learn` grows a tree for a word with several senses, and keeps it in {kept}"
        raise error(f"there is no tree for `{target.word}`", f"draw the rules; {remedy}", file=rules.path)
    *others, (_, joined) = pictures.items()
    for target, picture in reversed(others):
        kind = PARTS_OF_SPEECH[target.pos] if target.pos else f"the word {target.word}"
        root = InnerNode(f"it is {kind}", picture.root, joined.root)
        joined = Picture(f"{picture.title}. {joined.title}", root)
    return joined
