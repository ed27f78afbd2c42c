"""The one base error, and diagnostics that point into a user's file."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

SHOWN_WIDTH = 100  # characters of a marked line; a record can be a whole page on one line
QUOTED_WIDTH = 40

Severity = Literal["error", "warning", "note"]


@dataclass(frozen=True)
class Diagnostic:
    """One mistake or doubt: where it is, its cause, and the remedy. Lines and columns count from 1."""

    message: str
    help: str = ""
    file: str = ""
    line: int = 0
    column: int = 0
    width: int = 1
    source: str = ""  # the user's own line, to show with the span marked
    severity: Severity = "error"

    def __str__(self) -> str:
        place = location(self.file, self.line, self.column)
        lines = [f"{place + ': ' if place else ''}{self.severity}: {self.message}"]
        if self.source:
            lines += self._marked_line()
        if self.help:
            lines.append(f"   help: {self.help}")
        return "\n".join(lines)

    def _marked_line(self) -> list[str]:
        start = max(0, self.column - SHOWN_WIDTH * 3 // 4)
        shown = without_controls(self.source[start : start + SHOWN_WIDTH])
        lines = [f"{self.line:>5} | {shown.rstrip()}"]
        if self.column:
            indent = self.column - 1 - start
            lines.append(f"{'':>5} | {' ' * indent}{'^' * max(1, min(self.width, SHOWN_WIDTH - indent))}")
        return lines


Notify = Callable[[Iterable[Diagnostic]], None]  # takes the warnings and notes of a job
Progress = Callable[[int, int], None]  # takes the steps just done, and the total


class RulewsdError(Exception):
    """Bad input. It carries every mistake that was found, so that they can be mended together."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class BadRecord(Exception):
    """A fault of one record, as message and remedy. The reader adds the place, and reads on."""


class RulewsdWarning(UserWarning):
    """A warning or note, as Python's `warnings` carries it. Its one argument is the `Diagnostic`."""


def warn(notes: Iterable[Diagnostic]) -> None:
    """The default `Notify`: each note becomes a Python warning, which the command line prints as a note."""
    for note in notes:
        warnings.warn(RulewsdWarning(note), stacklevel=4)


def error(message: str, help: str = "", *, file: object = "", line: int = 0) -> RulewsdError:
    """An error with a single cause, to be raised."""
    return RulewsdError(Diagnostic(message, help, str(file), line))


def location(file: str, line: int = 0, column: int = 0) -> str:
    """Such as `bank.rules:12:6`, without the parts that are not known."""
    return ":".join(str(part) for part in (file, line, column) if part)


def without_controls(text: str) -> str:
    """The text with a space for each control character, which no message or picture can show."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def quoted(value: object) -> str:
    """A user's value for a message: short, on one line, with no control characters."""
    text = without_controls(str(value)[: QUOTED_WIDTH + 1])
    return f"`{text[:QUOTED_WIDTH]}...`" if len(text) > QUOTED_WIDTH else f"`{text}`"


def install_hint(extra: str) -> str:
    """A help line that installs the packages of one of our extras, however we were installed ourselves."""
    from importlib.metadata import requires

    declared = (requirement.partition(";") for requirement in requires("rulewsd") or ())
    packages = [f'"{package.strip()}"' for package, _, marker in declared if f'"{extra}"' in marker]
    return f"run `pip install {' '.join(packages)}`"


def counted(number: int, noun: str) -> str:
    """Such as "1 rule" or "1,200 rules"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some_of(names: Sequence[object], most: int = 10) -> str:
    """The first few names for a message, and how many more there are."""
    shown = ", ".join(f"`{name}`" for name in names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown


def did_you_mean(name: str, choices: Iterable[str], most: int = 12) -> str:
    """A help line that names the closest choice, or else the valid ones."""
    from difflib import get_close_matches

    by_lower = {choice.lower(): choice for choice in choices}
    if close := get_close_matches(name.lower(), by_lower, n=1):
        return f"did you mean `{by_lower[close[0]]}`?"
    names = list(by_lower.values())
    listed = ", ".join(f"`{choice}`" for choice in names[:most])
    return f"choose from {listed}{', ...' if len(names) > most else ''}" if names else ""
