"""The command line: thin commands that import what they need when they run."""

import atexit
import errno
import gc
import io
import os
import sys
import warnings
from importlib import import_module
from typing import Any

import click

from rulewsd.cli.terminal import show
from rulewsd.errors import Diagnostic, RulewsdError, RulewsdWarning
from rulewsd.workers import THREAD_SETTINGS

# In the order of the help page. Each is the click command `command` of the module rulewsd.cli.<name>.
COMMANDS = (
    "learn",
    "tag",
    "explain",
    "eval",
    "check",
    "diff",
    "report",
    "review",
    "suggest",
    "format",
    "export",
)

BAD_INPUT = 2  # 1 is for commands that ran, and found something wanting
INTERRUPTED = 130  # as a shell reports SIGINT
PIPE_CLOSED = 141  # and SIGPIPE
YOUNG_OBJECTS = 1_000_000  # between collections; we make millions of small ones, and hardly a cycle

EXAMPLES = """\b
Examples:
  rulewsd learn labelled.csv
  echo "Interest rates rose." | rulewsd tag
  rulewsd explain interest --text "Interest rates rose."

\b
Shell completion (for zsh, write zsh_source):
  eval "$(_RULEWSD_COMPLETE=bash_source rulewsd)"
"""


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        _prepare_process()
        try:
            try:
                with warnings.catch_warnings(action="default", category=RulewsdWarning):
                    warnings.showwarning = _show_warning
                    return super().invoke(ctx)
            finally:
                sys.stdout.flush()  # so that a failure to write comes up here, and not as Python exits
        except RulewsdError as failure:
            show(failure.diagnostics)
            ctx.exit(BAD_INPUT)
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        except OSError as failure:  # such as a full disk behind standard output
            if not (closed := _is_closed_pipe(failure)):
                show([Diagnostic(failure.strerror or str(failure), file=str(failure.filename or ""))])
            if (real := sys.__stdout__) and sys.stdout is real:  # flushing it at exit would fail aloud
                os.dup2(os.open(os.devnull, os.O_WRONLY), real.fileno())
            ctx.exit(PIPE_CLOSED if closed else BAD_INPUT)


def _is_closed_pipe(failure: OSError) -> bool:
    """On Windows, writing to a pipe whose reader has gone fails with EINVAL, as `subprocess` also expects."""
    on_windows = sys.platform == "win32" and failure.errno == errno.EINVAL and not failure.filename
    return on_windows or isinstance(failure, BrokenPipeError)


def _show_warning(message: Warning | str, *origin: Any, **more: Any) -> None:
    """Print a Python warning, ours or a library's, as a diagnostic: with no source line of ours."""
    ours = message.args if isinstance(message, RulewsdWarning) else None
    show(ours or [Diagnostic(str(message), severity="warning")])


def _prepare_process() -> None:
    gc.set_threshold(YOUNG_OBJECTS)
    atexit.register(gc.freeze)  # freeing every object on the way out would take a tenth of the run
    if not any(name in os.environ for name in THREAD_SETTINGS):
        os.environ.update(dict.fromkeys(THREAD_SETTINGS, "1"))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


@click.group(cls=_Commands, epilog=EXAMPLES, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="rulewsd", prog_name="rulewsd")
def main() -> None:
    """Tell the senses of a word apart, by rules that you can read and change."""
