import pytest

import rulewsd
from rulewsd.corpus import read
from rulewsd.reviewing.editor import Conflict, Draft, rule_name
from rulewsd.reviewing.session import ReviewSession
from rulewsd.reviewing.storage import LabelsFile
from rulewsd.rules import Target, load

BANK = Target("bank")


def session_for(rules, data):
    return ReviewSession(rules, read(data).records, LabelsFile(rules.with_name("labels.jsonl"), "en"))


@pytest.fixture
def session(rules, records):
    return session_for(rules, records)


def edited(session, old, new, target=BANK):
    base = session.rule_text().block(target)
    assert old in base
    return Draft(session, target, base, base.replace(old, new, 1))


def test_a_trial_counts_what_is_fixed_and_broken_and_writes_nothing(session, rules):
    before = rules.read_bytes()
    trial = edited(session, '"water"', '"muddy"').effect()
    assert (trial.count("fixed"), trial.count("broken")) == (3, 1)
    assert (trial.old, trial.new) == ((3, 6), (5, 6))
    assert rules.read_bytes() == before


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"water"', '"muddy"'),
        ('NEAR "water"', 'pos[+1] = "VERB"'),
        ("OTHERWISE firm", 'OTHERWISE CUES ELSE shore\nCUES firm\n+1 NEAR "fee"'),
        ("OTHERWISE firm", ""),
    ],
)
def test_a_trial_foretells_what_tagging_does_after_the_save(session, records, old, new):
    before, draft = [one.sense for one in rulewsd.tag(records)], edited(session, old, new)
    foretold = [change.senses for change in draft.effect().changes]
    draft.save()
    pairs = zip(before, (one.sense for one in rulewsd.tag(records)), strict=True)
    assert foretold == [(was, now) for was, now in pairs if was != now] != []


def test_labels_follow_a_sense_that_is_renamed_in_the_text(tmp_path, records):
    rulewsd.learn(records, rules := tmp_path / "senses.rules")
    session = session_for(rules, records)
    base = session.rule_text().block(BANK)
    renamed = Draft(session, BANK, base, base.replace("shore", "riverside"))
    trial = renamed.effect()
    assert trial.old == trial.new and not trial.count("broken")
    renamed.save()
    assert set(session.senses(BANK)) == {"firm", "riverside"}
    assert {one.senses for one in session.current().examples(BANK)} == {("firm",), ("riverside",)}


def test_a_mistake_is_shown_at_its_line_in_the_file_and_is_not_saved(session, rules):
    before, draft = rules.read_bytes(), edited(session, "word[-1]", "wrod[-1]")
    with pytest.raises(rulewsd.RulewsdError) as fault:
        draft.effect()
    assert [(one.line, one.help) for one in fault.value.diagnostics] == [(8, "did you mean `word`?")]
    with pytest.raises(rulewsd.RulewsdError):
        draft.save()
    assert rules.read_bytes() == before


def test_doubts_and_failed_tests_are_shown(session):
    more = 'IF NEAR "water" THEN firm\nOTHERWISE firm\nTEST "A steep [bank]." IS shore'
    found = edited(session, "OTHERWISE firm", more).doubts()
    assert [(one.line, one.severity) for one in found] == [(9, "warning"), (11, "error")]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('WORD "bond"', 'WORD "band"'),
        ("debt", 'debt\nWORD "x"\nOTHERWISE y'),
        ("WORD", 'TEST "bank" IS firm\nWORD'),
    ],
)
def test_a_draft_cannot_reach_other_words(session, old, new):
    with pytest.raises(rulewsd.RulewsdError, match="only the block of `bond`"):
        edited(session, old, new, Target("bond")).save()


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_save_changes_only_what_was_edited(session, rules, end):
    rules.write_bytes(before := rules.read_bytes().replace(b"\n", end.encode()))
    edited(session, "water", "muddy").save()
    assert rules.read_bytes() == before.replace(b"water", b"muddy")
    assert [path.name for path in rules.parent.iterdir()] == ["senses.rules"]


def test_an_edit_elsewhere_in_the_file_is_kept(session, rules):
    draft = edited(session, "water", "muddy")
    rules.write_text(theirs := "# Two\n# more lines.\n" + rules.read_text().replace("debt", "tie"))
    draft.save()
    assert rules.read_text() == theirs.replace("water", "muddy")


def test_a_file_that_is_saved_while_the_draft_is_parsed_is_not_overwritten(session, rules):
    draft = edited(session, "water", "muddy")
    draft.effect()
    rules.write_text(theirs := rules.read_text().replace("debt", "tie"))
    draft.save()
    assert rules.read_text() == theirs.replace("water", "muddy")


def test_an_edit_of_the_same_block_is_not_overwritten(session, rules):
    draft = edited(session, "water", "muddy")
    rules.write_text(theirs := rules.read_text().replace("river", "canal"))
    with pytest.raises(Conflict):
        draft.save()
    assert "canal" in "".join(draft.their_edits())
    assert rules.read_text() == theirs


def test_a_mistake_made_elsewhere_can_be_mended(session, rules):
    good = rules.read_text()
    rules.write_text(good.replace("NEAR", "NAER"))
    draft = edited(session, "NAER", "NEAR")
    assert not draft.doubts()
    draft.save()
    assert rules.read_text() == good


def test_a_word_with_no_block_gets_one(rules):
    session = session_for(rules, [{"word": "bat", "sense": "club", "text": "A bat."}])
    before, draft = rules.read_text(), edited(session, "\n  ", "\n  OTHERWISE club", Target("bat"))
    assert draft.effect().count("fixed") == 1
    draft.save()
    assert rules.read_text() == before + '\nWORD "bat"\n  OTHERWISE club\n'


def test_every_block_of_a_learned_file_can_be_edited(examples, tmp_path):
    learned = rulewsd.learn(examples / "corpus.csv", path := tmp_path / "senses.rules", jobs=1).rules
    session = session_for(path, examples / "corpus.csv")
    for target, block in learned.blocks.items():
        added = f'  IF NEAR "zebra" THEN {block.senses[0].name}\n  OTHERWISE'
        draft = edited(session, "  OTHERWISE", added, target)
        assert draft.doubts() == []
        lines = draft.locate(rule_name(block.otherwise))
        assert draft.text.splitlines()[lines.start].startswith("  OTHERWISE")
        draft.save()
    assert [line for line in path.read_text().split("\n") if "zebra" not in line] == learned.text.split("\n")


def test_a_wrapped_rule_is_found_whole_where_it_has_moved(session):
    draft = edited(
        session, '  IF word[-1] = "river" THEN', '  # Mine.\n  IF word[-1] IN {\n    "river",\n  } THEN'
    )
    assert draft.locate(rule_name(load("senses.rules").blocks[BANK].rules[1])) == range(6, 9)
