"""The guard that keeps a command from writing over any of its inputs, or publishing a private one."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import wraps
from inspect import signature
from pathlib import Path
from typing import ParamSpec, TypeVar

from rulewsd.corpus.formats import brat_partner, data_files
from rulewsd.corpus.keys import key_beside
from rulewsd.corpus.record import Corpus, Record
from rulewsd.corpus.source import Findings
from rulewsd.errors import error
from rulewsd.files import STDIN, PathLike, identity, is_path, private_as, trees_path

NOT_FILES = ("language", "word", "words", "columns")  # though a folder may well be called `de` or `bank`

P = ParamSpec("P")
R = TypeVar("R")


def protects_inputs(*outputs: str, rules: str | None = None) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Run a function under `protecting`. `outputs` name the parameters that hold the files it writes.

    `rules` names one more, a rule file that is written with its trees. Every other argument is an input.
    """

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        parameters = signature(function)

        @wraps(function)
        def guarded(*args: P.args, **kwargs: P.kwargs) -> R:
            # An iterator such as `Path.glob` can be looked at only once.
            call = parameters.bind(*map(_kept, args), **{name: _kept(one) for name, one in kwargs.items()})
            call.apply_defaults()
            given = {**call.arguments, **call.kwargs}
            written = [given.get(name) for name in (*outputs, rules or "")]
            if rules and is_path(given[rules]) and Path(given[rules]).name:
                written.append(trees_path(given[rules]))
            inputs = [one for name, one in given.items() if name not in (*outputs, rules, *NOT_FILES)]
            with protecting(written, inputs):
                return function(*call.args, **call.kwargs)

        return guarded

    return decorate


@contextmanager
def protecting(outputs: Iterable[object], inputs: object) -> Iterator[None]:
    """Refuse outputs that are inputs, or each other. New files made within are as private as the inputs.

    `inputs` may be paths, folders, records, rule files, taggers, and lists of those.
    """
    written = [one for one in outputs if is_path(one) and one != STDIN]
    named = dict.fromkeys(_paths(inputs)) if written else {}
    read = [file for path in named for file in data_files(path, Findings()) if identity(file)]
    read += [partner for file in read for partner in (key_beside(str(file)), brat_partner(file)) if partner]
    # Any input may be a rule file, whose trees are read too. Those of an output are its own.
    own = {os.path.realpath(trees_path(one)) for one in written if Path(one).name}
    trees = (trees_path(path) for path in named if os.path.isfile(path))  # noqa: PTH113
    read += (path for path in trees if os.path.realpath(path) not in own)
    _refuse_clashes(written, read)
    with private_as(*read, *written):
        yield


def _refuse_clashes(outputs: Sequence[PathLike], inputs: Sequence[PathLike]) -> None:
    remedy = "name another file for the output"
    seen: dict[object, PathLike] = {}
    for output in outputs:
        if (place := identity(output) or os.path.realpath(output)) in seen:
            raise error(f"two outputs would go to one file, also named {seen[place]}", remedy, file=output)
        seen[place] = output
    for path in inputs:
        if (file := identity(path)) in seen:
            alias = "" if os.fspath(path) in (os.fspath(seen[file]), STDIN) else f", as {path}"
            raise error(f"the output would replace a file that is being read{alias}", remedy, file=seen[file])


def _kept(argument: object) -> object:
    return list(argument) if isinstance(argument, Iterator) else argument


def _paths(value: object) -> Iterator[PathLike]:
    """The names of files in an argument. A string that names no file does no harm."""
    if is_path(value):
        yield value
    elif isinstance(value, Record):
        yield value.file
    elif isinstance(value, Corpus):
        yield from _paths(value.records)
    elif isinstance(value, list | tuple | set | frozenset):
        for one in value:
            yield from _paths(one)
    elif not isinstance(value, Mapping):
        engine = getattr(value, "engine", None)  # a tagger's rule files; a rule file has a `path`
        yield from _paths(engine.files) if engine else filter(None, [getattr(value, "path", None)])
