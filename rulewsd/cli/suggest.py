"""`rulewsd suggest`."""

from pathlib import Path
from typing import Any

import click

from rulewsd.cli.options import FILE, data_options, senses_option
from rulewsd.cli.terminal import echo, show
from rulewsd.files import DEFAULT_RULES

DEFAULT_TABLE = "to-label.csv"
EXAMPLES = """\b
Examples:
  rulewsd suggest news.txt --word interest -o first.csv
  rulewsd suggest news.txt --labelled first.csv -o second.csv
  rulewsd learn first.csv second.csv
  rulewsd suggest news.txt --senses senses.csv --random -n 100 -o sample.csv
  rulewsd eval sample.csv
"""


@click.command("suggest", epilog=EXAMPLES)
@click.argument("text", nargs=-1, required=True, type=FILE)
@click.option("-n", type=click.IntRange(min=1), default=50, show_default=True, help="How many, in all.")
@click.option(
    "-o",
    "--output",
    type=FILE,
    default=DEFAULT_TABLE,
    show_default=True,
    metavar="FILE",
    help="The CSV table, or - for standard output. A filled table is never replaced.",
)
@click.option("--word", "words", multiple=True, metavar="WORD", help="A word to seek. It may be repeated.")
@senses_option
@click.option("--random", is_flag=True, help="Draw a random sample, whose labels give `eval` a fair score.")
@click.option(
    "--labelled", type=FILE, multiple=True, metavar="DATA", help="The labels so far. It may be repeated."
)
@click.option(
    "-r",
    "--rules",
    type=FILE,
    multiple=True,
    metavar="FILE",
    help=f"Rules to go by where there are no labels.  [default: {DEFAULT_RULES}, if it is there]",
)
@click.option(
    "--by",
    type=click.Choice(["margin", "committee"]),
    default="margin",
    show_default=True,
    help="Go by a linear model's margin, or by the committee's disagreement.",
)
@click.option("--language", metavar="CODE", help="The language of the text, such as de.  [default: en]")
@click.option("--spacy", metavar="MODEL", help="Analyse with this spaCy model.")
@click.option("--seed", type=int, default=0, show_default=True, help="Picks the random order.")
@data_options
def command(text: tuple[str, ...], output: str, rules: tuple[str, ...], **options: Any) -> None:
    """Pick the occurrences in TEXT that are most worth labelling, as a table that `learn` reads back."""
    from rulewsd.api.suggest import suggest
    from rulewsd.errors import counted
    from rulewsd.suggesting.worksheet import as_table

    if not rules and Path(DEFAULT_RULES).is_file():
        rules = (DEFAULT_RULES,)
    chosen = suggest(text, None if output == "-" else output, rules=rules, notify=show, **options)
    if output == "-":
        echo(as_table(chosen).splitlines())
    else:
        then = ", and give it to `eval`, never to `learn`" if options["random"] else ""
        echo([f"Wrote {counted(len(chosen), 'occurrence')} to {output}. Fill in its `sense` column{then}."])
