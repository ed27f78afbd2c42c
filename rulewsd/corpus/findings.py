"""The errors, warnings and notes of one reading, gathered so that they can be mended together."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from rulewsd.errors import Diagnostic, RulewsdError, Severity, counted

SHOWN_OF_A_KIND = 10
SHOWN_LINES = 8


class BadRecord(Exception):
    """A fault of one record, as message and remedy. The reader adds the place, and reads on."""


class Findings:
    """Keeps the first few findings of each kind, and counts the rest."""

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
