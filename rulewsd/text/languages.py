"""Language codes, and noticing text in another language."""

from collections.abc import Iterable


def guess_language(texts: Iterable[str], assumed: str) -> str | None:
    return None
