"""The comments that `learn` writes, in both directions. Whatever follows one is the person's own comment."""

import re

from rulewsd.rules.model import Figure, Provenance

Bands = tuple[tuple[int, Figure], ...]

BORROWED = "# not in the training data: from word vectors"

_FIGURE = r"([0-9]{1,12}) of ([0-9]{1,12})\b( in training)?"
_RIGHT = re.compile(rf"#\s*right {_FIGURE}")
_BAND = re.compile(rf"(?:#|;|,)\s*(?:by lead )?([0-9]{{1,12}})\+: {_FIGURE}")
_LEARNED = re.compile(r"#\s*learned from ([0-9]{1,12}) examples?\b")
_SCORE = re.compile(rf"; right {_FIGURE}")
_BASELINE = re.compile(rf"; most frequent sense {_FIGURE}")


def write_figure(figure: Figure | None, by_lead: Bands = ()) -> str:
    parts = [f"right {_counts(figure)}"] if figure else []
    if by_lead:
        parts.append("by lead " + ", ".join(f"{lead}+: {_counts(band)}" for lead, band in by_lead))
    return f"# {'; '.join(parts)}" if parts else ""


def write_provenance(learned: Provenance | None) -> str:
    if not learned:
        return ""
    parts = [f"# learned from {learned.examples} example{'s' * (learned.examples != 1)}"]
    if learned.score:
        parts.append(f"right {_counts(learned.score)}")
    if learned.baseline:
        parts.append(f"most frequent sense {_counts(learned.baseline)}")
    return "; ".join(parts)


def read_figure(comment: str) -> tuple[Figure | None, str]:
    figure, at = _figure_at(_RIGHT, comment, 0)
    return figure, _rest(comment, at)


def read_bands(comment: str) -> tuple[Figure | None, Bands, str]:
    figure, at = _figure_at(_RIGHT, comment, 0)
    bands = []
    while found := _BAND.match(comment, at):
        bands.append((int(found[1]), Figure(int(found[2]), int(found[3]), not found[4])))
        at = found.end()
    return figure, tuple(bands), _rest(comment, at)


def read_provenance(comment: str) -> tuple[Provenance | None, str]:
    found = _LEARNED.match(comment)
    if not found:
        return None, comment
    score, at = _figure_at(_SCORE, comment, found.end())
    baseline, at = _figure_at(_BASELINE, comment, at)
    return Provenance(int(found[1]), score, baseline), _rest(comment, at)


def read_borrowed(comment: str) -> tuple[bool, str]:
    return (True, _rest(comment, len(BORROWED))) if comment.startswith(BORROWED) else (False, comment)


def _counts(figure: Figure) -> str:
    return f"{figure.right} of {figure.total}{'' if figure.held_out else ' in training'}"


def _figure_at(pattern: re.Pattern[str], comment: str, at: int) -> tuple[Figure | None, int]:
    found = pattern.match(comment, at)
    if not found or int(found[1]) > int(found[2]):
        return None, at
    return Figure(int(found[1]), int(found[2]), not found[3]), found.end()


def _rest(comment: str, at: int) -> str:
    rest = comment[at:].lstrip(" \t,;:.")
    return f"# {rest}" if rest and not rest.startswith("#") else rest
