"""Learning again keeps a person's work: each kind of edit, and each guard."""

import random
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

import rulewsd
from rulewsd.api.learn import learn
from rulewsd.corpus import Record
from rulewsd.errors import RulewsdError
from rulewsd.learning.tree_file import load_trees
from rulewsd.relearning.files import _table
from rulewsd.rules import (
    Figure,
    FirstSenses,
    Otherwise,
    Target,
    check_rules,
    load,
    parse,
)
from rulewsd.rules.edits import edits

BANK, BOND = Target("bank"), Target("bond")
SIGNS = {
    "bank": {
        "firm": ("central savings", "manager", "loan money cheque profit vault credit"),
        "shore": ("river muddy", "erodes", "boat reed fish water heron swan"),
        "slope": ("steep", "tilts", "pilot wing turn plane angle glider"),
    },
    "bond": {
        "debt": ("junk", "matures", "yield coupon price market trader issue"),
        "tie": ("close", "endures", "love friend mother trust family child"),
    },
}
NOISE = ["morning", "town", "woman", "road", "paper", "window", "garden", "letter", "table", "week"]


def examples(seed=0, words=tuple(SIGNS), each=40):
    """Made-up sentences in which a sense has sure neighbours, and likely words nearby."""
    chance, records = random.Random(seed), []
    for word in words:
        for sense, (before, after, near) in SIGNS[word].items():
            for number in range(each):
                left = chance.choice(before.split()) if chance.random() < 0.4 else "old"
                right = after if chance.random() < 0.3 else "stands"
                topic = [chance.choice(near.split() if chance.random() < 0.5 else NOISE) for _ in range(2)]
                start = f"The {topic[0]} of {number} is where the {left} "
                text = f"{start}{word} {right} with a {topic[1]}."
                records.append(Record(word, text, len(start), len(start) + len(word), (sense,)))
    return records


@pytest.fixture
def new_bench(tmp_path, learned_file):
    class Bench(learned_file):
        def learn(self, data=None, **options):
            notes = learn(data or examples(), self.path, jobs=1, **options).notes
            parse(self.body)  # with no checksums, every block is read in full
            return "\n".join(map(str, notes))

        def again(self, **options):
            """With the same data, and twice with other data."""
            for seed in range(3):
                yield self.learn(examples(seed), **options)

    return Bench(tmp_path / "senses.rules")


@pytest.fixture
def bench(new_bench):
    new_bench.learn()
    return new_bench


def without_sense(block, sense):
    """The parts of a block that a person changes in deleting a sense."""
    senses = tuple(one for one in block.senses if one.name != sense)
    last = block.otherwise if block.otherwise.sense != sense else Otherwise(senses[0].name)
    return {
        "senses": senses,
        "rules": tuple(one for one in block.rules if one.sense != sense),
        "otherwise": last,
    }


def is_unedited(block):
    found = edits(block)
    return not (found.own or found.moved or found.deleted)


@pytest.mark.parametrize("options", [{}, {"cues": True}, {"style": "paper"}])
def test_an_unedited_file_gives_the_same_bytes(new_bench, options):
    bench = new_bench
    bench.learn(**options)
    before = bench.text
    assert bench.learn(**options) == ""
    assert bench.text == before


def test_an_edited_file_settles(bench):
    bench.sub(r"^  OTHERWISE", '  IF NEAR "swan" THEN shore  # mine\n  OTHERWISE')
    bench.change(rules=bench.block.rules[1:])
    bench.learn()
    before = bench.text
    bench.learn()
    assert bench.text == before


@pytest.mark.parametrize("options", [{}, {"cues": True}, {"style": "paper"}])
def test_an_own_rule_is_measured_on_all_the_data(bench, options):
    bench.sub(r"^  IF", '  IF NEAR "swan" THEN shore\n  IF')
    assert "`bank`: kept 1 own rule" in bench.learn(**options)
    swans = sum("swan" in record.text for record in examples())
    assert bench.block.rules[0].figure == Figure(swans, swans)
    assert edits(bench.block).own == {bench.block.rules[0]}
    assert not edits(bench.block).stale


def test_a_rule_that_decides_nothing_changes_no_other_line(bench):
    before = bench.body
    bench.sub(r"^  OTHERWISE", '  IF NEAR "otter" THEN shore\n  OTHERWISE')
    bench.learn()
    assert bench.body.replace('  IF NEAR "otter" THEN shore\n', "") == before


