"""What the commands print: results on standard output, diagnostics and progress on standard error."""

import json
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import click

from rulewsd.errors import Diagnostic

FOUND_FAULT = 1  # the exit status of a command that ran, and found something wanting
REDRAWN_AFTER = 0.1  # seconds
COLOURS = {"error": "red", "warning": "yellow", "note": "cyan"}
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Users' text, of the same length, with nothing left in it that a terminal would obey."""
    return _CONTROLS.sub("\N{REPLACEMENT CHARACTER}", text.replace("\r\n", " \n"))


def echo(lines: Iterable[str]) -> None:
    click.echo(printable("\n".join(lines)))


def echo_json(value: object) -> None:
    click.echo(json.dumps(value, indent=1))


def show(diagnostics: Iterable[Diagnostic]) -> None:
    """Print errors, warnings and notes."""
    for diagnostic in diagnostics:
        label = f"{diagnostic.severity}:"
        coloured = click.style(label, fg=COLOURS[diagnostic.severity], bold=True)
        click.echo(printable(str(diagnostic)).replace(label, coloured, 1), err=True)


@contextmanager
def progress(label: str, total: int | None = None, *, wanted: bool = True) -> Iterator[Callable[..., None]]:
    """A bar, on a terminal only. It gives a function to call with the steps just done, and any new total."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda steps=1, total=None: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    # Rich would redraw from a thread of its own, and a process with threads cannot safely fork workers.
    console = Console(stderr=True)
    bar = Progress(*columns, console=console, auto_refresh=False, transient=True, redirect_stdout=False)
    task, drawn = bar.add_task(label, total=total), 0.0

    def advance(steps: int = 1, total: int | None = None) -> None:
        nonlocal drawn
        if is_due := time.monotonic() - drawn > REDRAWN_AFTER:
            drawn = time.monotonic()
        bar.update(task, advance=steps, total=total, refresh=is_due)

    with bar:
        yield advance
