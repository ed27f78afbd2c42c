import pytest
from click.testing import CliRunner

import rulewsd
from rulewsd.cli import main
from rulewsd.corpus import Record, read
from rulewsd.corpus.sense_map import load_sense_map
from rulewsd.errors import RulewsdError
from rulewsd.rules import Target, parse

MERGE = "from,to\nfirm,money\nbuilding,money\n"
GROUPS = "sense,group\nfirm,money\nbuilding,money\nshore,land\n"


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "map.txt").write_bytes(text.encode(encoding))
        return tmp_path / "map.txt"

    return save


def labelled(*senses, word="bank"):
    return Record(word, word, 0, len(word), senses)


def banks(**before):
    """Twelve records of each sense, each after the given word."""
    texts = [(f"the {word} bank {at}", sense) for sense, word in before.items() for at in range(12)]
    return [Record("bank", text, text.index("bank"), text.index("bank") + 4, (s,)) for text, s in texts]


def senses_after(path, *records):
    return [record.senses for record in load_sense_map(path).convert(records).records]


def accuracy(records, **options):
    return rulewsd.eval(records, notify=lambda notes: None, **options).scores.accuracy.rate


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (MERGE, "utf-8-sig"),
        (MERGE, "utf-16"),
        (MERGE.replace(",", "\t").replace("\n", "\r\n"), "utf-8"),
        (MERGE.replace(",", " | "), "utf-8"),
        (MERGE.replace(",", "   "), "utf-8"),
        (
            "Map from fine to coarse;;\n;;\nNote;New sense;Old sense\nx;money;FIRM\n;;\n;money;Building\n",
            "utf-8",
        ),
        ('# merged\n"firm", "money"\n\nbuilding, money', "utf-8"),
        ("firm 2 money\nbuilding 2 money\nshore\n", "utf-8"),
    ],
)
def test_a_map_reads_alike_however_it_was_saved(saved, text, encoding):
    records = labelled("firm"), labelled("building", "firm"), labelled("shore")
    assert senses_after(saved(text, encoding), *records) == [("money",), ("money",), ("shore",)]


def test_a_sense_may_become_several_or_none(saved):
    converted = load_sense_map(saved("from,to\n1,a\n1,b\n2,-\ntypo,a\n")).convert([*map(labelled, "123")])
    assert [record.senses for record in converted.records] == [("a", "b"), ("3",)]
    assert [note.message for note in converted.notes] == [
        "kept 1 sense that the map does not name, such as `3` of `bank`",
        "the data has no sense for 1 row of the map, such as `typo` on line 5",
        "left out 1 record whose senses the map drops",
    ]


def test_a_words_own_rows_override_the_others_and_a_table_is_applied_once(saved):
    path = saved("word,from,to\n,1,2\n,2,3\nBond,1,tie\n")
    assert senses_after(path, labelled("1"), labelled("1", word="bond")) == [("2",), ("tie",)]


def test_senseval_maps_to_the_topmost_sense(saved):
    assert senses_after(saved("c 2 b 3 a\nb 3 a\na\n"), *map(labelled, "abc")) == [("a",)] * 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("from,to\n", "is empty"),
        ("bank,firm,money\n", "no header"),
        ("from,to\nfirm,money,cash\n", r"map.txt:2: error: the row has 3 cells"),
        ("from,to\n,money\n", "names no sense"),
        ("from,sense,to\na,b,c\n", "two columns mean the same"),
        ("from,to,group\nfirm,money,1\nbuilding,money,2\n", "in the groups `1` and `2`"),
        ("from,to\nx,y\n", "names none of the data's senses, such as `firm` of `bank`"),
        ("from,to\nfirm,-\n", "drops every record"),
    ],
)
def test_a_bad_map_names_its_fault(saved, text, message):
    with pytest.raises(RulewsdError, match=message):
        senses_after(saved(text), labelled("firm"))


def test_merged_senses_are_learned_and_scored_as_one(saved):
    records, path = banks(firm="big", building="big", shore="river"), saved(MERGE)
    fine, merged = (rulewsd.learn(records, None, sense_map=one).rules for one in (None, path))
    assert merged.blocks[Target("bank")].sense_names() == ["money", "shore"]
    assert accuracy(records, rules=fine) < 1
    assert (
        accuracy(records, rules=fine, sense_map=path) == accuracy(records, rules=merged, sense_map=path) == 1
    )
    assert accuracy(records, folds=3, sense_map=path) == 1


