"""`rulewsd explain`."""

import shutil
from typing import Any

import click

from rulewsd.cli.options import FILE, data_options, rules_option
from rulewsd.cli.terminal import printable, show

MOST_VALUES = 8  # of a set
WIDEST = 100
STYLES: dict[str, dict[str, Any]] = {
    "heading": {"bold": True},
    "aside": {"dim": True},
    "target": {"bold": True},
    "evidence": {"fg": "green", "bold": True},
}

EXAMPLES = """\b
Examples:
  rulewsd explain interest
  rulewsd explain interest --support
  rulewsd explain interest --text "Interest rates rose."
  rulewsd explain bank --text "The bank owns the [bank] of the river."
  rulewsd explain bank --text "A steep bank." --why-not shore --data labelled.csv
  rulewsd explain interest --draw rules.svg
  rulewsd explain interest --draw tree.png --tree
"""


@click.command("explain", epilog=EXAMPLES)
@click.argument("word")
@rules_option
@click.option("--text", metavar="SENTENCE", help="Show what decides the word here. It may be [marked].")
@click.option("--why-not", metavar="SENSE", help="Show why --text did not get it, and propose a rule.")
@click.option("--data", type=FILE, multiple=True, metavar="DATA", help="Try the proposed rule on this.")
@click.option("--draw", type=FILE, metavar="FILE", help="Draw the rules, as .svg, .png or .dot.")
@click.option("--tree", is_flag=True, help="Draw the tree that the rules were learned from instead.")
@click.option("--all", "in_full", is_flag=True, help="Show every cue, and every word of each set and list.")
@click.option("--support", is_flag=True, help="Show how many examples each listed word has.")
@data_options
def command(word: str, text: str | None, data: tuple[str, ...], in_full: bool, **options: Any) -> None:
    """Show a word's rules in plain words, or why a sentence got its sense."""
    from rulewsd.api.explain import explain
    from rulewsd.explanation.summary import MOST_CUES, Layout

    most = None if in_full else MOST_VALUES
    explanation = explain(word, text, most=most, data=data or None, notify=show, **options)
    width = min(WIDEST, shutil.get_terminal_size((WIDEST, 0)).columns)
    click.echo("\n".join(explanation.lines(Layout(paint, width, in_full))))
    blocks = (rules.blocks[target] for rules, target in explanation.places if target in rules.blocks)
    if text is None and not in_full and any(len(one.cues) > MOST_CUES for b in blocks for one in b.cue_lists):
        click.echo(paint("\nThese are the strongest cues. --all shows the rest.", "aside"))
    if options["draw"]:
        click.echo(f"\nWrote {options['draw']}.", err=True)


def paint(text: str, style: str) -> str:
    return click.style(printable(text), **STYLES[style]) if style in STYLES else printable(text)
