"""`check`: the mistakes in rule files, their tests, and how they fare on data."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Unpack

from rulewsd.api.data import read_labelled
from rulewsd.corpus import ReadOptions, Sources
from rulewsd.editing.checking import Check, Scoreboard, check_files, saves
from rulewsd.errors import Notify, RulewsdError, warn
from rulewsd.files import DEFAULT_RULES
from rulewsd.interpreter.tagger import Rules, each_layer
from rulewsd.rules import RuleFile


def check(
    data: Sources | None = None,
    *,
    rules: Rules = DEFAULT_RULES,
    strict: bool = False,
    notify: Notify = warn,
    **reading: Unpack[ReadOptions],
) -> Check:
    """Mistakes in the rules are in the result, and are not raised."""
    return next(watch(data, rules=rules, strict=strict, notify=notify, **reading))


def watch(
    data: Sources | None = None,
    *,
    rules: Rules = DEFAULT_RULES,
    strict: bool = False,
    notify: Notify = warn,
    **reading: Unpack[ReadOptions],
) -> Iterator[Check]:
    """Like `check`, and again whenever a rule file is saved. Only the first can raise."""
    sources = each_layer(rules)
    board = None if data is None else Scoreboard(partial(read_labelled, data, notify=notify, **reading))
    for number, _ in enumerate(saves([one for one in sources if not isinstance(one, RuleFile)])):
        try:
            yield replace(check_files(sources, board), strict=strict)
        except RulewsdError as fault:
            if not number:
                raise
            yield Check(fault.diagnostics)
