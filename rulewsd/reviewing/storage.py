"""The files that a review keeps beside the rules: the labels, and the unsaved edits and sense keys."""

import json
import string
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from rulewsd.corpus import Record
from rulewsd.corpus.labels import RENAMES, TextPlace, place_of, read_labels
from rulewsd.errors import RulewsdError, error
from rulewsd.files import PathLike, decode, read_bytes, read_text, refuse_doubt, write_atomically
from rulewsd.rules import Target

FIELDS = ("id", "word", "pos", "section", "text", "start", "end")
KEYS = (*"123456789", *string.ascii_lowercase)


class LabelsFile:
    """A JSON Lines file of labels, as `corpus.labels` describes it.

    Every call starts from the file as it is then, and every change is on disk when the call returns.
    Lines that a change does not concern stay as they are.
    """

    def __init__(self, path: PathLike, language: str) -> None:
        self.path, self.language = Path(path), language
        if self.path.suffix.lower() != ".jsonl":
            raise error("labels are kept as JSON Lines", "end the name in .jsonl", file=path)
        if not self.path.parent.is_dir():
            raise error("there is no such folder", "make it, or name another file with --labels", file=path)
        self._content = b""
        self._lines: list[str] = []
        self._records: list[Record] = []

    def sample(self) -> "LabelsFile":
        """The file for a random sample. It is kept apart so that `learn` is not given it by chance."""
        return LabelsFile(self.path.with_suffix(".sample.jsonl"), self.language)

    def records(self) -> list[Record]:
        """The lines that have a sense. It is the same list object until the file changes."""
        content = read_bytes(self.path) if self.path.exists() else b""
        if content != self._content:
            text = "".join(decode([content], str(self.path), notify=refuse_doubt))
            lines = text.replace("\r\n", "\n").rstrip().split("\n")
            records = read_labels("\n".join(lines), self.path, self.language)
            self._content, self._lines, self._records = content, lines if any(lines) else [], records
        return self._records

    def of(self, target: Target) -> list[Record]:
        """The labels and corrections of one word, in the order in which they were first given."""
        own = (one for one in self.records() if one.word == target.word and one.pos in (None, target.pos))
        return [one for one in own if RENAMES not in one.fields]

    def find(self, place: TextPlace) -> Record | None:
        """The label or correction that holds for an occurrence."""
        return next(reversed(self._at(place)), None)

    def put(self, record: Record, sense: str, mark: Mapping[str, object]) -> None:
        """Changes the sense of the occurrence's line, or else adds a line with the fields of `mark`."""
        if known := self._at(place_of(record)):
            self._rewrite({one.line: _with_senses(one, [sense]) for one in known})
            return
        row = {name: value for name in FIELDS if (value := getattr(record, name)) is not None}
        line = _json(row | {"sense": sense, **mark})
        (added,) = read_labels(line, self.path, self.language)
        # This happens at every key, so the other lines are not parsed again.
        self._content = self._write(lines := [*self._lines, line])
        self._lines, self._records = lines, [*self._records, replace(added, line=len(lines))]

    def remove(self, place: TextPlace) -> None:
        self._rewrite({one.line: None for one in self._at(place)})

    def rename(self, word: str, names: set[str], new: str, *, in_data: bool) -> None:
        """Gives the word's labels with these names the new one; `in_data` does so for any data too."""
        own = [one for one in self.records() if one.word == word]
        changes: dict[int, str | None] = {}
        for one in own:
            if names.intersection(one.senses):
                is_undone = one.fields.get(RENAMES) == new  # the data's own name is back
                senses = [new if sense in names else sense for sense in one.senses]
                changes[one.line] = None if is_undone else _with_senses(one, senses)
        unlisted = sorted(names - {new, *(one.fields.get(RENAMES) for one in own)}) if in_data else []
        added = [_json({"word": word, "text": f"[{word}]", "sense": new, RENAMES: name}) for name in unlisted]
        self._rewrite(changes, added)

    @contextmanager
    def restoring(self) -> Iterator[None]:
        """Puts the file back as it was if the `with` block fails."""
        before, content = self.records(), self._content
        try:
            yield
        except RulewsdError:
            if self.records() is not before:
                write_atomically(self.path, content)
            raise

    def _at(self, place: TextPlace) -> list[Record]:
        return [one for one in self.records() if place_of(one) == place and RENAMES not in one.fields]

    def _rewrite(self, changes: Mapping[int, str | None], added: Iterable[str] = ()) -> None:
        """`changes` has the new line, or None to remove it, by line number."""
        lines = (changes.get(number, line) for number, line in enumerate(self._lines, 1))
        if (written := [*(line for line in lines if line is not None), *added]) != self._lines:
            self._write(written)

    def _write(self, lines: list[str]) -> bytes:
        if (self._lines and self._lines[0].lstrip().startswith("[")) or "{" in map(str.strip, self._lines):
            raise error("the labels do not stand one to a line", "save them as JSON Lines", file=self.path)
        content = "\n".join([*lines, ""]).encode()
        write_atomically(self.path, content)
        return content


