"""Comments: which statement each belongs to, and the figures and marks that `learn` writes.

A comment is ours only if it is exactly as we write it, up to its end or the next `#`. Anything else, such as
`# right 9 of 10 in the 2024 audit`, is the user's and is kept whole.
"""

import re
from functools import lru_cache
from itertools import groupby
from typing import Any

from rulewsd.rules.model import Figure, InnerComment, Provenance
from rulewsd.rules.source import StatementText
from rulewsd.rules.spelling import strings_in, unquote

Bands = tuple[tuple[int, Figure], ...]
StatementFields = dict[str, Any]  # the keywords with which a `Statement` is made

BORROWED = "# not in the training data: from word vectors"
UNCHECKED = "# unchecked"

_NUMBER = "[0-9]{1,12}"
_COUNTS = rf"{_NUMBER} of {_NUMBER}(?: in training)?"
_BAND = rf"{_NUMBER}\+: {_COUNTS}"
_FIGURE = re.compile(rf"(?:right ({_COUNTS}))?(?:(?:^|; )by lead ({_BAND}(?:, {_BAND})*))?")
_PROVENANCE = re.compile(
    rf"(?:(learned from )?({_NUMBER}) examples?)?(?:(?:^|; )({_NUMBER}) unlabelled)?"
    rf"(?:; right ({_COUNTS})(?: in cross-validation)?)?(?:; most frequent sense ({_COUNTS}))?"
)


def write_figure(figure: Figure | None, by_lead: Bands = ()) -> str:
    """The comment beside a rule or an OTHERWISE."""
    parts = [f"right {_write_counts(figure)}"] if figure else []
    if by_lead:
        parts.append("by lead " + ", ".join(f"{lead}+: {_write_counts(band)}" for lead, band in by_lead))
    return f"# {'; '.join(parts)}" if parts else ""


def write_provenance(learned: Provenance | None) -> str:
    """The comment beside a WORD line."""
    if not learned:
        return ""
    parts = []
    if learned.examples or not learned.unlabelled:
        opening = "" if learned.cross_validated else "learned from "
        parts.append(f"{opening}{learned.examples} example{'s' * (learned.examples != 1)}")
    if learned.unlabelled:
        parts.append(f"{learned.unlabelled} unlabelled")
    if learned.score:
        how = " in cross-validation" * (learned.cross_validated and learned.score.held_out)
        parts.append(f"right {_write_counts(learned.score)}{how}")
    if learned.baseline:
        parts.append(f"most frequent sense {_write_counts(learned.baseline)}")
    return f"# {'; '.join(parts)}"


@lru_cache(1 << 12)
def read_figure(comment: str) -> tuple[Figure | None, Bands, str]:
    """The figure beside a rule, its parts by lead, and the user's own comment."""
    first, rest = _split(comment)
    found = _FIGURE.fullmatch(first) if first else None
    figure = _read_counts(found[1]) if found else None
    if not found or (figure and figure.right > figure.total):
        return None, (), comment
    bands = (band.split("+: ") for band in (found[2].split(", ") if found[2] else ()))
    return figure, tuple((int(lead), band) for lead, counts in bands if (band := _read_counts(counts))), rest


@lru_cache(1 << 12)
def read_provenance(comment: str, format: int | None) -> tuple[Provenance | None, str]:
    """The figures beside a WORD line, and the user's own comment."""
    first, rest = _split(comment)
    found = _PROVENANCE.fullmatch(first)
    if not found or not (found[2] or found[3]) or (format == 1 and not found[1]):
        return None, comment
    score, baseline = _read_counts(found[4]), _read_counts(found[5])
    return Provenance(int(found[2] or 0), score, baseline, int(found[3] or 0), not found[1]), rest


def read_mark(mark: str, comment: str) -> tuple[bool, str]:
    """Whether the comment opens with BORROWED or UNCHECKED, and the user's own comment."""
    first, rest = _split(comment)
    return (True, rest) if f"# {first}" == mark else (False, comment)


def _split(comment: str) -> tuple[str, str]:
    first, sign, rest = comment[1:].partition("#")
    return first.strip(), sign + rest


def _write_counts(figure: Figure) -> str:
    return f"{figure.right} of {figure.total}{'' if figure.held_out else ' in training'}"


def _read_counts(text: str | None) -> Figure | None:
    if not text:
        return None
    right, _, total, *in_training = text.split()
    return Figure(int(right), int(total), not in_training)


def common_fields(text: StatementText) -> StatementFields:
    """What every statement has: its lines and its comments."""
    fields: StatementFields = {"line": text.line, "end": text.end}
    if "#" in text.above:
        fields["above"] = tuple(filter(None, map(str.strip, text.above.split("\n"))))
    if text.comments:
        fields["beside"] = text.comments[-1]
        fields["inside"] = _inner_comments(text) if any(text.comments[:-1]) else ()
    return fields


def divide_comments(text: StatementText, after_block: bool) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The comments above a top-level statement: those that belong to what precedes it, and its own.

    After a block, its own start at the margin: below a blank line, or else directly above it. At the top of
    the file, they are those directly above it. The end of the file counts as a statement after a blank line.
    """
    lines = [line.rstrip() for line in text.above.split("\n")[:-1]]
    is_top, cut = text.line == len(lines) + 1, 0
    if not text.code and not (after_block and "" in lines):
        lines.append("")
    if after_block:
        starts = (at for at in range(1, len(lines)) if lines[at].startswith("#") and not lines[at - 1])
        cut = next(starts, len(lines))
        while cut and lines[cut - 1].startswith("#"):
            cut -= 1
    elif is_top:
        cut = max((at for at, line in enumerate(lines) if not line), default=0)
    before = _with_gaps(lines[:cut], last_gap=False)
    return tuple(filter(None, before)) if after_block else before, _with_gaps(lines[cut:], bool(text.code))


def _with_gaps(lines: list[str], last_gap: bool) -> tuple[str, ...]:
    """Comment lines, with one "" for each gap between them, and perhaps for the gap after them."""
    kept = [line.strip() for is_filled, run in groupby(lines, bool) for line in (run if is_filled else [""])]
    joined = "\n".join(kept).lstrip() if last_gap else "\n".join(kept).strip()
    return tuple(joined.split("\n")) if joined else ()


def _inner_comments(text: StatementText) -> tuple[InnerComment, ...]:
    """The comments within a statement. One on a line of its own covers the values down to the next."""
    found: list[InnerComment] = []
    is_open = False  # whether the last comment stands on a line of its own, and so covers this line
    for code, comment in zip(text.code.split("\n"), [*text.comments[:-1], ""], strict=True):
        values, has_code = tuple(map(unquote, strings_in(code))), bool(code.strip())
        if is_open and not comment:
            found[-1] = found[-1]._replace(values=found[-1].values + values)
        elif is_open and not has_code and not found[-1].values:
            found[-1] = found[-1]._replace(comment=f"{found[-1].comment}\n{comment}")
        elif comment:
            found.append(InnerComment(comment, values, beside=has_code))
            is_open = not has_code
    return tuple(found)
