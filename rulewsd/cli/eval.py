"""`rulewsd eval`."""

from typing import Any

import click
from click.core import ParameterSource

from rulewsd.cli.learning_options import learning_options
from rulewsd.cli.options import FILE, all_option, data_options, json_option, rules_option
from rulewsd.cli.terminal import echo, echo_json, progress, show

EXAMPLES = """\b
Examples:
  rulewsd eval test.csv
  rulewsd eval test.csv --word interest --min-precision 0.98
  rulewsd eval labelled.csv --folds 10 --cues
  rulewsd eval labelled.csv --curve labels --json
"""


@click.command("eval", epilog=EXAMPLES)
@click.argument("data", nargs=-1, required=True, type=FILE)
@rules_option
@click.option(
    "--folds", type=click.IntRange(min=2), metavar="N", help="Cross-validate learning.  [default: 5]"
)
@click.option(
    "--curve",
    "kind",
    type=click.Choice(["size", "labels"], case_sensitive=False),
    help="Cross-validate at several sizes of file, or numbers of labels.",
)
@click.option("--word", metavar="WORD", help="Score this word alone.")
@click.option(
    "--min-precision",
    type=click.FloatRange(0, 1),
    metavar="P",
    help="Leave untagged what `tag --min-precision` would.",
)
@all_option
@json_option
@learning_options
@data_options
def command(data: tuple[str, ...], kind: Any, in_full: bool, as_json: bool, **options: Any) -> None:
    """Score a rule file on labelled DATA, or cross-validate learning.

    It cross-validates given --folds, --curve or an option of `learn`, or where there is no rule file.
    """
    from rulewsd.api.eval import curve, eval
    from rulewsd.evaluation.result import MOST_ROWS

    source = click.get_current_context().get_parameter_source
    given = {name: value for name, value in options.items() if source(name) is not ParameterSource.DEFAULT}
    if kind and not given.keys().isdisjoint({"rules", "min_precision"}):
        raise click.UsageError("--curve learns its own files, and takes neither -r nor --min-precision")
    with progress("Scoring") as advance:
        given |= {"notify": show, "progress": advance}
        result = curve(data, kind, **given) if kind else eval(data, **given)
    if as_json:
        echo_json(result.as_dict())
    else:
        echo(result.lines(None if in_full else MOST_ROWS))
