"""A tree as an ordered list of rules that makes the same decisions.

Each subtree becomes a list that ends on its own default. A later rule need not deny what an earlier one has
caught, so the last branch of a two-way test needs no condition, and chains of "and not" fall away.
"""

from collections import defaultdict
from dataclasses import replace

from rulewsd.c45.rules import Condition, OneOf, Rule, condition_of, conjoin, members, summed, united
from rulewsd.c45.settings import READABLE_SET
from rulewsd.c45.tree import NO, YES, AnyFlag, Node, Nominal, Threshold, Tree


def exact_rules(tree: Tree, *, max_set: int | None = READABLE_SET) -> list[Rule]:
    """First-match rules, the last without conditions, that agree with the tree where no value is missing.

    Neighbouring rules are joined into one only while its sets stay within `max_set`.
    """
    lists: dict[int, list[Rule]] = {}
    for index in reversed(range(len(tree.nodes))):
        node = tree.nodes[index]
        below = {branch: lists.pop(child) for branch, child in node.edges()}
        if node.test is None:
            lists[index] = [Rule((), node.label, node.counts)]
        elif isinstance(node.test, Nominal):
            lists[index] = _many_way(node, node.test.column, below)
        else:
            lists[index] = _two_way(node.test, below)
    return unite_neighbours(lists[0], max_set)


def _under(condition: Condition, rule: Rule) -> Rule:
    return replace(rule, conditions=conjoin((condition, *rule.conditions)))


def _two_way(test: Threshold | AnyFlag, below: dict[int, list[Rule]]) -> list[Rule]:
    """Flags are asked for, never denied. Of a threshold's branches, the one with fewer rules is first."""
    first, last = (NO, YES) if isinstance(test, Threshold) and len(below[NO]) < len(below[YES]) else (YES, NO)
    early, late = below[first], below[last]
    if len(late) == 1 and late[0].label == early[-1].label:
        late = [replace(late[0], counts=summed([late[0], early.pop()]))]
    return [_under(condition_of(test, first), rule) for rule in early] + late


def _many_way(node: Node, column: int, below: dict[int, list[Rule]]) -> list[Rule]:
    """Branches exclude each other, so their lists can be interleaved, and a rule that several share is one.

    The default is the node's own class, which empty branches and unseen values get.
    """
    label = node.label
    defaults = [rules.pop() for rules in below.values() if rules[-1].label == label]
    stacks = {value: rules[::-1] for value, rules in below.items()}
    waiting: dict[tuple[tuple[Condition, ...], int], dict[int, Rule]] = defaultdict(dict)

    def advance(value: int) -> None:
        if stacks[value]:
            rule = stacks[value].pop()
            waiting[rule.conditions, rule.label][value] = rule

    for value in stacks:
        advance(value)
    merged = []
    while waiting:
        # Longer rules go first: the shorter a rule, the more branches are likely to come to share it.
        conditions, then = key = max(waiting, key=lambda key: len(key[0]))
        sharing = waiting.pop(key)
        merged.append(
            Rule((OneOf(column, tuple(sorted(sharing))), *conditions), then, summed(sharing.values()))
        )
        for value in sharing:
            advance(value)
    return [*merged, Rule((), label, summed(defaults) or (0.0,) * len(node.counts))]


def unite_neighbours(rules: list[Rule], max_set: int | None) -> list[Rule]:
    """Within a run of rules for one class order does not matter, so those that differ in one set are one."""
    done: list[Rule] = []
    run = 0
    for rule in rules:
        if done and done[-1].label != rule.label:
            run = len(done)
        for index in range(run, len(done)):
            both = united(done[index], rule)
            if both and (max_set is None or all(len(members(c)) <= max_set for c in both.conditions)):
                done[index] = both
                break
        else:
            done.append(rule)
    return done
