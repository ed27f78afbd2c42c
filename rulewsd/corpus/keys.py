"""Scorers' answer keys: a line for each instance, `id sense...` or `item id sense...`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from rulewsd.errors import Diagnostic, counted, error, quoted
from rulewsd.files import PathLike, read_text, source_name

KEY_ENDINGS = (".gold.key.txt", ".key.txt", ".gold.key", ".key")


class AnswerKey:
    """The answers of a key file. It remembers which lines were asked for."""

    def __init__(self, path: PathLike) -> None:
        self.name = source_name(path)
        lines = (tuple(line.partition("!!")[0].split()) for line in read_text(path).splitlines())
        self._lines = [line for line in lines if line and not line[0].startswith("#")]
        if not self._lines:
            raise error("the key is empty", "write a line `id sense` for each instance", file=self.name)
        # Only an instance's id can tell which of the two layouts a line has.
        self._by_first, self._by_second = defaultdict(list), defaultdict(list)
        for line in self._lines:
            self._by_first[line[0]].append(line)
            if len(line) > 2:
                self._by_second[line[1]].append(line)
        self._used: set[tuple[str, ...]] = set()

    def senses(self, id: str | None, item: str = "") -> tuple[str, ...]:
        id = key_field(id or "")
        if lines := self._by_first.get(id, []):
            answers = [answer for line in lines for answer in line[1:]]
        else:  # Senseval's layout, where ids may start again with each item, and an answer may have a weight
            lines = self._by_second.get(id, [])
            lines = [line for line in lines if line[0] == item] or lines
            answers = [re.sub(r"/[\d.]+$", "", answer) for line in lines for answer in line[2:]]
        self._used.update(lines)
        return tuple(dict.fromkeys(answers))

    def unused(self) -> Iterator[Diagnostic]:
        """A warning if some lines were never asked for. It is an error if none was."""
        if unused := [line for line in self._lines if line not in self._used]:
            example = f"such as {quoted(' '.join(unused[0]))}"
            if not self._used:
                message = f"none of the key's lines, {example}, names an instance of the data"
                raise error(message, "give the key that belongs to this data", file=self.name)
            message = f"the data has no instance for {counted(len(unused), 'line')} of the key, {example}"
            yield Diagnostic(message, file=self.name, severity="warning")


def key_field(value: str) -> str:
    """A value as a key holds it: spaces part the fields."""
    return "_".join(value.split())


def key_beside(file: str) -> Path | None:
    """The key that is published next to `x.xml` or `x.data.xml`, if there is one."""
    stem, is_xml = re.subn(r"(?i)(\.data)?\.(xml|pos)(\.gz)?$", "", file)
    paths = (Path(stem + ending + packed) for ending in KEY_ENDINGS for packed in ("", ".gz"))
    return next(filter(Path.is_file, paths), None) if is_xml else None
