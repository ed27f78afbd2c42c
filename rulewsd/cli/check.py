"""`rulewsd check`."""

import time
from typing import Any

import click
from click.core import ParameterSource

from rulewsd.cli.options import FILE, all_option, data_options, rules_option
from rulewsd.cli.terminal import FOUND_FAULT, echo, show

EXAMPLES = """\b
Examples:
  rulewsd check
  rulewsd check -r clinic.rules --strict
  rulewsd check labelled.csv --watch
"""


@click.command("check", epilog=EXAMPLES)
@click.argument("data", nargs=-1, type=FILE)
@rules_option
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--watch", "watching", is_flag=True, help="Check again at every save, until Ctrl-C.")
@all_option
@data_options
def command(
    data: tuple[str, ...],
    rules: tuple[str, ...],
    strict: bool,
    watching: bool,
    in_full: bool,
    **reading: Any,
) -> None:
    """Find the mistakes in a rule file, and run its TEST lines.

    With labelled DATA, also score each word, and name the rules that never fire or do more harm than good.
    The exit status is 1 if there is an error or a failed test.
    """
    from rulewsd.api.check import watch
    from rulewsd.evaluation.result import MOST_ROWS

    if named := tuple(path for path in data if path.lower().endswith(".rules")):  # these cannot be data
        is_default = click.get_current_context().get_parameter_source("rules") is ParameterSource.DEFAULT
        data = tuple(path for path in data if path not in named)
        rules = named if is_default else rules + named
    for result in watch(data or None, rules=rules, strict=strict, notify=show, **reading):
        if watching:
            click.secho(f"\n{time.strftime('%H:%M:%S')}", bold=True)
        show(result.diagnostics)
        echo(result.lines(None if in_full else MOST_ROWS))
        if not watching:
            click.get_current_context().exit(0 if result.ok else FOUND_FAULT)
