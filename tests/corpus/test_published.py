"""Fetching a corpus by NLTK's own downloader, whose server is a stand-in that opens no socket."""

import hashlib
import io
import zipfile
from urllib.error import URLError

import pytest

from rulewsd.corpus import read
from rulewsd.errors import RulewsdError

nltk = pytest.importorskip("nltk")

SAMPLE = """<corpus><lexelt item="interest-n"><instance id="1"><answer senseid="money"/>
<context>Low <head>interest</head> rates.</context></instance></lexelt></corpus>"""


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The server's files by name, for a user who has no corpus yet."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("senseval/interest.pos", SAMPLE)
    corpus = packed.getvalue()
    index = f"""<nltk_data><packages><package id="senseval" subdir="corpora" unzip="1"
        url="https://example.invalid/senseval.zip" size="{len(corpus)}" unzipped_size="{len(SAMPLE)}"
        checksum="{hashlib.md5(corpus).hexdigest()}" sha256_checksum="{hashlib.sha256(corpus).hexdigest()}"
        /></packages><collections/></nltk_data>"""
    files = {"index.xml": index.encode(), "senseval.zip": corpus}

    def urlopen(url, **options):
        if (name := url.rpartition("/")[2]) not in files:
            raise URLError("no network")
        return io.BytesIO(files[name])

    monkeypatch.delenv("NLTK_DATA", raising=False)
    for name in ("HOME", "USERPROFILE", "APPDATA"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path / "nltk_data")])
    monkeypatch.setattr(nltk.downloader, "urlopen", urlopen)
    monkeypatch.setattr(nltk, "download", nltk.downloader.Downloader().download)
    return files


def test_a_missing_corpus_is_fetched_once(served):
    (record,) = read("nltk:senseval/interest").records
    assert (record.form, record.senses) == ("interest", ("money",))
    served.clear()
    assert read("nltk:senseval/interest").records == [record]


@pytest.mark.parametrize("lost", ["index.xml", "senseval.zip"])
def test_a_failed_download_names_the_cause_and_a_remedy(served, lost):
    del served[lost]
    with pytest.raises(RulewsdError, match=r"(?s)could not be downloaded.*no network.*NLTK_DATA"):
        read("nltk:senseval/interest")