def test_the_rules_that_take_cases_from_an_own_rule_stay_above_it(bench):
    above = bench.rules
    bench.sub(r"^  OTHERWISE", '  IF NEAR "where" THEN slope\n  OTHERWISE')
    said = bench.learn(max_rules=1)
    assert bench.rules == [*above, 'IF NEAR "where" THEN slope']
    assert "warning: the data disagrees with your rule" in said


def test_a_renamed_sense_takes_the_old_label(bench):
    bench.sub(r" shore\b", " riverside", count=0)
    assert is_unedited(bench.block)
    for said in bench.again():
        assert "read the label `shore` as `riverside`" in said
        assert "shore" not in bench.block.sense_names() and "SENSE riverside" in bench.body
        assert is_unedited(bench.block)


@pytest.mark.parametrize("pattern", [r" shore\b", " shore"])
def test_renaming_a_sense_keeps_its_rules_and_its_tree(bench, pattern):
    bench.sub(pattern, " riverside", count=0)
    renamed = bench.block
    bench.learn()
    tree = load_trees(load(bench.path))[BANK]
    assert bench.block == renamed and tuple(tree.rules) == (*renamed.rules, renamed.otherwise)
    assert "riverside" in tree.senses and "shore" not in tree.senses


def test_a_deleted_sense_stays_away_until_it_is_declared_again(bench):
    before = rulewsd.eval(examples(), rules=bench.path).accuracy
    bench.change(**without_sense(bench.block, "slope"))
    for said in bench.again():
        assert "left out 40 examples of `slope`" in said
        assert "slope" not in bench.block.sense_names()
    bench.sub(r"^  SENSE shore\n", "  SENSE shore\n  SENSE slope\n")
    bench.learn()
    assert rulewsd.eval(examples(), rules=bench.path).accuracy >= before - 0.05


def test_a_deleted_block_stays_away_until_its_word_line_is_back(bench):
    before = bench.body
    bench.sub(r'^WORD "bond"(.|\n)*', "")
    for said in bench.again():
        assert "left out `bond`" in said
        assert BOND not in load(bench.path).blocks and BOND not in load_trees(load(bench.path))
    bench.sub(r"\Z", '\nWORD "bond"\n')
    bench.learn()
    assert parse(bench.body).blocks[BOND] == parse(before).blocks[BOND]


def test_a_deleted_otherwise_stays_deleted(bench):
    bench.change(otherwise=None)
    for _ in bench.again():
        assert bench.block.rules and not bench.block.otherwise and not bench.block.learned.score


def test_a_block_without_new_data_stays_with_its_tree(bench):
    bond, tree = bench.body.partition('WORD "bond"')[2], load_trees(load(bench.path))[BOND]
    assert "for lack of examples: `bond`" in bench.learn(examples(1, ["bank"]))
    assert bench.body.endswith(bond) and load_trees(load(bench.path))[BOND] == tree
    assert is_unedited(load(bench.path).blocks[BOND])


def test_a_file_written_by_hand_is_filled_in(bench):
    bench.path.write_text(
        '# Ours.\n\nCONTEXT 2\nLIST birds = {"swan"}\nLIST spare = {"x"}\n'
        'WORD "bank"\nIF NEAR birds THEN pond\n'
        'TEST "The central [bank] manager." IS shore\n'
        'WORD "cell"\nOTHERWISE room\nFIRST SENSES\n"pen" tool # ink\n'
    )
    for said in bench.again():
        rules = load(bench.path)
        assert bench.rules[0] == "IF NEAR birds THEN pond" and bench.rules[1:]
        assert (rules.header.reach, list(rules.lists)) == (2, ["birds", "spare"])
        assert not rules.blocks[Target("cell")].fingerprint and rules.first_senses == {Target("pen"): "tool"}
        assert bench.text.startswith("# Ours.") and "# ink" in bench.text
        assert "warning: the test fails" in said
        assert [one.message for one in check_rules(rules)] == ["list `spare` is never used"]


def test_a_borrowed_table_keeps_changed_and_deleted_rows():
    borrowed = {Target(word): "first" for word in "abcde"}
    edited = {Target("a"): "mine"} | {Target(word): "first" for word in "bcd"}
    assert _table(FirstSenses.of(edited), borrowed) == edited
    assert _table(FirstSenses.of({Target("a"): "mine"}), borrowed) == borrowed | {Target("a"): "mine"}


