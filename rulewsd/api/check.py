"""`check`: the mistakes in rule files, their tests, and how they fare on data."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from rulewsd.api.data import labelled, warn
from rulewsd.corpus import Sources
from rulewsd.editing.checking import Check, Checker
from rulewsd.editing.watching import saves
from rulewsd.errors import Notify, RulewsdError
from rulewsd.files import DEFAULT_RULES, PathLike
from rulewsd.interpreter.tagger import Rules, each_layer
from rulewsd.rules import RuleFile


def check(
    data: Sources | None = None,
    *,
    rules: Rules = DEFAULT_RULES,
    strict: bool = False,
    key: PathLike | None = None,
    columns: Mapping[str, str] | None = None,
    notify: Notify = warn,
) -> Check:
    """Mistakes in the rules are in the result, and are not raised."""
    return next(watch(data, rules=rules, strict=strict, key=key, columns=columns, notify=notify))


def watch(
    data: Sources | None = None,
    *,
    rules: Rules = DEFAULT_RULES,
    strict: bool = False,
    key: PathLike | None = None,
    columns: Mapping[str, str] | None = None,
    notify: Notify = warn,
) -> Iterator[Check]:
    """Like `check`, and again whenever a rule file is saved. Only the first can raise."""
    sources = each_layer(rules)
    reading = None if data is None else partial(labelled, data, key=key, columns=columns, notify=notify)
    checker = Checker(sources, reading)
    for number, _ in enumerate(saves([one for one in sources if not isinstance(one, RuleFile)])):
        try:
            yield replace(checker.check(), strict=strict)
        except RulewsdError as fault:
            if not number:
                raise
            yield Check(fault.diagnostics)
