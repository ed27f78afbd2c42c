"""The teacher that the options name, and a user's own function as a teacher."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import isfinite
from numbers import Real
from typing import Any

import numpy as np

from rulewsd.c45.table import Floats
from rulewsd.corpus import Record
from rulewsd.errors import counted, did_you_mean, error
from rulewsd.files import PathLike
from rulewsd.learning.dataset import TrainingSet, WordTask
from rulewsd.learning.fit import Guesses, Teacher
from rulewsd.rules.model import Header
from rulewsd.text import ENGLISH

TEACHERS = ("self", "encoder", "committee", "committee-equal", "committee-lists")

# For each record of one word: a sense, the probabilities of senses, or None to pass.
Classifier = Callable[[list[Record]], Iterable[str | Mapping[str, float] | None]]


def teacher_for(teacher: str | Classifier | None, encoder: PathLike | None, header: Header) -> Teacher:
    """The teacher to use. An encoder loads now, so that one process downloads it and errors show early."""
    from rulewsd.learning.teachers.encoder import ENGLISH_ENCODER, MULTILINGUAL_ENCODER, load_encoder
    from rulewsd.learning.teachers.self_training import SelfTraining

    teacher = teacher or ("encoder" if encoder else "self")
    if not callable(teacher) and teacher not in TEACHERS:
        raise error(f"there is no teacher `{teacher}`", did_you_mean(str(teacher), TEACHERS))
    if teacher == "encoder":
        name = os.fspath(encoder or (ENGLISH_ENCODER if header.language == ENGLISH else MULTILINGUAL_ENCODER))
        load_encoder(name)
        return SelfTraining(header, name)
    if encoder:
        raise error("this teacher uses no encoder", "leave out --teacher or --encoder")
    return FunctionTeacher(teacher) if callable(teacher) else SelfTraining(header)


@dataclass(frozen=True)
class FunctionTeacher:
    """Asks a user's function once about each word's unlabelled records. It never sees a label."""

    classify: Classifier

    def __call__(self, task: WordTask, data: TrainingSet, tables: Sequence[Floats]) -> Guesses:
        asked = [record for record in task.unlabelled if not record.senses]
        answers = list(self.classify(asked)) if asked else []
        if len(answers) != len(asked):
            gave = f"{counted(len(answers), 'answer')} for {counted(len(asked), 'occurrence')}"
            message = f"the teacher gave {gave} of `{task.target}`"
            raise error(message, "return one answer for each record, or None to pass")
        remaining = iter(answers)
        guesses = np.zeros((len(data.senses), task.size))
        for case, record in enumerate(task.unlabelled, len(task.records)):
            answer = record.senses[0] if record.senses else next(remaining)
            guesses[:, case] = _probabilities(answer, data.senses, task)
        return Guesses([labels + guesses for labels in tables])


def _probabilities(answer: Any, senses: Sequence[str], task: WordTask) -> Floats:
    weights = {} if answer is None else {answer: 1} if isinstance(answer, str) else answer
    if not isinstance(weights, Mapping) or not all(map(_is_probability, weights.values())):
        remedy = "give a sense's name, a dict from names to probabilities, or None"
        raise error(f"the teacher's answer for `{task.target}` is {answer!r}", remedy)
    for name in weights:
        if name not in senses:
            message = f"the teacher gave `{name}`, which is no sense of `{task.target}`"
            raise error(message, f"declare it in `senses=`, or else {did_you_mean(str(name), senses)}")
    column = np.array([weights.get(sense, 0) for sense in senses], float)
    probabilities: Floats = column / (column.sum() or 1)
    return probabilities


def _is_probability(value: Any) -> bool:
    return isinstance(value, Real) and isfinite(value) and not value < 0
