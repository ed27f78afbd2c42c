"""`rulewsd learn`."""

from typing import Any

import click

from rulewsd.cli.learning_options import learning_options
from rulewsd.cli.options import FILE, data_options, scheduler_option
from rulewsd.cli.terminal import echo, progress, show
from rulewsd.files import DEFAULT_RULES

EXAMPLES = """\b
Examples:
  rulewsd learn labelled.csv --report report.html
  rulewsd learn nltk:senseval/interest -o interest.rules
  rulewsd learn --senses senses.csv --unlabelled docs/
  rulewsd learn train.xml --key train.key --cues
  rulewsd learn nltk:semcor --wordnet -o english.rules
"""


@click.command("learn", epilog=EXAMPLES)
@click.argument("data", nargs=-1, type=FILE)
@click.option(
    "-o",
    "--output",
    type=FILE,
    default=DEFAULT_RULES,
    show_default=True,
    metavar="FILE",
    help="The rule file.",
)
@click.option("--afresh", is_flag=True, help="Keep no edit of the earlier file, but save it as FILE.bak.")
@click.option("--report", type=FILE, metavar="FILE", help="Also write a web page about the rules.")
@learning_options
@scheduler_option
@data_options
def command(data: tuple[str, ...], output: str, **options: Any) -> None:
    """Learn a rule file from labelled text: files, folders, - or nltk: corpora.

    With no labels, give --senses and --unlabelled in place of DATA. If the rule file exists, your edits to
    it are kept, and the rest is learned around them.
    """
    from rulewsd.api.learn import learn

    with progress("Learning") as advance:
        learning = learn(data, output, progress=advance, **options)
    show(learning.notes)
    echo([str(learning), f"Wrote {' and '.join(filter(None, [output, options['report']]))}."])
