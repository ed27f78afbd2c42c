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
        ({"labels": "a.jsonl"}, "no text to label"),
        ({"suggest": "news.txt", "labels": "a.csv"}, "end the name in .jsonl"),
        ({"suggest": "news.txt", "labels": "no/a.jsonl"}, "no such folder"),
        ({"suggest": [{"word": "cat", "text": "A cat."}]}, "no occurrence of any word"),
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


def label_all(review, most=8):
    for row, before, *_ in ask(review, "suggest")["queue"][:most]:
        is_money = any(word in before for word in ("loan", "cashier", "mortgage", "cheque"))
        ask(review, "label", row=row, sense="firm" if is_money else "shore")
        assert ask(review, "learn")["said"].startswith("Learned from")


def test_the_rules_learn_from_each_label_and_keep_what_was_written(serve, rules, news):
    written = rules.read_text().replace("OTHERWISE firm", "OTHERWISE CUES ELSE firm")
    rules.write_text(written)
    before = load(rules)
    label_all(serve(suggest=news))
    after = load(rules)
    assert after.blocks[BANK].learned.examples == 8
    assert set(before.blocks[BANK].rules) <= set(after.blocks[BANK].rules)
    assert after.blocks[Target("bond")] == before.blocks[Target("bond")]
    assert all(kept in after.text for kept in ("# Checked in May.", "lends money", "# The next word."))
    assert [one.sense for one in rulewsd.tag("An otter left the bank.")] == ["shore"]
    made = {"senses.rules", "senses.trees.json", "labels.jsonl", "news.txt"}
    assert {path.name for path in rules.parent.iterdir()} == made


@pytest.mark.parametrize("data", [(), "labels.jsonl"])
def test_labelling_goes_on_where_it_stopped(serve, rules, news, data):
    label_all(serve(suggest=news), most=3)
    label_all(later := serve(data, suggest=news))
    assert ask(later, "suggest")["queue"] == []
    texts = [json.loads(line)["text"] for line in (rules.parent / "labels.jsonl").read_text().splitlines()]
    assert sorted(texts) == sorted(news.read_text().split("\n\n"))
    assert load(rules).blocks[BANK].learned.examples == 8


def test_rules_from_more_data_than_was_given_are_left_alone(serve, examples, tmp_path, news):
    rulewsd.learn(examples / "corpus.csv", rules := tmp_path / "senses.rules", jobs=1)
    before, review = rules.read_bytes(), serve(rules=rules, suggest=news, labels=tmp_path / "new.jsonl")
    ask(review, "label", row=ask(review, "suggest")["queue"][0][0], sense="river")
    assert "learned from 70 examples" in ask(review, "learn")["remarks"]
    assert rules.read_bytes() == before
    assert '"river"' in (tmp_path / "new.jsonl").read_text()


def test_a_label_that_cannot_be_written_is_not_counted(serve, rules, news, tmp_path):
    (folder := tmp_path / "gone").mkdir()
    review = serve(suggest=news, labels=folder / "labels.jsonl")
    row = ask(review, "suggest")["queue"][0][0]
    folder.rmdir()
    assert "cannot write" in ask(review, "label", row=row, sense="firm")["faults"]
    folder.mkdir()
    assert ask(review, "label", row=row, sense="firm")["done"] == 1
    assert "answered already" in ask(review, "label", row=row, sense="firm")["faults"]
