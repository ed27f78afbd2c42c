"""`rulewsd report`."""

from typing import Any

import click

from rulewsd.cli.options import FILE, data_options, rules_option
from rulewsd.cli.terminal import echo, progress, show

EXAMPLES = """\b
Examples:
  rulewsd report
  rulewsd report test.csv --held-out -o test.html
  rulewsd report labelled.csv --old before.rules --no-text
  rulewsd report labelled.csv --curve size --curve labels
"""


@click.command("report", epilog=EXAMPLES)
@click.argument("data", nargs=-1, type=FILE)
@rules_option
@click.option(
    "-o", "--output", type=FILE, default="report.html", show_default=True, metavar="FILE", help="The page."
)
@click.option("--old", type=FILE, metavar="FILE", help="Show what changed since this rule file.")
@click.option("--word", "words", multiple=True, metavar="WORD", help="This word alone. It may be repeated.")
@click.option(
    "--held-out/--training", default=None, help="Say whether the rules were made without DATA, or from it."
)
@click.option(
    "--no-text",
    "text",
    flag_value=False,
    default=True,
    help="Leave out the sentences, and hide any word that could be a name or number.",
)
@click.option("--all", "in_full", is_flag=True, help="Cut no list of sentences short.")
@click.option(
    "--curve",
    "curves",
    type=click.Choice(["size", "labels"], case_sensitive=False),
    multiple=True,
    help="Add the curve that `eval --curve` gives, which learns many times over.",
)
@click.option(
    "--sense-map", type=FILE, metavar="FILE", help="The sense map that the rules were learned with."
)
@data_options
def command(data: tuple[str, ...], output: str, **options: Any) -> None:
    """Write one web page about a rule file, which works offline.

    With labelled DATA it has scores, confusions and the sentences behind every count.
    """
    from rulewsd.api.report import report

    with progress("Reporting") as advance:
        report(data or None, output, notify=show, progress=advance, **options)
    echo([f"Wrote {output}."])
