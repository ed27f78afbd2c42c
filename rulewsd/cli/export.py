"""`rulewsd export`."""

import sys

import click

from rulewsd.cli.options import one_file_option
from rulewsd.cli.terminal import printable

EXAMPLES = """\b
Examples:
  rulewsd export > rules.json
  rulewsd export -r domain.rules --format csv > rules.csv
"""


@click.command("export", epilog=EXAMPLES)
@one_file_option
@click.option(
    "--format", type=click.Choice(["json", "csv"], case_sensitive=False), default="json", show_default=True
)
def command(rules: str, format: str) -> None:
    """Print the rules, cues and lists with their figures, as a table for other programs.

    In JSON, each condition is a structure. The schema is installed as rulewsd/grammars/export.schema.json.
    """
    from rulewsd.api.export import export

    table = export(rules, format=format)
    shown = printable(table) if sys.stdout.isatty() else table
    # As bytes, so that Windows does not double the line ends of CSV.
    click.echo(shown.encode(errors="backslashreplace"), nl=False)
