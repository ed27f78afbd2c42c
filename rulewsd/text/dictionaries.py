"""simplemma's dictionaries, indexed on disk.

simplemma unpacks a whole dictionary before its first answer, which takes longer than all the rest of a short
run, and holds it in memory. So the first run copies it into SQLite, in the user's cache folder, and later
runs read only the words that they meet.
"""

import os
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from pathlib import Path

import simplemma
from simplemma.strategies import DefaultDictionaryFactory


class Index(Mapping[str, str]):
    """Lemmas by their forms, in a file that is never changed in place."""

    def __init__(self, path: Path) -> None:
        self._database = sqlite3.connect(
            f"{path.as_uri()}?immutable=1&mode=ro", uri=True, check_same_thread=False
        )
        self.get("")  # a file that is cut short, or is no index, fails here

    def __getitem__(self, form: str) -> str:
        key = form.encode(errors="replace")
        for (lemma,) in self._database.execute("SELECT lemma FROM lemmas WHERE form = ?", (key,)).fetchall():
            return str(lemma)
        raise KeyError(form)

    def __iter__(self) -> Iterator[str]:
        return (form.decode() for (form,) in self._database.execute("SELECT form FROM lemmas"))

    def __len__(self) -> int:
        return int(self._database.execute("SELECT count(*) FROM lemmas").fetchone()[0])


def _write_index(path: Path, dictionary: Mapping[str, str]) -> None:
    from tempfile import TemporaryDirectory

    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        with closing(sqlite3.connect(draft)) as database, database:
            database.execute("CREATE TABLE lemmas (form BLOB PRIMARY KEY, lemma TEXT) WITHOUT ROWID")
            rows = ((form.encode(), lemma) for form, lemma in dictionary.items())
            database.executemany("INSERT INTO lemmas VALUES (?, ?)", rows)
        draft.replace(path)


def _load(language: str) -> Mapping[str, str]:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111
    path = cache.absolute() / "rulewsd" / f"simplemma-{simplemma.__version__}-{language}.sqlite"
    with suppress(sqlite3.Error):
        return Index(path)
    dictionary = DefaultDictionaryFactory().get_dictionary(language)
    with suppress(OSError, sqlite3.Error):  # with nowhere to write, the lemmas are the same, and start later
        _write_index(path, dictionary)
        return Index(path)
    return dictionary


class IndexedDictionaries:
    """A `DictionaryFactory`, as simplemma defines it."""

    def __init__(self) -> None:
        self._loaded: dict[str, Mapping[str, str]] = {}

    def get_dictionary(self, lang: str) -> Mapping[str, str]:
        if lang not in self._loaded:
            self._loaded[lang] = _load(lang)
        return self._loaded[lang]
