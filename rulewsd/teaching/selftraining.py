"""The teacher that needs no download: naive Bayes, trained again and again on its own guesses."""

from dataclasses import dataclass

import numpy as np

from rulewsd.c45.table import Floats
from rulewsd.learning.logistic import softmax
from rulewsd.teaching.teacher import Course, Teach


@dataclass(frozen=True)
class SelfTraining:
    def study(self, course: Course) -> Teach:
        from scipy.sparse import csr_array

        cases = course.cases
        table = csr_array((np.ones(len(cases.rows)), cases.columns, cases.indptr), (cases.size, cases.width))

        def teach(labels: Floats) -> Floats:
            counts = labels @ table + 0.1
            return softmax((table @ np.log(counts / counts.sum(1)[:, None]).T).T)

        return teach
