"""`rulewsd tag`."""

import sys
from contextlib import closing, nullcontext
from pathlib import Path
from typing import Any

import click

from rulewsd.cli.options import FILE, data_options, jobs_option, rules_option, scheduler_option
from rulewsd.cli.terminal import printable, progress, show
from rulewsd.corpus import INPUT_FORMATS, OUTPUT_FORMATS
from rulewsd.errors import error
from rulewsd.files import STDIN, writing_atomically

OTHER_ENDINGS = {"ndjson": "jsonl", "conll": "conllu"}
UNWRITTEN_ENDINGS = ("tsv", "tab", "xls", "xlsx", "xlsm", "ods", "json", "gz", "zip")

EXAMPLES = """\b
Examples:
  echo "Interest rates rose." | rulewsd tag
  rulewsd tag news.txt -o senses.csv
  rulewsd tag records.jsonl --format jsonl --min-precision 0.98
  rulewsd tag -r clinic.rules -r general.rules --lines notes.txt
"""


@click.command("tag", epilog=EXAMPLES)
@click.argument("inputs", metavar="[INPUT]...", nargs=-1, type=FILE)
@rules_option
@click.option(
    "--format",
    type=click.Choice(OUTPUT_FORMATS, case_sensitive=False),
    help="What to write.  [default: by the ending of -o, or else text]",
)
@click.option("-o", "--output", type=FILE, metavar="FILE", help="Write there, and not to standard output.")
@click.option("--lines", is_flag=True, help="Make each line its own context, and not each paragraph.")
@click.option(
    "--min-precision",
    type=click.FloatRange(0, 1),
    metavar="P",
    help="Give a sense only where what decides was this reliable on held-out cases.",
)
@jobs_option
@scheduler_option
@click.option(
    "--input-format",
    type=click.Choice(INPUT_FORMATS, case_sensitive=False),
    help="What the input is.  [default: by its content and ending]",
)
@data_options
def command(
    inputs: tuple[str, ...],
    rules: tuple[str, ...],
    format: str | None,
    output: str | None,
    lines: bool,
    min_precision: float | None,
    jobs: int | None,
    scheduler: str | None,
    input_format: str | None,
    **reading: Any,
) -> None:
    """Tag running text or records, from files, folders or standard input."""
    from rulewsd.api.guard import protecting
    from rulewsd.api.streaming import TagRun
    from rulewsd.interpreter.tagger import Tagger

    output = None if output == STDIN else output
    if output and Path(output).suffix.lower() == ".rules":  # in `learn`, -o does name the rules
        raise error("the output would take the place of a rule file", "name rules with -r", file=output)
    format = format or _format_named_by(output or "")
    tagger = Tagger(rules, min_precision=min_precision)
    on_screen = not output and sys.stdout.isatty()
    with (
        protecting([output], [rules, inputs or STDIN, reading.get("key")]),
        writing_atomically(output) if output else nullcontext(sys.stdout.buffer) as stream,
        progress("Tagging", wanted=not on_screen) as advance,
    ):
        run = TagRun(tagger.engine, format, lines, show, advance)
        with closing(run.output(inputs or [STDIN], jobs, scheduler, format=input_format, **reading)) as parts:
            for part in parts:
                stream.write((printable(part) if on_screen else part).encode(errors="backslashreplace"))
                stream.flush()


def _format_named_by(output: str) -> str:
    """The format for an output file's ending. One such as .xlsx is refused: nothing would open the file."""
    ending = Path(output).suffix[1:].lower()
    if ending in UNWRITTEN_ENDINGS:
        remedy = "end the name in .csv, .jsonl, .conllu, .key or .txt"
        raise error(f"`tag` does not write .{ending} files", remedy, file=output)
    return ending if ending in OUTPUT_FORMATS else OTHER_ENDINGS.get(ending, "text")
