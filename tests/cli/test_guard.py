"""No command writes over an input, by any name, or makes a private file public."""

import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import rulewsd
from rulewsd.cli import main
from rulewsd.corpus import read

XML = '<lexelt item="bank.n"><instance id="1"><context>a <head>bank</head></context></instance></lexelt>'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, examples):
    monkeypatch.chdir(tmp_path)
    lines = (examples / "corpus.csv").read_text(encoding="utf-8").splitlines()
    table = "\n".join([lines[0], *(line for line in lines if line.startswith("bank,"))])
    Path("docs").mkdir()
    for name in ("data.csv", "data.html", "data.svg", "data.trees.json"):
        Path(name).write_text(table, encoding="utf-8")
    for name in ("raw.html", "raw.csv", "raw.jsonl", "docs/raw.txt"):
        Path(name).write_text("We sat on the bank.\n")
    for name in ("senses.rules", "rules.html", "rules.svg", "rules.csv"):
        shutil.copy(examples / "bank.rules", name)
    Path("senses.trees.json").write_text("{}")
    Path("map.html").write_text("from,to\nriver,shore\n")
    Path("table.html").write_text("word,sense\nbank,river\n")
    Path("a.xml").write_text(XML)
    Path("a.key").write_text("1 river\n")
    Path("soft.html").symlink_to("data.csv")
    Path("hard.html").hardlink_to("data.csv")
    Path("key.html").symlink_to("a.key")
    Path("inside.html").symlink_to("docs/raw.txt")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "learn data.html --report data.html",
        "learn data.csv --report soft.html",
        "learn data.csv --report hard.html",
        "learn data.csv --unlabelled raw.html --report raw.html",
        "learn data.csv --unlabelled docs --report inside.html",
        "learn data.csv --sense-map map.html --report map.html",
        "learn data.csv --senses table.html --report table.html",
        "learn a.xml --key a.key --report key.html",
        "learn data.csv -o rules.html --report rules.html",
        "learn data.csv -o data.csv --afresh",
        "learn data.trees.json -o data.rules",
        "report data.html -o data.html",
        "report data.csv -o docs/../soft.html",
        "report -r rules.html -o rules.html",
        "report --old rules.html -o rules.html",
        "tag raw.csv -o raw.csv",
        "tag docs -o docs/raw.txt",
        "tag a.xml -o a.key",
        "tag raw.html -r rules.csv -o rules.csv",
        "tag raw.html -o senses.trees.json --format text",
        "suggest raw.csv --word bank -o raw.csv",
        "suggest raw.html --labelled data.csv -o data.csv",
        "suggest raw.html -r rules.csv -o rules.csv",
        "explain bank -r rules.svg --draw rules.svg",
        "explain bank --text bank --why-not shore --data data.svg --draw data.svg",
        "review --no-browser --suggest raw.jsonl --labels raw.jsonl",
    ],
)
def test_no_command_writes_over_an_input(command, monkeypatch):
    monkeypatch.setattr("rulewsd.reviewing.server.Review.wait", lambda self: None)
    before = contents()
    result = CliRunner().invoke(main, command.split(), catch_exceptions=False)
    assert contents() == before
    assert result.exit_code == 2
    assert "name another file for the output" in result.stderr


@pytest.mark.parametrize("given", [lambda: Path().glob("data.h*"), lambda: read("data.html")])
def test_python_is_guarded_also_for_iterators_and_records(given):
    before = contents()
    with pytest.raises(rulewsd.RulewsdError, match="would replace a file that is being read"):
        rulewsd.report(given(), "data.html")
    assert contents() == before


def test_rules_and_a_report_may_be_written_again_within_the_folder_of_the_data():
    Path("docs/raw.txt").unlink()
    shutil.copy("data.csv", "docs")
    for _ in range(2):
        learning = rulewsd.learn("docs", "docs/a.rules", report="docs/a.html")
    assert [target.word for target in learning.rules.blocks] == ["bank"]


def test_rules_that_are_named_after_their_data_can_be_learned_again():
    Path("data.trees.json").unlink()
    for _ in range(2):
        assert CliRunner().invoke(main, ["learn", "data.csv", "-o", "data.rules"]).exit_code == 0
    assert Path("data.trees.json").read_text(encoding="utf-8").count('"bank"')


@pytest.mark.parametrize(
    ("private", "command"),
    [
        ("senses.rules", "learn data.csv --afresh"),
        ("data.csv", "learn data.csv -o new.rules --report new.html"),
        ("raw.html", "tag raw.html -o new.csv"),
        ("raw.html", "suggest raw.html -o new.csv"),
    ],
)
def test_what_is_made_of_a_private_file_is_private(private, command):
    Path("senses.trees.json").unlink()
    Path(private).chmod(0o600)
    before, umask = contents(), os.umask(0o022)
    result = CliRunner().invoke(main, command.split(), catch_exceptions=False)
    os.umask(umask)
    assert result.exit_code == 0, result.output
    assert {path.stat().st_mode & 0o777 for path in contents().keys() - before.keys()} == {0o600}


@pytest.mark.parametrize("given", [rulewsd.Tagger, lambda path: rulewsd.Tagger(path).engine.files[0]])
def test_rules_that_are_already_loaded_are_guarded_too(given):
    before = contents()
    with pytest.raises(rulewsd.RulewsdError, match="would replace a file that is being read"):
        rulewsd.explain("bank", rules=given("rules.svg"), draw="rules.svg")
    assert contents() == before
