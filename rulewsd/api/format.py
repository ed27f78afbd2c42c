"""`format`: a rule file laid out as `learn` writes it, with every comment kept."""

from rulewsd.files import DEFAULT_RULES, PathLike, read_text, source_name, write_atomically
from rulewsd.rules import parse, write
from rulewsd.rules.source import with_line_ends_of


def format(rules: PathLike = DEFAULT_RULES, *, check: bool = False) -> bool:
    """Whether the file was untidy. With `check`, or if it has a mistake, it is left as it is."""
    text = read_text(rules)
    tidy = with_line_ends_of(text, write(parse(text, source_name(rules))))
    if tidy != text and not check:
        write_atomically(rules, tidy)
    return tidy != text
