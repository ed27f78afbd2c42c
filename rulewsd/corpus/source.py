"""What each format's reader is given: the text, the options of reading, and a place to report faults."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypedDict, cast

from rulewsd.corpus.columns import RECORD_COLUMNS, Columns
from rulewsd.corpus.findings import Findings
from rulewsd.corpus.keys import Key
from rulewsd.corpus.record import Record
from rulewsd.errors import Diagnostic, RulewsdError, error
from rulewsd.files import PathLike

NO_SENSE = "with no sense"

Find = Callable[[str], list[Record]]  # the targets that some rules have in a text


class ReadOptions(TypedDict, total=False):
    """The keywords of every function that reads data."""

    key: PathLike | None  # a file of answers
    columns: Mapping[str, str] | None  # the user's column for a field, as in {"text": "utterance"}
    encoding: str | None  # of the data, where it is not to be detected
    skip_bad: bool  # whether to warn of a bad record and go on without it


def take_reading(options: dict[str, Any]) -> ReadOptions:
    """Remove the options of reading from a function's keywords, and return them."""
    taken = {name: options.pop(name) for name in ReadOptions.__annotations__ if name in options}
    return cast(ReadOptions, taken)


@dataclass(frozen=True)
class Source:
    """Data that is being read. It starts as the options alone, and `open_file` gives a copy for each file."""

    language: str = "en"
    labelled: bool = True  # whether records with no sense are left out
    find: Find | None = None  # for rows that give nothing but their text
    key: Key | None = None
    columns: Columns = RECORD_COLUMNS
    encoding: str | None = None
    skip_bad: bool = False
    findings: Findings = field(default_factory=Findings)

    name: str = "<records>"  # of the file; dicts have this one, and their numbers for lines
    format: str = ""
    chunks: Iterable[str] = ()  # the text,
    head: str = ""  # and its start
    workbook: bytes = b""

    @property
    def is_empty(self) -> bool:
        return self.format == "text" and not self.head.strip()

    def error(self, message: str, remedy: str, line: int = 0) -> RulewsdError:
        """An error that ends the reading of this file, to be raised."""
        return error(message, remedy, file=self.name, line=line)

    def bad(self, line: int, message: str, remedy: str) -> None:
        """Report a record that cannot be read. Reading goes on, so that all of them are listed at once."""
        if self.skip_bad:
            self.warn("bad record", f"{message}; left the record out", remedy, line)
        else:
            self.findings.add("bad record", [Diagnostic(message, remedy, self.name, line)])

    def warn(self, kind: str, message: str, remedy: str = "", line: int = 0) -> None:
        self.findings.warn(kind, message, remedy, self.name, line)

    def note(self, kind: str, message: str, remedy: str = "") -> None:
        self.findings.note(kind, message, remedy, self.name)

    def doubt(self, doubts: Iterable[Diagnostic]) -> None:
        """The `Notify` for decoding."""
        self.findings.add("doubtful encoding", doubts)

    def wants(self, senses: tuple[str, ...], line: int, reason: str = NO_SENSE) -> bool:
        """Whether a record with these senses is kept. One that is not is counted."""
        if self.labelled and not senses:
            self.findings.skip(reason, self.name, line)
            return False
        return True