def test_lost_fingerprints_lose_nothing(bench):
    before = bench.block
    bench.path.write_text(bench.body)
    assert "is lost" in bench.learn(examples(1))
    assert bench.block.rules[: len(before.rules)] == before.rules


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"language": "de"}, "not `--language de`"),
        ({"spacy": "other"}, "for the built-in analyser"),
        ({"data": examples(each=2)}, "name the earlier data too"),
    ],
)
def test_what_would_spoil_the_file_is_refused(bench, options, message):
    before = bench.text
    with pytest.raises(RulewsdError, match=message):
        bench.learn(**options)
    assert bench.text == before


@pytest.mark.parametrize(
    ("content", "message", "afresh"),
    [
        (b"word,sense,text\nbank,firm,A bank.\n", "not a rule file", False),
        (b"word,sense,text\nbank,firm,A bank.\n", "not a rule file", True),
        (b"\x89PNG\r\n\x1a\n\0\0\0", "not a rule file", True),
        (b'WORD "bank"\nIF NEAR "x" THN y\n', "has mistakes", False),
    ],
)
def test_only_a_sound_rule_file_is_overwritten(tmp_path, content, message, afresh):
    (path := tmp_path / "out").write_bytes(content)
    with pytest.raises(RulewsdError, match=message):
        learn(examples(), path, afresh=afresh)
    assert path.read_bytes() == content


def test_an_edit_saved_during_learning_is_not_overwritten(bench):
    with pytest.raises(RulewsdError, match="changed while learning ran"):
        bench.learn(progress=lambda *_: bench.sub("^FORMAT", "# Just now.\nFORMAT"))
    assert "# Just now." in bench.text


def test_afresh_keeps_every_earlier_file(bench):
    fresh = bench.text
    for remark, backup in (("one", "senses.rules.bak"), ("two", "senses.rules.2.bak")):
        bench.sub("^FORMAT", f"# {remark}\nFORMAT")
        edited = bench.text
        assert backup in bench.learn(afresh=True)
        assert (bench.text, Path(bench.path.parent, backup).read_text()) == (fresh, edited)


def test_the_backup_is_as_private_as_the_file(bench):
    bench.path.chmod(0o600)
    bench.learn(afresh=True)
    assert Path(f"{bench.path}.bak").stat().st_mode & 0o777 == 0o600


def test_a_word_deleted_everywhere_stays_out_under_every_feature(bench):
    trees = bench.path.with_suffix(".trees.json")
    for options in ({"cues": True}, {}):
        bench.learn(afresh=True, **options)
        assert "muddy" in bench.body and "muddy" in trees.read_text()
        bench.sub(r'"[^"\n]*muddy[^"\n]*"', lambda found: found[0].replace("muddy", "unheard"), count=0)
        for _ in bench.again(**options):
            assert "muddy" not in bench.text + trees.read_text()


def test_branches_that_learn_different_words_merge_in_git(bench, tmp_path):
    if not shutil.which("git"):
        pytest.skip("there is no git on PATH")
    paths, versions = (bench.path, bench.path.with_suffix(".trees.json")), []
    base = [path.read_text() for path in paths]
    for seed, (word, sense) in enumerate((("bank", "shore"), ("bond", "tie")), 1):
        for path, text in zip(paths, base, strict=True):
            path.write_text(text)
        bench.sub(rf'(WORD "{word}"(.|\n)*?)^  OTHERWISE', rf'\1  IF NEAR "week" THEN {sense}\n  OTHERWISE')
        bench.learn(examples() + examples(seed, [word]))
        versions.append([path.read_text() for path in paths])
    for path, ours, old, theirs in zip(paths, versions[0], base, versions[1], strict=True):
        for name, text in ((path, ours), (tmp_path / "base", old), (tmp_path / "theirs", theirs)):
            name.write_text(text)
        subprocess.run(["git", "merge-file", path, "base", "theirs"], cwd=tmp_path, check=True)
    merged = load(bench.path)
    assert list(load_trees(merged)) == [BANK, BOND]
    assert [(len(edits(one).own), edits(one).edited) for one in merged.blocks.values()] == [(1, False)] * 2


def test_one_more_example_changes_few_lines(bench):
    def lines():
        return {re.sub(r" +# .*", "", line) for line in bench.text.splitlines()}

    for more in range(1, 3):
        before = lines()
        bench.learn(examples() + examples(1)[:more])
        assert len(lines() - before) <= 1 and bench.block.learned.examples == 120 + more
        assert BANK in load_trees(load(bench.path))


