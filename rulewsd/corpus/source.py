"""What each format's reader is given: the text, the options of reading, and a place to report faults."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypedDict, cast

from rulewsd.corpus.columns import RECORD_COLUMNS, Columns
from rulewsd.corpus.keys import AnswerKey
from rulewsd.corpus.record import Record
from rulewsd.errors import Diagnostic, RulewsdError, Severity, counted, error
from rulewsd.files import PathLike

UNLABELLED = "with no sense"  # the usual reason for skipping a record
SHOWN_OF_A_KIND = 10
SHOWN_LINES = 8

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


def for_unlabelled(reading: Mapping[str, Any]) -> ReadOptions:
    """Those options that also hold for unlabelled text. The key and the columns are the labelled data's."""
    return cast(ReadOptions, {name: reading[name] for name in ("encoding", "skip_bad") if name in reading})


class Findings:
    """The errors, warnings and notes of one reading: the first few of each kind, and a count of the rest."""

    def __init__(self) -> None:
        self._shown: list[Diagnostic] = []
        self._counts: Counter[tuple[Severity, str]] = Counter()
        self._skipped: Counter[tuple[str, str]] = Counter()
        self._skipped_lines: dict[tuple[str, str], list[int]] = defaultdict(list)

    def add(self, kind: str, findings: Iterable[Diagnostic]) -> None:
        for finding in findings:
            self._counts[finding.severity, kind] += 1
            if self._counts[finding.severity, kind] <= SHOWN_OF_A_KIND:
                self._shown.append(finding)

    def warn(self, kind: str, message: str, remedy: str = "", file: str = "", line: int = 0) -> None:
        self.add(kind, [Diagnostic(message, remedy, file, line, severity="warning")])

    def note(self, kind: str, message: str, remedy: str = "", file: str = "") -> None:
        self.add(kind, [Diagnostic(message, remedy, file, severity="note")])

    def skip(self, reason: str, file: str, line: int = 0) -> None:
        """Count a record that is left out. All of a file's, for one reason, make one note."""
        self._skipped[file, reason] += 1
        if line and self._skipped[file, reason] <= SHOWN_LINES:
            self._skipped_lines[file, reason].append(line)

    @property
    def errors(self) -> list[Diagnostic]:
        return self._listed("error")

    @property
    def notes(self) -> list[Diagnostic]:
        """The warnings and notes."""
        notes = self._listed("warning", "note")
        for (file, reason), count in self._skipped.items():
            message = f"skipped {counted(count, 'record')} {reason}"
            if lines := ", ".join(map(str, self._skipped_lines[file, reason])):
                message += f" (line{'s' * (count > 1)} {lines}{', ...' * (count > SHOWN_LINES)})"
            notes.append(Diagnostic(message, file=file, severity="note"))
        return notes

    def raise_errors(self, *, can_skip: bool = False) -> None:
        """Raise all the errors as one, if there are any. `can_skip` says that --skip-bad is an option."""
        if errors := self.errors:
            if can_skip and self._counts["error", "bad record"]:
                remedies = filter(None, [errors[-1].help, "--skip-bad goes on without bad records"])
                errors[-1] = replace(errors[-1], help="; ".join(remedies))
            raise RulewsdError(*errors)

    def _listed(self, *severities: Severity) -> list[Diagnostic]:
        rest = (
            Diagnostic(f"and {counted(count - SHOWN_OF_A_KIND, f'more {kind}')}", severity=severity)
            for (severity, kind), count in self._counts.items()
            if count > SHOWN_OF_A_KIND
        )
        return [finding for finding in (*self._shown, *rest) if finding.severity in severities]


@dataclass(frozen=True)
class Source:
    """Data that is being read. It starts as the options alone, and `open_file` gives a copy for each file."""

    language: str = "en"
    labelled: bool = True  # whether records with no sense are left out
    find: Find | None = None  # for rows that give nothing but their text
    key: AnswerKey | None = None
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

    def wants(self, senses: tuple[str, ...], line: int, reason: str = UNLABELLED) -> bool:
        """Whether a record with these senses is kept. One that is not is counted."""
        if self.labelled and not senses:
            self.findings.skip(reason, self.name, line)
            return False
        return True
