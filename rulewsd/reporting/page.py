"""A report's page, from rules and data to HTML.

The templates escape every text, but for the pictures, which come escaped.
"""

import gzip
import json
from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from importlib.resources import files
from pathlib import PurePath
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from rulewsd.corpus import Record
from rulewsd.errors import Diagnostic, Notify, Progress, counted
from rulewsd.evaluation.changes import compare
from rulewsd.evaluation.crossvalidation import Curve
from rulewsd.evaluation.renaming import with_renamed_labels
from rulewsd.evaluation.scores import Scores, Share, mismatches, score
from rulewsd.evaluation.tables import percent, span
from rulewsd.interpreter.engine import Engine
from rulewsd.learning.tree_file import WordTree
from rulewsd.reporting.charts import curve_chart
from rulewsd.reporting.masking import NO_MASK, mask_for
from rulewsd.reporting.overview import Overview, keys_of, sections_of
from rulewsd.reporting.pictures import InnerNode, Picture, rows_of
from rulewsd.reporting.section import Section, concordance
from rulewsd.reporting.subject import Basis, Subject, basis_of
from rulewsd.rules import RuleFile, Target

PLAIN_WORDS = 200  # a page of up to so many words is plain HTML
PLAIN_WORDS_OF_MANY = 10  # the other words of a larger page are packed, and opened when asked for
WORDS_IN_A_PACK = 100  # a pack is opened whole to show one of them
SHOWN_IN_FULL = 20_000  # sentences, which make a page of about 12 MB
SHOWN_OF_A_KIND = 10  # where there are more: of one rule, with the same label and the same answer


def render_report(
    engine: Engine,
    records: Sequence[Record] = (),
    *,
    held_out: bool | None = None,
    trees: Mapping[Target, WordTree] | None = None,
    targets: Sequence[Target] | None = None,
    old: RuleFile | None = None,
    text: bool = True,
    in_full: bool = False,
    curves: Sequence[Curve] = (),
    notify: Notify = lambda diagnostics: None,
    progress: Progress = lambda steps, total: None,
) -> str:
    """The page about an engine's rule files, scored on the records. `rulewsd.report` explains the options."""
    labelled = [record for record in records if record.gold]
    decisions = with_renamed_labels(engine.tag_records(labelled))
    scores = score(decisions, engine.files)
    notify(mismatches(scores, engine.files[0].path))
    basis = _basis(scores, held_out, notify)
    mask = NO_MASK if text else mask_for(engine, targets, old, scores, is_training=basis == "training")
    most = None if in_full or len(decisions) <= SHOWN_IN_FULL else SHOWN_OF_A_KIND
    subject = Subject(engine.files, basis, trees=trees, mask=mask, most_sentences=most, old=old)
    changes = None
    if old and decisions:
        changes = compare(with_renamed_labels(Engine([old]).tag_records(labelled)), decisions)
    sections = sections_of(subject, scores.words, targets, changes.changes if changes else ())
    unlisted = {target for file in engine.files for target in file.blocks} - {one.target for one in sections}
    return render_page(
        Overview(subject, sections, records),
        progress,
        unlisted=0 if targets else len(unlisted),
        guesses=sum(record.guess for record in records),
        changes=changes,
        curves=[(curve, curve_chart(curve)) for curve in curves],
    )


def _basis(scores: Scores, held_out: bool | None, notify: Notify) -> Basis | None:
    """What the data is to the rules: what the user says, unless the file proves otherwise."""
    found = basis_of(scores.words)
    if held_out is None or found is None:
        return found
    if held_out and found != "data":
        cause = "the rules were learned from some of these sentences"
        notify([Diagnostic(f"{cause}, so the page does not call them held out", severity="warning")])
        return found
    return "held-out" if held_out else "training"


def render_page(
    overview: Overview,
    progress: Progress,
    page_template: str = "report.html",
    word_template: str = "word.html",
    **context: Any,
) -> str:
    """The whole page. Templates that extend those two may take their place, and all get the `context`."""
    sections, subject = overview.sections, overview.subject

    def rendered(some: Iterable[Section]) -> Iterator[Markup]:
        for one in some:
            yield Markup(render(word_template, word=one, subject=subject, **context))
            progress(1, len(sections))

    def row(one: Section) -> list[object]:
        return [one.anchor, keys_of(one), macros("parts.html").cells(one, overview)]

    most = PLAIN_WORDS if len(sections) <= PLAIN_WORDS else PLAIN_WORDS_OF_MANY
    packs = [sections[at : at + WORDS_IN_A_PACK] for at in range(most, len(sections), WORDS_IN_A_PACK)]
    return render(
        page_template,
        page=overview,
        plain=sections[:most],
        sections=rendered(sections[:most]),
        packs=[_packed(list(rendered(pack))) for pack in packs],
        index=_packed([list(map(row, pack)) for pack in packs]),
        **context,
    )


def _packed(value: object) -> str:
    return b64encode(gzip.compress(json.dumps(value, ensure_ascii=False).encode(), 6, mtime=0)).decode()


def notebook_cell(text: str, pictures: Iterable[Picture]) -> str:
    """HTML with the text, and under it the pictures; the first is unfolded."""
    return str(macros("parts.html").notebook(text, pictures))


def render(template: str, **context: Any) -> str:
    return _environment().get_template(template).render(context)


@cache
def macros(template: str, **context: Any) -> Any:
    """A template's macros, as functions that return markup."""
    return _environment().get_template(template).make_module(context)


@cache
def _environment() -> Environment:
    made = Environment(
        loader=PackageLoader("rulewsd.templates", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    made.filters.update(percent=percent, span=span, counted=counted, number="{:,}".format)
    made.filters.update(name=lambda path: PurePath(path).name)
    made.tests.update(question=lambda box: isinstance(box, InnerNode))
    made.globals.update(asset=_asset, digest=_digest, version=version("rulewsd"), set=set, Share=Share)
    made.globals.update(concordance=concordance, keys_of=keys_of, rows_of=rows_of)
    return made


@cache
def _asset(name: str) -> Markup:
    """One of our style sheets or scripts, to stand in a page as it is."""
    return Markup(files("rulewsd.templates").joinpath(name).read_text(encoding="utf-8"))


def _digest(name: str) -> str:
    """How a page's security policy names a script that may run."""
    return f"'sha256-{b64encode(sha256(_asset(name).encode()).digest()).decode()}'"
