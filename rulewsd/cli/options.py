"""Options that several commands share."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any

import click

from rulewsd.files import DEFAULT_RULES

COLUMNS = ("id", "word", "text", "start", "end", "span", "sense", "document", "section")
FILE = click.Path(readable=False)  # completes as a path; whoever opens it words the error

_rules_option = partial(
    click.option, "-r", "--rules", type=FILE, multiple=True, default=[DEFAULT_RULES], metavar="FILE"
)

rules_option = _rules_option(
    help=f"The rule file. Repeat it for layers: the first overrides the rest.  [default: {DEFAULT_RULES}]"
)


def _only(context: click.Context, option: click.Parameter, files: tuple[str, ...]) -> str:
    if len(files) > 1:  # click would keep the last in silence
        raise click.BadParameter("this command takes one rule file, not layers")
    return files[0]


one_file_option = _rules_option(callback=_only, help=f"The rule file.  [default: {DEFAULT_RULES}]")

jobs_option = click.option(
    "-j",
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    help="Processes to use. The output is the same for any number.  [default: all cores, where that pays]",
)

scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Use the workers of a Dask cluster, in place of --jobs."
)


senses_option = click.option(
    "--senses",
    type=FILE,
    metavar="FILE",
    help="A table with the columns word and sense and, if you like, description and example.",
)

encoding_option = click.option(
    "--encoding", metavar="NAME", help="The encoding of the input, such as cp1252.  [default: detected]"
)
all_option = click.option("--all", "in_full", is_flag=True, help="Cut no table or list short.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print everything as JSON.")

_DATA_OPTIONS = (
    click.option("--key", type=FILE, metavar="FILE", help="The answers, if they are in a file of their own."),
    *(click.option(f"--{f}-column", metavar="NAME", help=f"The column that holds the {f}.") for f in COLUMNS),
    encoding_option,
    click.option("--skip-bad", is_flag=True, help="Warn of each bad record, and go on without it."),
)


def data_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options of reading. The command gets them as the keywords of `ReadOptions`."""

    @wraps(command)
    def gathered(*args: Any, **options: Any) -> Any:
        named = {field: options.pop(f"{field}_column") for field in COLUMNS}
        given = {name: value for name in ("encoding", "skip_bad") if (value := options.pop(name))}
        columns = {field: name for field, name in named.items() if name}
        return command(*args, columns=columns, **given, **options)

    for option in reversed(_DATA_OPTIONS):
        option(gathered)
    return gathered