def test_answers_are_not_mapped_twice_where_the_inventories_share_labels(saved):
    records, path = banks(**{"1": "big", "2": "small", "3": "river"}), saved("from,to\n1,1\n2,1\n3,2\n")
    for learned_with in (None, path):
        rules = rulewsd.learn(records, None, sense_map=learned_with).rules
        assert accuracy(records, rules=rules, sense_map=path) == 1


def test_an_answer_that_maps_to_several_counts_as_the_first(saved):
    rules, path = parse('WORD "bank"\nOTHERWISE x'), saved("from,to\nx,a\nx,b\ny,a\nz,b\n")
    assert accuracy([labelled("y")], rules=rules, sense_map=path) == 1
    assert accuracy([labelled("z")], rules=rules, sense_map=path) == 0


@pytest.mark.parametrize("style", ["word", "paper"])
def test_a_group_limits_the_candidates_and_running_text_still_gets_them_all(saved, style):
    records = banks(firm="big", building="brick", shore="river")
    misleading, path = banks(shore="big", building="brick"), saved(GROUPS)
    rules = rulewsd.learn(records, None, sense_map=path, style=style).rules
    assert [target.word for target in rules.blocks] == ["bank", "bank/land", "bank/money"]
    assert accuracy(misleading, rules=rules) == 0.5
    assert accuracy(misleading, rules=rules, sense_map=path) == 1
    assert accuracy(records + misleading, folds=2, sense_map=path, style=style) == 1
    tagged = rulewsd.Tagger(rules).tag_texts(["a river bank", "a brick bank"])
    assert [one.sense for (one,) in tagged] == ["shore", "building"]


def test_groups_that_the_rules_lack_are_warned_of(saved):
    with pytest.warns(UserWarning, match="groups do not limit the candidates"):
        rulewsd.eval(
            banks(firm="a", building="b", shore="c"),
            rules=parse('WORD "bank"\nOTHERWISE firm'),
            sense_map=saved(GROUPS),
        )


def test_the_commands_take_a_map(saved, examples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    given = [str(examples / "corpus.csv"), "--sense-map", str(saved("from,to\nstake,money\n"))]
    assert CliRunner().invoke(main, ["learn", *given]).exit_code == 0
    assert "SENSE stake" not in (tmp_path / "senses.rules").read_text()
    scored = CliRunner().invoke(main, ["eval", *given, "--word", "interest"])
    assert "Scored on 120" in scored.output
    assert "stake" not in scored.stdout


def test_the_published_senseval_map_merges_subsenses(data):
    records = read(data / "native" / "EnglishLS.test.xml").records
    mapped = load_sense_map(data / "native" / "EnglishLS.sensemap").convert(records).records
    before, after = ({sense for one in some for sense in one.senses} for some in (records, mapped))
    assert len(mapped) == len(records)
    assert "38202" in before - after
    assert "38204" in after


def test_wordnets_classes_replace_or_group_the_senses(data):
    record = labelled("bank%1:14:00::", "bank%1:17:01::")
    assert senses_after("wordnet:classes", record) == [("noun.group", "noun.object")]
    (grouped,) = load_sense_map("wordnet:groups").grouped([record])
    assert (grouped.word, grouped.senses) == ("bank/noun.group", ("bank%1:14:00::",))
    with pytest.raises(RulewsdError, match="did you mean `wordnet:classes`"):
        load_sense_map("wordnet:class")


@pytest.mark.parametrize("command", ["report", "review"])
def test_a_page_refuses_a_map_that_the_rules_were_not_learned_with(saved, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    records = banks(firm="big", building="brick", shore="river")
    rulewsd.learn(records)
    with pytest.raises(RulewsdError, match="give senses that the map changes"):
        getattr(rulewsd, command)(records, sense_map=saved(MERGE))


@pytest.mark.parametrize("table", [MERGE, GROUPS])
def test_a_report_takes_the_map_that_the_rules_were_learned_with(saved, table):
    records = banks(firm="big", building="brick", shore="river")
    rules = rulewsd.learn(records, None, sense_map=saved(table)).rules
    page = rulewsd.report(records, None, rules=rules, sense_map=saved(table), notify=list)
    assert f"{len(records)} of {len(records)} right" in page.html


def test_a_map_with_no_data_to_change_is_noted(saved):
    rules, notes = parse('WORD "bank"\nOTHERWISE money\n'), []
    page = rulewsd.report(None, None, rules=rules, sense_map=saved("from,to\na,b\n"), notify=notes.extend)
    assert "money" in page.html
    assert [one.message for one in notes] == ["there are no labels for the map to change"]
