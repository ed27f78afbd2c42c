"""The server that each test starts, asked as the page asks it, and as it must not be asked."""

import json
import signal
import socket
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

import rulewsd
from rulewsd.rules import Target, load

BANK = Target("bank")


def send(url, path="/", body=None, *, query=None, **headers):
    address = urlsplit(url)
    connection = HTTPConnection(address.netloc)
    if body is not None:
        headers = {"Origin": f"http://{address.netloc}", "Content-Type": "application/json", **headers}
    place = f"{path}?{address.query if query is None else query}"
    sent = {name: value for name, value in headers.items() if value}
    connection.request("GET" if body is None else "POST", place, body and json.dumps(body), sent)
    response = connection.getresponse()
    answer = response.status, response.read().decode()
    connection.close()
    return answer


def ask(review, path, **body):
    status, text = send(review.url, f"/{path}", {"word": "w-bank", **body})
    assert status == 200
    return json.loads(text)


@pytest.mark.parametrize(
    ("how", "status"),
    [
        ({"query": ""}, 403),
        ({"query": "token=%C3%A9"}, 403),
        ({"Host": "elsewhere.invalid"}, 400),
        ({"Origin": "http://elsewhere.invalid"}, 403),
        ({"Origin": "http://127.0.0.1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_only_the_page_is_answered(serve, rules, records, how, status):
    review, before = serve(records), rules.read_text()
    base = ask(review, "block")["text"]
    draft = {"word": "w-bank", "base": base, "text": base.replace("water", "mud")}
    for refusal in (send(review.url, **how), send(review.url, "/save", draft, **how)):
        assert refusal[0] == status
        assert "water" not in refusal[1]
    assert send(review.url, "/save", draft, Origin=None)[0] == 403
    assert rules.read_text() == before
    assert send(review.url, "/save", draft)[0] == 200
    assert rules.read_text() == before.replace("water", "mud")


def test_it_listens_on_loopback_with_a_new_token_and_serves_no_file(serve, rules):
    one, other = serve(), serve()
    assert one._server.socket.getsockname()[0] == "127.0.0.1"
    assert urlsplit(one.url).query != urlsplit(other.url).query
    assert [send(one.url, path)[0] for path in ("/", "/senses.rules", "/static/app.py")] == [200, 404, 404]


@pytest.mark.parametrize("body", [[1], {"word": 3}, {"word": "w-bank", "base": None}])
def test_a_malformed_request_is_refused(serve, rules, body):
    assert send(serve().url, "/trial", body)[0] == 400


def test_a_port_that_is_taken_is_named(rules):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(rulewsd.RulewsdError, match="in use"):
        rulewsd.review(port=taken.getsockname()[1])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rules": "missing.rules"}, "no such rule file"),
        ({"words": "bank"}, "no text to label"),
        ({"rules": "missing.rules", "suggest": "news.txt"}, "no word to look for"),
        ({"suggest": "news.txt", "labels": "a.csv"}, "end the name in .jsonl"),
        ({"suggest": "news.txt", "labels": "no/a.jsonl"}, "no such folder"),
        ({"suggest": [{"word": "cat", "text": "A cat."}]}, "no occurrence of `bank`"),
    ],
)
def test_what_cannot_work_is_refused_at_the_start(rules, news, options, message):
    with pytest.raises(rulewsd.RulewsdError, match=message):
        rulewsd.review(**options)


def test_the_command_prints_its_address_and_stops_on_ctrl_c(rules):
    command = [sys.executable, "-m", "rulewsd", "review", "--no-browser"]

    def heed_interrupts():  # a shell's background job starts by ignoring them
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, preexec_fn=heed_interrupts, **pipes) as process:
        try:
            status, page = send(process.stdout.readline().split()[-1])
        finally:
            process.send_signal(signal.SIGINT)
        assert (process.communicate()[1], process.returncode) == ("", 0)
    assert status == 200
    assert "lends money" in page


def label_all(review, most=8, **how):
    for one in ask(review, "suggest", **how)["queue"][:most]:
        is_money = any(word in one["excerpt"] for word in ("loan", "cashier", "mortgage", "cheque"))
        assert "faults" not in ask(
            review, "label", record=one["record"], sense="firm" if is_money else "shore", **how
        )
    return ask(review, "learn")


def test_the_rules_learn_from_the_labels_and_keep_what_was_written(serve, rules, news):
    before = load(rules)
    assert label_all(serve(suggest=news))["said"] == "Learned from 8 examples."
    after = load(rules)
    assert after.blocks[BANK].learned.examples == 8
    assert set(before.blocks[BANK].rules) <= set(after.blocks[BANK].rules)
    assert after.blocks[Target("bond")] == before.blocks[Target("bond")]
    assert all(kept in after.text for kept in ("# Checked in May.", "lends money", "# The next word."))


@pytest.mark.parametrize("cues", [False, True])
def test_learning_again_keeps_the_kind_of_the_file(serve, examples, rules, news, cues):
    rules.unlink()
    rulewsd.learn(examples / "corpus.csv", cues=cues, jobs=1)
    assert (
        label_all(serve(examples / "corpus.csv", suggest=news), most=1)["said"] == "Learned from 71 examples."
    )
    assert bool(load(rules).blocks[BANK].cue_lists) == cues


@pytest.mark.parametrize("data", [(), "labels.jsonl"])
def test_labelling_goes_on_where_it_stopped(serve, rules, news, data):
    label_all(serve(suggest=news), most=3)
    label_all(later := serve(data, suggest=news))
    assert ask(later, "suggest")["queue"] == []
    texts = [json.loads(line)["text"] for line in (rules.parent / "labels.jsonl").read_text().splitlines()]
    assert sorted(texts) == sorted(news.read_text().split("\n\n"))
    assert load(rules).blocks[BANK].learned.examples == 8


def test_a_label_that_was_deleted_between_reviews_does_not_stop_learning(serve, rules, news):
    label_all(serve(suggest=news), most=4)
    labels = rules.with_name("labels.jsonl")
    labels.write_text(labels.read_text().splitlines()[0])
    assert label_all(serve(suggest=news), most=1)["said"] == "Learned from 2 examples."


def test_rules_from_data_that_was_not_given_are_left_alone(serve, examples, tmp_path, news):
    rulewsd.learn(examples / "corpus.csv", rules := tmp_path / "senses.rules", jobs=1)
    before, review = rules.read_bytes(), serve(rules=rules, suggest=news, labels=tmp_path / "new.jsonl")
    assert "learned from other data" in label_all(review, most=1)["faults"]
    assert rules.read_bytes() == before
    assert len((tmp_path / "new.jsonl").read_text().splitlines()) == 1


def test_a_test_set_beside_the_labels_is_only_scored(serve, rules, records, news):
    label_all(serve(suggest=news), most=4)
    said = label_all(serve(records, suggest=news), most=1)["said"]
    assert said == "Learned from 5 examples. The other 6 given here are only scored."


def test_labels_of_the_released_version_open_whole(serve, rules, news):
    line = '{"word": "bank", "text": "The loan was at the bank.", "start": 20, "end": 24, "sense": "firm"}\n'
    (labels := rules.with_name("labels.jsonl")).write_text(line)
    progress = ask(review := serve(suggest=news), "progress")
    assert (progress["done"], progress["left"]) == (1, 7)
    assert label_all(review, most=1)["said"] == "Learned from 2 examples."
    assert labels.read_text().startswith(line)


def test_a_rename_that_cannot_be_written_changes_no_file(serve, rules, records, news, unwritable):
    label_all(review := serve(records, suggest=news))
    before = {path: path.read_bytes() for path in rules.parent.iterdir()}
    with unwritable(rules):
        assert "cannot write" in ask(review, "rename", old="shore", new="riverside")["faults"]
    assert {path: path.read_bytes() for path in rules.parent.iterdir()} == before


def test_only_the_word_that_changed_gets_a_new_version(serve, rules, records, news):
    review, words = serve(records, suggest=news), ["w-bank", "w-bond"]

    def changed_by(change):
        before = ask(review, "state", words=words)
        change()
        after = ask(review, "state", words=words, version=before["version"])["words"]
        return [word for word in after if after[word] != before["words"][word]]

    first = ask(review, "suggest")["queue"][0]["record"]
    assert changed_by(lambda: ask(review, "label", record=first, sense="firm")) == ["w-bank"]
    assert changed_by(lambda: ask(review, "label", record=first, sense="shore")) == ["w-bank"]
    assert changed_by(lambda: rules.write_text(rules.read_text().replace("debt", "tie"))) == ["w-bond"]
    assert changed_by(lambda: rules.write_text(f"# Moved down.\n{rules.read_text()}")) == []


def test_labels_are_as_private_as_the_text(serve, rules, news):
    news.chmod(0o600)
    label_all(serve(suggest=news), most=1)
    assert rules.with_name("labels.jsonl").stat().st_mode & 0o777 == 0o600


def test_a_random_sample_that_was_learned_from_gives_no_score(serve, rules, news):
    review = serve(suggest=news)
    for one in ask(review, "suggest", chosen="random")["queue"][:3]:
        score = ask(review, "label", record=one["record"], sense="firm", chosen="random")["score"]
    assert "3 of 3" in score
    rulewsd.learn("labels.sample.jsonl")
    assert "no fair score" in ask(review, "progress")["score"]


def test_labelling_starts_where_no_description_fits_the_text(serve, rules, news):
    rules.unlink()
    notes, table = [], [{"word": "bank", "sense": name, "description": "zebra"} for name in ("aa", "bb")]
    assert len(rulewsd.suggest(news, senses=table)) == 8
    review = serve(suggest=news, senses=table, notify=notes.extend)
    assert [one["name"] for one in ask(review, "senses")["senses"]] == ["aa", "bb"]
    assert [note.severity for note in notes] == ["warning"] and load(rules).blocks[BANK].otherwise is None
