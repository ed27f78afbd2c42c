"""Edits to learned rules and lists. The learner's blocks are given, so that each case is exact."""

import re
from dataclasses import replace

import pytest

from rulewsd import Tagger
from rulewsd.corpus import Record
from rulewsd.learning.dataset import WordTask
from rulewsd.relearning import assemble_file, prepare_tasks, without_learned
from rulewsd.rules import Block, Figure, RuleFile, Target, load, parse, parse_condition
from rulewsd.rules.edits import edits, renaming
from rulewsd.rules.fingerprints import training_of
from rulewsd.rules.hashing import ListWord

BANK = Target("bank")
FIRST = """\
WORD "bank"  # 40 examples; right 30 of 40 in cross-validation
  SENSE firm
  SENSE shore

  IF word[-1] IN {"muddy", "river"} THEN shore  # right 9 of 10
  IF NEAR 2 OF firm_words THEN firm  # right 8 of 9
  IF NEAR shore_words THEN shore  # right 7 of 8
  OTHERWISE firm  # right 6 of 13

  LIST firm_words = {"loan", "cash", "vault"}
  LIST shore_words = {"reed", "boat", "swan"}
"""
SECOND = """\
WORD "bank"  # 80 examples; right 70 of 80 in cross-validation
  SENSE firm
  SENSE shore

  IF NEAR 2 OF shore_words THEN shore  # right 19 of 20
  IF NEAR "teller" THEN firm  # right 9 of 9
  OTHERWISE firm  # right 42 of 51

  LIST shore_words = {"boat", "reed", "fish"}
"""
SENTENCES = [
    ("shore", "The river bank was quiet"),
    ("firm", "The old bank had cash for a loan"),
    ("shore", "The old bank had a reed and a boat"),
    ("firm", "The old bank shut"),
]


def records(count):
    texts = (
        (sense, f"{text} on day {at} of {at * 7}.") for at, (sense, text) in enumerate(SENTENCES * count)
    )
    return [
        Record("bank", text, text.index("bank"), text.index("bank") + 4, (sense,)) for sense, text in texts
    ][:count]


@pytest.fixture
def file(tmp_path, learned_file):
    class Scripted(learned_file):
        def task(self, data, notes=None):
            self.earlier = load(self.path) if self.path.exists() else RuleFile()
            return prepare_tasks(
                [WordTask(Block(BANK), data)],
                self.earlier,
                ([] if notes is None else notes).extend,
                allow_fewer=True,
            )[0]

        def learn(self, text=FIRST, count=40, data=None, settings=""):
            notes = []
            task, learned = self.task(data or records(count), notes), parse(text).blocks[BANK]
            given = task.given
            block = replace(
                given,
                senses=tuple({one.name: one for one in (*learned.senses, *given.senses)}.values()),
                rules=given.rules + learned.rules,
                otherwise=given.otherwise or learned.otherwise,
                lists=given.lists + tuple(one for one in learned.lists if one.name not in given.scope({})),
                learned=learned.learned,
            )
            result = assemble_file([task], [block], {}, self.earlier, settings=settings, path=self.path)
            self.path.write_text(result.rules.text, encoding="utf-8")
            return "\n".join(map(str, notes + result.notes))

        def sense(self, text):
            return Tagger(self.path).tag(text)[0].sense

    made = Scripted(tmp_path / "senses.rules")
    made.learn()
    return made


def test_added_and_deleted_words_are_recognised(file):
    file.sub('"swan"', '"heron"')
    found, task = edits(file.block), file.task(records(40))
    assert found.own == {ListWord("shore_words", "heron")}
    assert found.stale == file.block.rules[2:] and found.edited
    for condition in ('NEAR "swan"', 'word[+1] = "swans"', 'PHRASE "swan _"', 'NEAR "swan" WITHIN 3'):
        assert task.barred_word("shore", parse_condition(condition))
        assert task.barred_word("firm", parse_condition(condition))
    assert not task.barred_word("shore", parse_condition('NEAR "fish"'))


def test_a_word_that_stood_only_in_a_phrase_stays_out_too(file):
    for phrase in ("smith _", "john smith _"):
        file.path.unlink()
        file.learn(FIRST.replace('word[-1] IN {"muddy", "river"}', f'PHRASE {{"{phrase}", "river _"}}'))
        file.sub(phrase, "canal _")
        assert file.task(records(40)).barred_word("firm", parse_condition('NEAR "smith"'))