def _with_senses(record: Record, senses: Iterable[str]) -> str:
    """A record's line, with these senses in place of its own."""
    distinct, column = list(dict.fromkeys(senses)), (record.columns or {}).get("sense", "sense")
    return _json({**record.fields, column: distinct[0] if len(distinct) == 1 else distinct})


def _json(row: Mapping[str, object]) -> str:
    return json.dumps(row, ensure_ascii=False)


class SavedState:
    """Unsaved edits and the senses' keys, in a hidden file beside the rules, so that they outlast a restart.

    Where that file cannot be written they last for this run, and `is_lasting` is false.
    """

    def __init__(self, rules: PathLike) -> None:
        self.path = Path(rules).with_name(f".{Path(rules).name}.review.json")
        self.is_lasting = True
        self._drafts: dict[str, dict[str, Any]] = {}  # by tab and word
        self._keys: dict[str, dict[str, str]] = {}  # by word and sense
        self._open_tabs: set[str] = set()
        if self.path.exists():
            try:
                state = json.loads(read_text(self.path))
                self._drafts = {tab: dict(drafts) for tab, drafts in state["drafts"].items()}
                self._keys = {word: dict(keys) for word, keys in state["keys"].items()}
            except (ValueError, LookupError, TypeError, AttributeError):
                remedy = "copy any unsaved rules out of it, and delete it"
                raise error("the record of the last review is damaged", remedy, file=self.path) from None

    def open_tab(self, tab: str) -> dict[str, Any]:
        """The tab's drafts by word. It takes over those of closed tabs, where it has none for the word."""
        self._open_tabs.add(tab)
        own = self._drafts.setdefault(tab, {})
        for closed in [name for name in self._drafts if name not in self._open_tabs]:
            for word in self._drafts[closed].keys() - own.keys():
                own[word] = self._drafts[closed].pop(word)
        return own

    def close_tab(self, tab: str) -> None:
        self._open_tabs.discard(tab)

    def keep_draft(self, tab: str, word: str, draft: Mapping[str, str] | None) -> None:
        """None forgets the tab's draft of the word."""
        own = self._drafts.setdefault(tab, {})
        if own.get(word) != draft:
            own.pop(word, None)
            own.update({word: draft} if draft else {})
            self._save()

    def keys(self, word: str, senses: Iterable[str]) -> dict[str, str]:
        """The key of each sense, as far as keys go round. A sense keeps its key for as long as it exists.

        One that is named like a free key gets that key, so that 1 does not give the sense "2".
        """
        senses, earlier = list(senses), self._keys.get(word, {})
        keys = {sense: key for sense, key in earlier.items() if sense in senses}
        for sense in senses:
            if sense.lower() in {"0", *KEYS} - set(keys.values()):
                keys.setdefault(sense, sense.lower())
        free = [key for key in KEYS if key not in keys.values()]
        keys |= dict(zip([sense for sense in senses if sense not in keys], free, strict=False))
        if keys != earlier:
            self._keys[word] = keys
            self._save()
        return keys

    def rename_sense(self, word: str, old: str, new: str) -> None:
        if old in (keys := self._keys.get(word, {})):
            keys.setdefault(new, keys.pop(old))
            self._save()

    def _save(self) -> None:
        drafts = {tab: own for tab, own in self._drafts.items() if own}
        self.is_lasting = False
        with suppress(RulewsdError, OSError):
            if drafts or self._keys:
                write_atomically(self.path, _json({"drafts": drafts, "keys": self._keys}))
            else:
                self.path.unlink(missing_ok=True)
            self.is_lasting = True
