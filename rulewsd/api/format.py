"""`format`: a rule file laid out as `learn` writes it, with every comment kept."""

from rulewsd.files import (
    DEFAULT_RULES,
    PathLike,
    read_bytes,
    read_text,
    refuse_doubt,
    source_name,
    write_atomically,
)
from rulewsd.rules import parse, with_line_ends_of, write


def format(rules: PathLike = DEFAULT_RULES, *, check: bool = False, encoding: str | None = None) -> bool:
    """Whether the file was untidy. With `check`, or if it has a mistake, it is left as it is.

    A file that is read in a given `encoding` is written as UTF-8, and counts as untidy until it is.
    """
    text = read_text(rules, encoding, refuse_doubt)
    tidy = with_line_ends_of(text, write(parse(text, source_name(rules))))
    is_untidy = tidy != text or bool(encoding and read_bytes(rules) != tidy.encode())
    if is_untidy and not check:
        write_atomically(rules, tidy)
    return is_untidy
