"""The file that labels go to: ordinary records, a line each, so that `learn` reads it as it is."""

import json
from pathlib import Path

from rulewsd.corpus import Record, read
from rulewsd.errors import error
from rulewsd.files import PathLike, read_text, write_atomically


class Labels:
    """Each change starts from the file as it is then, and is on disk when the call returns."""

    def __init__(self, path: PathLike, language: str) -> None:
        self.path, self._language = Path(path), language
        if self.path.suffix.lower() != ".jsonl":
            raise error("labels are kept as JSON Lines", "end the name in .jsonl", file=path)
        if not self.path.parent.is_dir():
            raise error("there is no such folder", "make it, or name another file with --labels", file=path)

    def records(self) -> list[Record]:
        return read(self.path, language=self._language).records if self._lines() else []

    def add(self, record: Record) -> None:
        self._write([*self._lines(), _line(record)])

    def remove(self, record: Record) -> None:
        lines = self._lines()
        if _line(record) not in lines:
            raise error("that label has been changed in the file", "mend it there", file=self.path)
        lines.remove(_line(record))
        self._write(lines)

    def _lines(self) -> list[str]:
        text = read_text(self.path) if self.path.exists() else ""
        return [line.rstrip("\r") for line in text.split("\n") if line.strip()]

    def _write(self, lines: list[str]) -> None:
        write_atomically(self.path, "".join(f"{line}\n" for line in lines))


def _line(record: Record) -> str:
    fields = {name: getattr(record, name) for name in ("id", "word", "pos", "text", "start", "end")}
    given = {name: value for name, value in fields.items() if value is not None}
    return json.dumps({**given, "sense": record.senses[0]}, ensure_ascii=False)