def test_lists_whose_hashes_collide_are_told_apart(file):
    file.path.unlink()
    lists = "".join(f'  LIST s{at}_words = {{"w{at}"}}\n' for at in range(400))
    rules = "".join(f"  IF NEAR s{at}_words THEN shore\n" for at in range(400))
    file.learn(FIRST.replace("  OTHERWISE", f"{rules}  OTHERWISE") + lists)
    file.sub('"swan"', '"swan", "heron"')
    assert edits(file.block).own == {ListWord("shore_words", "heron")}


def test_a_word_moved_to_another_sense_is_barred_only_where_it_was(file):
    file.sub('"vault"', '"vault", "boat"')
    file.sub('"reed", "boat"', '"reed"')
    task, boat = file.task(records(40)), parse_condition('NEAR "boat"')
    assert task.barred_word("shore", boat) and not task.barred_word("firm", boat)


def test_the_standing_block_keeps_the_persons_words(file):
    file.sub('"swan"', '"heron"')
    for _ in range(2):
        assert "kept 1 own word, 1 deletion" in file.learn()
        assert file.lists["shore_words"] == {"reed", "boat", "heron"}
        assert not edits(file.block).edited


def test_an_added_word_that_decided_alone_goes_on_deciding(file):
    file.sub('"swan"', '"swan", "heron"')
    for count in (80, 160):
        file.learn(SECOND, count)
        assert file.sense("A heron by the bank.") == "shore" and file.sense("A boat by the bank.") == "firm"
        assert file.rules.count('IF NEAR "heron" THEN shore') == 1 and "heron" in file.lists["shore_words"]


def test_an_added_word_keeps_its_list_and_its_rule(file):
    file.sub('"vault"', '"vault", "fee"')
    for count in (80, 160):
        file.learn(SECOND.replace("OTHERWISE firm", "OTHERWISE shore"), count)
        assert file.sense("A bank fee in cash.") == "firm"


@pytest.mark.parametrize(("text", "count"), [(FIRST, 40), (SECOND, 80)])
def test_of_two_swapped_rules_neither_vanishes(file, text, count):
    one, other, last = file.block.rules
    file.change(rules=(other, one, last))
    for _ in range(2):
        assert "kept 2 moved rules" in file.learn(text, count)
        assert file.block.rules[:2] == (other, one)


def test_a_deleted_rule_does_not_return_in_disguise(file):
    file.change(rules=file.block.rules[1:2])
    for _ in range(2):
        task = file.task(records(40))
        for condition in ('NEAR {"river", "weir"}', "NEAR 2 OF shore_words", 'lemma[+1] = "reed"'):
            assert task.barred_rule("shore", parse_condition(condition))
        assert not task.barred_rule("shore", parse_condition('NEAR "weir"'))
        file.learn(re.sub(r"  (IF.*THEN shore|LIST shore).*\n", "", FIRST))
        assert list(file.lists) == ["firm_words"]


def test_the_learner_is_given_nothing_that_was_fitted(file):
    file.sub("  IF word", '  IF NEAR "weir" THEN shore\n  IF NEAR 3 OF firm_words THEN firm\n  IF word')
    file.sub("  OTHERWISE", '  IF NEAR "old" THEN shore\n  OTHERWISE')
    given = file.task(records(40)).given
    assert given.rules == file.block.rules[:1] and not given.lists


def test_a_changed_learned_rule_gets_no_held_out_figure(file):
    file.sub('"river"} THEN', '"river"} AND NOT NEAR "otter" THEN')
    for _ in range(2):
        file.learn(re.sub(r"  IF word.*\n", "", FIRST))
        assert file.block.rules[0].figure == Figure(10, 10, held_out=False)


def test_a_harmful_rule_lowers_the_score_and_is_quoted_with_its_word(file):
    file.sub("  OTHERWISE", '  IF NEAR "shut" THEN shore\n  OTHERWISE')
    data = [
        replace(one, text="word " * 30 + one.text, start=one.start + 150, end=one.end + 150)
        for one in records(40)
    ]
    said = file.learn(data=data)
    assert file.block.learned.score == Figure(20, 40)
    assert "disagrees with your rule on 10 of 10" in said and "The old [bank] shut" in said


