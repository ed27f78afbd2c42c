"""The sentences of tokenised corpora as plain text, so that they are analysed like any other text."""

from collections.abc import Iterable
from itertools import accumulate
from xml.etree.ElementTree import Element


def as_text(tokens: Iterable[Element]) -> tuple[str, list[int]]:
    """The text, with one space between tokens. Token `n` is `text[starts[n] : starts[n + 1] - 1]`."""
    forms = [" ".join((token.text or "").replace("_", " ").split()) or "_" for token in tokens]
    return " ".join(forms), [0, *accumulate([len(form) + 1 for form in forms])]