def test_twice_the_data_is_learned_as_if_afresh(bench):
    data = examples() + examples(1)
    assert "because the data grew from 120 to 240 examples" in bench.learn(data)
    assert parse(bench.body) == learn(data, None, jobs=1).rules


@pytest.mark.parametrize("line", ['FORMS {"bank", "banque"}', 'ONLY FORMS {"banks", "banque"}'])
def test_edited_forms_are_kept(bench, line):
    bench.sub(r"^  (ONLY )?FORMS.*", f"  {line}")
    for _ in bench.again():
        assert f"\n  {line}\n" in bench.body


def test_rules_learned_without_labels_stand_around_an_edit(new_bench):
    senses = [
        {"word": "bank", "sense": name, "description": signs[2]} for name, signs in SIGNS["bank"].items()
    ]
    raw = [replace(record, senses=()) for record in examples(words=["bank"])]
    learn([], new_bench.path, senses=senses, unlabelled=raw, jobs=1)
    new_bench.sub(r"(_words = \{)", r'\1"otter", ')
    block = new_bench.block
    learn([], new_bench.path, senses=senses, unlabelled=raw, jobs=1)
    assert new_bench.block == block


def test_afresh_also_replaces_a_file_with_mistakes(bench):
    fresh = bench.text
    bench.sub("THEN", "THN")
    broken = bench.text
    bench.learn(afresh=True)
    assert (bench.text, Path(f"{bench.path}.bak").read_text()) == (fresh, broken)


def test_rules_are_not_written_to_a_file_called_dash():
    with pytest.raises(RulewsdError, match="written to a file"):
        learn(examples(), "-")


def test_a_handful_is_refused_even_if_the_figures_were_deleted(bench):
    bench.sub(r" +# .*", "", count=0)
    with pytest.raises(RulewsdError, match="learned from 120 examples"):
        bench.learn(examples(each=2))


def test_wholly_other_data_is_pointed_out(bench):
    assert "few or none" not in bench.learn(examples() + examples(1))
    assert "few or none of the examples that `bank`, `bond`" in bench.learn(examples(2, each=50))


def test_scores_follow_a_renamed_sense(bench, tmp_path):
    (old := tmp_path / "old.rules").write_text(bench.text)
    data = examples(1)
    before = rulewsd.eval(data, rules=old).accuracy
    bench.sub(r" shore\b", " riverside", count=0)
    for _ in range(2):
        assert rulewsd.eval(data, rules=bench.path).accuracy == before
        assert rulewsd.check(data, rules=bench.path).scores.accuracy.rate == before
        assert {one.kind for one in rulewsd.diff(old, bench.path, data).changes} == {"changed"}
        bench.learn()


def test_a_learned_rule_copied_to_the_top_stays_there(bench):
    last = bench.rules[-1]
    bench.sub(r"^  IF", f"  {last}\n  IF")
    for _ in bench.again():
        assert bench.rules[0] == last and not bench.block.rules[0].figure.held_out


def test_line_ends_stay_as_they_were(bench):
    bench.path.write_bytes(windows := bench.text.replace("\n", "\r\n").encode())
    bench.learn()
    assert bench.path.read_bytes() == windows


@pytest.mark.parametrize(
    "text",
    [
        'WORD "bank"\nIF head = "lend" THEN firm',
        'WORD "bank"\nOTHERWISE CUES ELSE firm\nCUES firm\n+1 head = "lend"',
        'LANGUAGE de\nWORD "bank"\nIF pos[+1] = "NOUN" THEN firm',
    ],
)
def test_an_own_condition_that_the_data_cannot_answer_is_refused(bench, text):
    bench.path.write_text(text)
    with pytest.raises(RulewsdError, match=r"senses.rules:\d: error: .* needs"):
        bench.learn()
    assert bench.text == text


def test_a_test_line_does_not_stop_learning_from_a_parse(tmp_path):
    sentence = "1\tBanks\tbank\tNOUN\t_\t_\t2\tnsubj\t_\tSense={}\n2\t{}\t{}\tVERB\t_\t_\t0\troot\t_\t_\n\n"
    verbs = {"lend": "firm", "erode": "shore"}
    (data := tmp_path / "a.conllu").write_text("".join(sentence.format(s, v, v) for v, s in verbs.items()))
    (path := tmp_path / "senses.rules").write_text(
        'WORD "bank"\nIF head = "lend" THEN firm\nTEST "A bank." IS firm'
    )
    assert learn(data, path).rules.blocks[BANK].rules[0].figure == Figure(1, 1)
