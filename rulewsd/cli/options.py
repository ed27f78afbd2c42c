"""Options that several commands share."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any

import click

from rulewsd.files import DEFAULT_RULES

COLUMNS = ("id", "word", "text", "start", "end", "sense")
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


def data_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add `--key` and `--text-column` with its like. The command gets them as `key` and `columns`."""

    @wraps(command)
    def gathered(*args: Any, **options: Any) -> Any:
        named = {field: options.pop(f"{field}_column") for field in COLUMNS}
        return command(*args, columns={field: name for field, name in named.items() if name}, **options)

    for field in reversed(COLUMNS):
        about = f"The column that holds the {field}."
        click.option(f"--{field}-column", metavar="NAME", help=about)(gathered)
    about = "The answers, where they stand in a file of their own."
    return click.option("--key", type=FILE, metavar="FILE", help=about)(gathered)
