"""Random edits to a learned block survive learning again."""

import random
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from rulewsd.api.learn import learn
from rulewsd.corpus import read
from rulewsd.features import Near
from rulewsd.rules import And, Cue, Example, Match, Not, Rule, Target, WordList, load, parse
from rulewsd.rules.edits import edits
from rulewsd.rules.hashing import ListWord, cue_values

RECORDS = [r for r in read(Path(__file__).parents[2] / "examples/corpus.csv").records if r.word == "interest"]
WORD, SENSES = Target("interest"), ("money", "attention", "stake")
WORDS = ("rate", "company", "public", "in", "the", "percent", "bank", "unseen")


def near(*words):
    return Match(Near(), frozenset(words))


class Editor:
    """Each method makes one edit to `block`, or raises IndexError if the block has nothing of the kind."""

    def __init__(self, block, chance):
        self.block, self.chance = block, chance

    def name(self):
        return "".join(self.chance.choices("bcdfgkmpqvwxz", k=9))

    def change(self, part, edit):
        """Replaces a statement by those that `edit` gives for it."""
        items = getattr(self.block, part)
        at = self.chance.choice(range(len(items)))
        self.block = replace(self.block, **{part: (*items[:at], *edit(items[at]), *items[at + 1 :])})

    def insert(self, rule):
        rules = list(self.block.rules)
        rules.insert(self.chance.randint(0, len(rules)), rule)
        self.block = replace(self.block, rules=tuple(rules))

    def add_rule(self):
        self.insert(Rule(near(self.chance.choice(WORDS), self.name()), self.chance.choice(SENSES)))

    def change_rule(self):
        def narrowed(rule):
            parts = rule.condition.parts if isinstance(rule.condition, And) else (rule.condition,)
            return [replace(rule, condition=And((*parts, Not(near(self.name())))))]

        self.change("rules", narrowed)

    def delete_rule(self):
        self.change("rules", lambda rule: [rule] if rule.above or rule.beside else [])

    def move_rule(self):
        taken = []
        self.change("rules", lambda rule: taken.append(rule) or [])
        self.insert(taken[0])

    def change_otherwise(self):
        self.block = replace(
            self.block, otherwise=replace(self.block.otherwise, sense=self.chance.choice(SENSES))
        )

    def add_word(self):
        word = self.chance.choice([self.name(), self.chance.choice(WORDS)])
        self.change(
            "lists",
            lambda one: [replace(one, values=one.values | {f"_ {word}" if "phrase" in one.name else word})],
        )

    def delete_words(self):
        self.change(
            "lists",
            lambda one: [
                replace(one, values=frozenset(self.chance.sample(one.ordered(), (len(one.values) + 1) // 2)))
            ],
        )

    def add_list(self):
        own = WordList(self.name(), frozenset({self.chance.choice(WORDS)}))
        self.block = replace(self.block, lists=(*self.block.lists, own))
        self.insert(Rule(Match(Near(), list_name=own.name), "stake"))

    def change_cue(self):
        def edited(listed):
            at = self.chance.randrange(len(listed.cues))
            cue, new = listed.cues[at], Cue(self.chance.choice([4, -2]), near(self.name()))
            cues = self.chance.choice([[cue, new], [replace(cue, points=abs(cue.points) + 20)], [new]])
            return [replace(listed, cues=(*listed.cues[:at], *cues, *listed.cues[at + 1 :]))]

        self.change("cue_lists", edited)

    def comment(self):
        remark = f"# note {self.name()}"
        part = self.chance.choice(["rules", "lists", "senses", "cue_lists"])
        place = self.chance.choice(["above", "beside"])
        self.change(
            part,
            lambda one: [
                replace(one, above=(*one.above, remark))
                if place == "above"
                else replace(one, beside=f"{one.beside}  {remark}".strip())
            ],
        )

    def describe(self):
        self.change("senses", lambda one: [replace(one, description=self.name())])

    def change_forms(self):
        forms = self.block.forms
        self.block = replace(
            self.block, forms=replace(forms, forms=forms.forms - {"interests"} | {self.name()})
        )

    def add_test(self):
        test = Example(f"An [interest] in {self.name()}.", self.chance.choice(SENSES))
        self.block = replace(self.block, examples=(*self.block.examples, test))

    KINDS = (
        *(add_rule, change_rule, delete_rule, move_rule, change_otherwise, add_word, add_word, delete_words),
        *(add_list, change_cue, change_cue, comment, comment, describe, change_forms, add_test),
    )

    def edit(self, count):
        for kind in self.chance.choices(self.KINDS, k=count):
            try:
                kind(self)
            except IndexError:
                continue
        return self.block


def contents(block):
    """Everything that a block says, as a set."""
    words = (ListWord(one.name, value) for one in block.lists for value in one.values)
    return {
        *block.rules,
        *cue_values(block),
        *words,
        block.otherwise,
        *block.senses,
        *block.forms.forms,
        *block.examples,
    }


def comments(text):
    return Counter(re.findall(r"# note (\w+)", text))


def without_points(item):
    return item._replace(points=0) if hasattr(item, "points") else item


def is_kept(item, block):
    """A word whose list has gone may stand in a rule instead."""
    is_in_a_rule = isinstance(item, ListWord) and any(item.value in match.values for match in block.matches())
    return is_in_a_rule or item in contents(block)


@pytest.mark.parametrize("seed", [*range(8), 14, 28, 47])
def test_random_edits_survive_learning_again(tmp_path, learned_file, seed):
    """What was added and removed is found by comparing the files, with no help from their fingerprints."""
    chance, file, cues = (
        random.Random(seed),
        learned_file(tmp_path / "senses.rules", "interest"),
        seed % 4 == 3,
    )
    learn(RECORDS, file.path, cues=cues, jobs=1)
    added, removed = set(), set()
    for data in (RECORDS, chance.sample(RECORDS, 70), RECORDS):
        learned = file.block
        file.change(**vars(Editor(learned, chance).edit(6)))
        edited, remarks = file.block, comments(file.text)
        now = contents(edited)
        added = (added | (now - contents(learned))) & now
        removed = set(map(without_points, removed | (contents(learned) - now))) - set(
            map(without_points, now)
        )
        staying = set(learned.rules).intersection(edited.rules) - added
        was_moved = [r for r in edited.rules if r in staying] != [r for r in learned.rules if r in staying]

        learn(data, file.path, cues=cues, jobs=1)
        new = parse(file.body).blocks[WORD]
        assert [item for item in added if not is_kept(item, new)] == []
        assert removed.isdisjoint(map(without_points, contents(new) - {new.otherwise, *new.senses}))
        assert comments(file.text) == remarks
        found = edits(file.block, load(file.path).lists)
        assert not found.edited and (found.moved or not was_moved)
        last = max((at for at, rule in enumerate(edited.rules) if rule in added), default=-1)
        head = edited.rules[: last + 1]
        assert [rule for rule in new.rules if rule in added] == [rule for rule in head if rule in added]
    settled = file.text
    learn(RECORDS, file.path, cues=cues, jobs=1)
    assert file.text == settled
