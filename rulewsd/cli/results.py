"""How the commands that judge rules print what they found."""

import json
from collections.abc import Iterable

import click

from rulewsd.cli.terminal import printable

WANTING = 1  # the exit status of a command that ran, and found something wanting

all_option = click.option("--all", "in_full", is_flag=True, help="Cut no table or list short.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print everything as JSON.")


def echo(lines: Iterable[str]) -> None:
    click.echo(printable("\n".join(lines)))


def echo_json(value: object) -> None:
    click.echo(json.dumps(value, indent=1))
