"""`rulewsd diff`."""

from typing import Any

import click

from rulewsd.cli.options import FILE, all_option, data_options, json_option
from rulewsd.cli.terminal import FOUND_FAULT, echo, echo_json, show

EXAMPLES = """\b
Examples:
  rulewsd diff before.rules senses.rules
  rulewsd diff before.rules senses.rules labelled.csv
  rulewsd diff before.rules senses.rules news.txt --all
"""


@click.command("diff", epilog=EXAMPLES)
@click.argument("old", type=FILE)
@click.argument("new", type=FILE)
@click.argument("data", nargs=-1, type=FILE)
@click.option("--lines", is_flag=True, help="In running text, make each line its own context.")
@all_option
@json_option
@data_options
def command(old: str, new: str, data: tuple[str, ...], in_full: bool, as_json: bool, **options: Any) -> None:
    """Show the rules and words that changed or, with DATA, what the change fixed and broke.

    DATA is records, labelled or not, or running text. The exit status is 1 if NEW breaks more than it fixes.
    """
    from rulewsd.api.diff import diff

    on_data = diff(old, new, data, notify=show, **options) if data else None
    comparison = diff(old, new) if on_data is None else on_data
    if as_json:
        echo_json(comparison.as_dict())
    else:
        echo(comparison.lines(in_full))
    if on_data and on_data.worse:
        click.get_current_context().exit(FOUND_FAULT)
