"""Counts, a block's own lists, ONLY FORMS, UNTAGGED, and the comments that `learn` writes."""

from dataclasses import replace

import pytest

from rulewsd.errors import RulewsdError
from rulewsd.features import Near, Slot
from rulewsd.rules import (
    UNTAGGED,
    Block,
    Count,
    Figure,
    Match,
    Provenance,
    Rule,
    RuleFile,
    Target,
    WordList,
    parse,
    parse_condition,
    size_of,
    write,
    write_block,
    write_condition,
)
from rulewsd.rules.writer import write_statement

TEXT = """\
FORMAT 2
LANGUAGE en
CONTEXT 50

WORD "mole"  # 48 examples; 900 unlabelled; right 42 of 48 in cross-validation; most frequent sense 14 of 48
  ONLY FORMS {"mole", "moles"}
  SENSE animal
  SENSE 2       "an agent inside an organisation"

  IF word[-1] = "adrian" THEN UNTAGGED
  IF NEAR 2 OF 2_words WITHIN 5 THEN 2                       # right 44 of 46
  IF 2 OF (NEAR 2_words, lemma[+1] IN {"hunt", "in"}) THEN 2  # unchecked
  IF NEAR "lawn" AND NOT NEAR 2 OF 2_words THEN animal       # right 9 of 10 in the 2024 audit
  OTHERWISE animal                                           # right 29 of 61  # mine

  LIST 2_words = {"spy", "cia", "agent",
      "kgb", "defector",  # not in the training data: from word vectors
  }
""".replace("   # right", "    # right")
MOLE = Target("mole")


def test_a_file_is_written_as_it_was_read():
    assert write(parse(TEXT)) == TEXT


def test_what_a_block_says():
    block = parse(TEXT).blocks[MOLE]
    assert block.learned == Provenance(48, Figure(42, 48), Figure(14, 48), 900)
    assert block.forms.only and block.sense_names() == ["animal", "2"]
    assert block.rules[0].sense == UNTAGGED
    assert block.rules[1].condition == Count(2, (Match(Near(5), list_name="2_words"),))
    assert block.rules[2].condition.parts[1] == Match(Slot("lemma", 1), frozenset({"hunt", "in"}))
    assert [rule.unchecked for rule in block.rules] == [False, False, True, False]
    (listed,) = block.lists
    assert (listed.order, listed.borrowed) == (
        ("spy", "cia", "agent", "kgb", "defector"),
        {"kgb", "defector"},
    )
    assert size_of(block, {}) == (5, 5, 9, 0)


def test_a_users_comment_is_not_taken_for_a_figure():
    rule = parse(TEXT).blocks[MOLE].rules[3]
    assert (rule.figure, rule.beside) == (None, "# right 9 of 10 in the 2024 audit")


@pytest.mark.parametrize(
    "text", ['NEAR "a"', "1 OF (NEAR a, PHRASE b)", 'NOT NEAR 3 OF a AND pos[0] = "NOUN"']
)
def test_a_condition_alone_is_read_back(text):
    assert write_condition(parse_condition(text)) == text


@pytest.mark.parametrize("text", ["NEAR", "2 OF (NOT NEAR a)", "NEAR 0 OF a", "wrod[+1] IN a"])
def test_a_faulty_condition_is_refused(text):
    with pytest.raises(RulewsdError):
        parse_condition(text)


SHARED = 'WORD "a"\nLIST both = {"x"}\nLIST one = {"y"}\nIF NEAR one THEN s\nWORD "b"\nIF NEAR both THEN s\n'


@pytest.mark.parametrize(("header", "shared"), [("FORMAT 1\n", {"both", "one"}), ("", {"both"})])
def test_a_list_under_a_word_stays_the_files_in_older_files(header, shared):
    rules = parse(header + SHARED)
    assert set(rules.lists) == shared
    assert parse(write(rules)) == rules


def test_a_blocks_list_is_its_own():
    with pytest.raises(RulewsdError, match="belongs to `a`"):
        parse("FORMAT 2\n" + SHARED)


def test_a_sense_of_format_1_may_be_named_untagged():
    rules = parse(write(parse('FORMAT 1\nWORD "a"\nOTHERWISE UNTAGGED')))
    assert rules.blocks[Target("a")].otherwise.sense == "UNTAGGED"


def test_a_file_of_format_1_keeps_its_analyser():
    assert parse(write(parse('FORMAT 1\nWORD "a"'))).header.version == 1
    assert "ANALYSER" not in write(parse('WORD "a"'))


def test_a_word_taken_from_a_long_list_changes_one_line():
    def written(listed):
        return write(RuleFile(blocks={MOLE: Block(MOLE, lists=(listed,))}))

    words = tuple(f"word{n}x" for n in range(100, 0, -1))
    before = written(WordList("long", frozenset(words), words))
    (listed,) = parse(before).blocks[MOLE].lists
    after = written(replace(listed, values=listed.values - {"word97x"}))
    assert listed.order == words and max(map(len, before.splitlines())) <= 110
    assert len(set(after.splitlines()) - set(before.splitlines())) == 1


def test_comments_within_a_list_stay_with_their_words():
    text = """\
WORD "mole"
  LIST spies = {"spy",
      "kgb", "cia",  # agencies
      # from novels
      "smiley",
      "karla",       # not in the training data: from word vectors  # doubtful
  }                  # mine
"""
    block = parse(text).blocks[MOLE]
    assert write_block(block) + "\n" == text
    assert block.lists[0].borrowed == {"karla"}


def test_a_long_rule_is_wrapped_at_and_before_within_a_count():
    count = "2 OF (NEAR spy_words, NEAR spy_neighbours WITHIN 3, PHRASE spy_phrases)"
    rule = Rule(parse_condition(f"{count} AND NOT {count}"), "spy")
    assert write_statement(rule).splitlines() == [f"IF {count}", f"    AND NOT {count} THEN spy"]


def test_a_chinese_word_is_written_without_spaces_and_korean_words_with_them():
    text = 'NEAR {"存款", "은행 나무"}'
    assert parse_condition(text).values == {"存 款", "은행 나무"}
    assert write_condition(parse_condition(text)) == text
