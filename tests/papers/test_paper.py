import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import rulewsd
from rulewsd import c45
from rulewsd.cli import main
from rulewsd.corpus import Record, read
from rulewsd.errors import RulewsdError
from rulewsd.features import Slot
from rulewsd.learning.dataset import WordTask
from rulewsd.learning.tree_file import load_trees
from rulewsd.papers import paliouras as paper
from rulewsd.papers.paliouras import CANDIDATE, TreeCompiler
from rulewsd.papers.paliouras_tree import FEATURES, LEMMA, RANK, PaperTree, confidences
from rulewsd.rules import (
    Block,
    Figure,
    Header,
    RuleFile,
    Sense,
    Target,
    load,
    matches_in,
    parse,
    parse_condition,
    size_of,
    write,
)

SENSES = {
    Target("bank"): "abc",
    Target("run", "VERB"): "wxyz",
    Target("sit in"): "pq",
    Target("zebra"): "mno",
}
SEEN = ["the", "river", "money", "of", "eats", ",", "``", "Big"]
UNSEEN = ["quokka", "beneath"]


def record(target, before, after, senses=()):
    left = " ".join([*before, ""])
    text = " ".join([left + target.word, *after])
    return Record(target.word, text, len(left), len(left) + len(target.word), tuple(senses), pos=target.pos)


def drawn(random, targets, vocabulary, count):
    """The sense mostly follows from the neighbours, so that trees grow deep and leaves are mixed."""
    records = []
    for target in random.choices(targets, k=count):
        before, after = (random.choices(vocabulary, k=random.randrange(3)) for _ in range(2))
        own = SENSES[target]
        senses = {own[len("".join(before[-1:] + after[:1])) % len(own)]}
        senses = senses if random.random() < 0.7 else set(random.choices(own, k=2))
        records.append(record(target, before, after, sorted(senses)))
    return records


def words_of(records):
    blocks = (Block(target, senses=tuple(map(Sense, own))) for target, own in SENSES.items())
    assignments = [WordTask(one, [r for r in records if r.word == one.target.word]) for one in blocks]
    return paper.words_of(assignments, Header())


@settings(max_examples=40)
@given(st.randoms(use_true_random=True), st.integers(1, 300), st.sampled_from([(), (RANK,), (RANK, LEMMA)]))
def test_the_written_rules_decide_as_the_tree_does_on_unseen_words_too(random, count, first):
    """`zebra` is a target that the tree has never met."""
    training = words_of(drawn(random, list(SENSES)[:-1], SEEN, count))
    tree = PaperTree.of([one for word in training for one in word.instances], first)
    compiler, words = TreeCompiler(tree), words_of(drawn(random, list(SENSES), SEEN + UNSEEN, 200))
    blocks = {word.task.target: word.compiled(compiler) for word in words}
    tagger = rulewsd.Tagger(parse(write(RuleFile(blocks=blocks))))
    for word in words:
        sure = confidences(c45.probabilities(tree.tree, tree.encoding.table(word.instances)))
        expected = [word.senses[rank] for rank in sure.reshape(-1, len(word.senses)).argmax(1)]
        assert [one.sense for one in tagger.tag_records(word.task.records)] == expected


def two_senses(word="bank", each=10):
    pairs = [("river", "shore"), ("savings", "firm")] * each
    return [record(Target(word), [before], [str(at)], [sense]) for at, (before, sense) in enumerate(pairs)]


def test_equally_common_senses_are_told_apart():
    tagger = rulewsd.Tagger(rulewsd.learn(two_senses(), None, style="paper").rules)
    assert [one.sense for one in tagger.tag("A river bank. A savings bank.")] == ["shore", "firm"]


def test_a_block_has_cross_validated_figures_and_its_part_of_the_tree(tmp_path):
    learning = rulewsd.learn(two_senses(), tmp_path / "p.rules", style="paper")
    block = learning.rules.blocks[Target("bank")]
    assert (block.learned.score.right, block.learned.score.total, block.learned.baseline.right) == (
        20,
        20,
        10,
    )
    assert [rule.figure for rule in (*block.rules, block.otherwise)] == [Figure(10, 10), Figure(10, 10)]
    tree = load_trees(load(tmp_path / "p.rules"))[Target("bank")]
    root, firm = tree.nodes[:2]
    assert (tree.senses, root.branches) == (["false", "true"], [f"{CANDIDATE} firm"])
    assert tree.nodes[firm.children[firm.branches.index(parse_condition('word[-1] = "savings"'))]].counts == [
        0,
        10,
    ]


def test_what_one_word_teaches_serves_another_unless_the_words_are_many(monkeypatch):
    rare = [record(Target("edge"), ["a"], [], ["firm"]), record(Target("edge"), ["the"], [], ["shore"])]

    def sense_of_rare():
        rules = rulewsd.learn(two_senses() + rare, None, style="paper").rules
        return rulewsd.Tagger(rules).tag("A river edge.")[0].sense

    assert sense_of_rare() == "shore"
    monkeypatch.setattr(paper, "MOST_SHARING", 1)
    assert sense_of_rare() == "firm"


def test_without_parts_of_speech_it_asks_only_about_words():
    rules = rulewsd.learn(two_senses(), None, style="paper", language="de").rules
    asked = {m.feature for block in rules.blocks.values() for c in block.conditions() for m in matches_in(c)}
    assert asked
    assert asked <= {feature for feature in FEATURES.values() if feature.name.startswith("word")}


def test_there_are_ten_collocates():
    assert len(set(FEATURES.values()) - {Slot("pos", 0)}) == 10


def test_the_commands_handle_the_file(examples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    corpus = str(examples / "corpus.csv")
    for arguments, shown in [
        (["learn", corpus, "--style", "paper"], "Wrote senses.rules"),
        (["check"], "No mistakes"),
        (["tag", str(examples / "news.txt")], "interest"),
        (["explain", "bank", "--text", "We sat on the river bank."], "bank means"),
        (["report", corpus, "-o", "report.html"], "Wrote report.html"),
        (["eval", corpus, "--style", "paper", "--folds", "2"], "most frequent sense"),
    ]:
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        assert shown in result.output
    assert "the sense on trial" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"style": "papper"}, "did you mean `paper`"),
        ({"style": "paper", "max_rules": 5}, "--max-rules does not apply"),
        ({"style": "paper", "unlabelled": "news.txt"}, "--unlabelled does not apply"),
    ],
)
def test_options_that_it_cannot_honour_are_refused(options, message):
    with pytest.raises(RulewsdError, match=message):
        rulewsd.learn(two_senses(), None, **options)


def test_on_classic_it_beats_the_most_frequent_sense_with_far_fewer_rules_than_nodes(data, monkeypatch):
    trees = []
    monkeypatch.setattr(paper, "TreeCompiler", lambda tree: trees.append(tree) or TreeCompiler(tree))
    rules = rulewsd.learn(data / "classic" / "train.jsonl", None, style="paper").rules
    scores = rulewsd.eval(read(data / "classic" / "test.jsonl"), rules=rules).scores
    assert scores.accuracy.rate >= scores.baseline.rate + 0.10
    assert 20 * sum(size_of(block, {}).rules + 1 for block in rules.blocks.values()) <= trees[0].tree.size
