"""Word sense disambiguation by rules that people can read and change.

Each command is a function of the same name here. Names load when first used, so that a program which only
tags never pays for learning.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rulewsd.api.check import check as check
    from rulewsd.api.diff import diff as diff
    from rulewsd.api.eval import curve as curve
    from rulewsd.api.eval import eval as eval
    from rulewsd.api.explain import explain as explain
    from rulewsd.api.export import export as export
    from rulewsd.api.format import format as format
    from rulewsd.api.learn import learn as learn
    from rulewsd.api.report import report as report
    from rulewsd.api.review import review as review
    from rulewsd.api.suggest import suggest as suggest
    from rulewsd.api.tag import tag as tag
    from rulewsd.corpus import Record as Record
    from rulewsd.errors import RulewsdError as RulewsdError
    from rulewsd.interpreter.decision import Decision as Decision
    from rulewsd.interpreter.tagger import Tagger as Tagger

_HOMES = {
    "Decision": "interpreter.decision",
    "Record": "corpus",
    "RulewsdError": "errors",
    "Tagger": "interpreter.tagger",
    "check": "api.check",
    "curve": "api.eval",
    "diff": "api.diff",
    "eval": "api.eval",
    "explain": "api.explain",
    "export": "api.export",
    "format": "api.format",
    "learn": "api.learn",
    "report": "api.report",
    "review": "api.review",
    "suggest": "api.suggest",
    "tag": "api.tag",
}
__all__ = list(_HOMES)

if not TYPE_CHECKING:  # hidden, so that type checkers still catch a misspelt name

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__():
        return sorted({*globals(), *__all__})
