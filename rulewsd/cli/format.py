"""`rulewsd format`."""

import click

from rulewsd.cli.options import FILE, encoding_option
from rulewsd.cli.terminal import FOUND_FAULT, echo
from rulewsd.errors import error
from rulewsd.files import DEFAULT_RULES, STDIN

EXAMPLES = """\b
Examples:
  rulewsd format
  rulewsd format --check domain.rules general.rules
"""


@click.command("format", epilog=EXAMPLES)
@click.argument("files", metavar="[FILE]...", nargs=-1, type=FILE)
@click.option("-r", "--rules", type=FILE, multiple=True, metavar="FILE", help="The same as naming FILE.")
@click.option("--check", is_flag=True, help="Change nothing, and exit with 1 if a file is untidy.")
@encoding_option
def command(files: tuple[str, ...], rules: tuple[str, ...], check: bool, encoding: str | None) -> None:
    """Tidy rule files in place, keeping every comment. FILE is senses.rules by default."""
    from rulewsd.api.format import format

    untidy = False
    for path in (*rules, *files) or [DEFAULT_RULES]:
        if path == STDIN:
            raise error("standard input cannot be tidied in place", "name a file")
        changed = format(path, check=check, encoding=encoding)
        echo([f"{path}: {('would be tidied' if check else 'tidied') if changed else 'already tidy'}"])
        untidy |= changed
    if check and untidy:
        click.get_current_context().exit(FOUND_FAULT)