def test_comments_outlive_their_rules_and_lists(file):
    file.sub(r"(  IF word.*)", r"  # Geology.\n\1  # ask Sales")
    file.sub(r'("vault"\})', r"\1  # money")
    file.learn(SECOND, 80)
    assert "# Geology.\n  # ask Sales\n  # (no longer learned: IF word[-1]" in file.body
    assert "# money\n  # (no longer learned: LIST firm_words)" in file.body


def test_rules_stand_until_something_clearly_favours_a_change(file):
    rules = file.rules
    assert "the rules of `bank` stand" in file.learn(SECOND, 41)
    assert file.rules == rules and file.block.rules[0].figure == Figure(9, 10)
    assert "because the options, descriptions or raw text changed" in file.learn(SECOND, 41, settings="other")
    assert file.rules != rules


def test_corrected_labels_replace_rules_that_they_refute(file):
    data = [replace(one, senses=("firm",)) if "river" in one.text else one for one in records(42)]
    assert "because the new rules fix 11 examples and break 0" in file.learn(SECOND, data=data)


def test_a_word_goes_with_the_last_example_that_had_it(file):
    file.learn(SECOND, 39)  # no example has "swan"
    assert "swan" not in file.body


@pytest.mark.parametrize("pattern", [r" shore\b", " shore"])
def test_a_sense_is_renamed_with_or_without_its_lists(file, pattern):
    file.sub(pattern, " riverside", count=0)
    assert not edits(file.block).edited and renaming(file.block)("shore") == "riverside"


def test_a_sense_that_is_merged_into_another_brings_its_examples(file):
    file.sub(r"  SENSE shore\n", "")
    file.sub("THEN shore", "THEN firm", count=0)
    assert not edits(file.block).own and renaming(file.block)("shore") == "firm"


def test_both_sides_of_merged_fingerprints_invent_no_edit(file):
    old = file.text[len(file.body) :]
    file.learn(SECOND, 80)
    text, new = file.text, file.text[len(file.body) :]
    for closing in (old + new, new + old):
        file.path.write_text(file.body + closing)
        assert not edits(file.block).own
        file.learn(SECOND, 80)
        assert file.text == text


@pytest.mark.parametrize(
    "damage", [lambda old, new: old, lambda old, new: new[:-12] + "\n", lambda old, new: ""]
)
def test_the_wrong_fingerprint_loses_nothing_and_flatters_nothing(file, damage):
    old = file.text[len(file.body) :]
    file.learn(SECOND, 80)
    rules = file.rules
    file.path.write_text(file.body + damage(old, file.text[len(file.body) :]))
    assert not file.task(records(80)).given.rules
    assert "is lost or does not fit" in file.learn(SECOND, 80)
    for _ in range(2):
        assert file.rules == rules and file.block.learned.score == Figure(70, 80)
        assert file.block.rules[0].figure == Figure(20, 20, held_out=False)
        file.learn(SECOND, 80)


def test_training_data_is_recognised_by_its_text_and_not_its_size(file):
    training, others = (
        training_of(file.block),
        [replace(one, text=one.text.replace("day", "a night")) for one in records(40)],
    )
    assert training.is_among([replace(one, senses=()) for one in records(36)] + others)
    assert training.share_among(others) == 0


def test_what_was_learned_can_be_taken_out_without_counting_as_deleted(file):
    file.sub("  OTHERWISE", '  IF NEAR "weir" THEN shore\n  OTHERWISE')
    file.path.write_text(without_learned(load(file.path), BANK))
    assert file.rules == ['IF NEAR "weir" THEN shore'] and not file.lists
    assert not edits(file.block).deleted


def test_a_word_added_to_a_renamed_list_stays_though_an_own_rule_keeps_the_old_list(file):
    file.sub(r"(SENSE|THEN) shore", r"\1 side", count=0)
    file.sub("  OTHERWISE", "  IF NEAR 3 OF shore_words THEN side\n  OTHERWISE")
    learned = SECOND.replace("shore", "side")
    file.learn(learned, 80)
    file.change(lists=tuple(sorted(file.block.lists, key=lambda one: one.name, reverse=True)))
    file.sub(r"(LIST side_words = \{)", r'\1"heron", ')
    file.learn(learned, 160)
    assert "heron" in file.lists["side_words"] and "shore_words" in file.lists
