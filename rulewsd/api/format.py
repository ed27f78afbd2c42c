"""`format`: a rule file laid out as `learn` writes it, with every comment kept."""

from rulewsd.files import PathLike, read_text, source_name, write_atomically
from rulewsd.interpreter.tagger import DEFAULT_RULES
from rulewsd.rules import parse, write


def format(rules: PathLike = DEFAULT_RULES, *, check: bool = False) -> bool:
    """Whether the file was untidy. With `check`, or if it has a mistake, it is left as it is."""
    text = read_text(rules)
    tidy = write(parse(text, source_name(rules)))
    if text.count("\r\n") == text.count("\n") > 0:  # as git checks files out on Windows
        tidy = tidy.replace("\n", "\r\n")
    if tidy != text and not check:
        write_atomically(rules, tidy)
    return tidy != text
