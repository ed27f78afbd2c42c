"""The choice of a node's test: the best gain ratio among tests of at least average gain."""

import numpy as np

from rulewsd.c45.dense import nominal_offers, numeric_offers
from rulewsd.c45.entropy import Offers
from rulewsd.c45.flags import FlagCounts, flag_offers
from rulewsd.c45.sets import set_offers
from rulewsd.c45.settings import Settings
from rulewsd.c45.table import NUMERIC, Sample
from rulewsd.c45.tree import TOLERANCE, Test, first_best

GAIN_SLACK = 1e-3  # how far below the average a gain may be
MANY_VALUES = 0.3  # values for each training case
# Where sets are learned:
PICKING_COST = 0.7  # the share of the bits that name a single flag which its gain must pay
DAMPING = 1.0  # added to split information, or the ratio would take one tiny pure set after another


class Chooser:
    """Chooses tests for the nodes of one tree."""

    def __init__(self, training: Sample, settings: Settings) -> None:
        self.settings = settings
        arities = np.array(training.table.arities, np.intp)
        self.nominal, self.numeric = (arities != NUMERIC).nonzero()[0], (arities == NUMERIC).nonzero()[0]
        self.averaged = arities < MANY_VALUES * len(training.rows)
        if settings.average_many_valued or not (self.averaged.any() or training.table.flags):
            self.averaged[:] = True
        self.learns_sets = settings.max_set > 1
        self.damping = DAMPING if self.learns_sets else 0.0
        # One case here is enough for a member of a set, which has its other cases to speak for it.
        least = min(1, settings.min_cases) if self.learns_sets else settings.min_cases
        flags = training.table.flags
        self.root = FlagCounts.of(flags, training, least) if flags and self.may_split(training) else None

    def may_split(self, sample: Sample) -> bool:
        heavy = sample.total >= 2 * self.settings.min_cases - TOLERANCE
        return heavy and bool(sample.total - sample.counts.max() > TOLERANCE)

    def choose(self, sample: Sample, counts: FlagCounts | None) -> Test | None:
        """Of equally good tests: a dense column, a flag, a set; and of one kind the lowest column."""
        kinds = ((nominal_offers, self.nominal), (numeric_offers, self.numeric))
        dense = [offer(sample, columns, self.settings.min_cases) for offer, columns in kinds if len(columns)]
        sparse = self._sparse_offers(counts) if counts else []
        gains = [o.gains[self.averaged[o.columns]] for o in dense] + [o.gains for o in sparse]
        number = sum(map(len, gains))
        if not number:
            return None
        enough = sum(float(some.sum()) for some in gains) / number - GAIN_SLACK
        finalists = sorted(
            filter(None, (_best(o, enough, self.damping) for o in dense)), key=lambda best: best[1]
        )
        finalists += filter(None, (_best(o, enough, self.damping) for o in sparse))
        return finalists[first_best(np.array([best[0] for best in finalists]))][2] if finalists else None

    def _sparse_offers(self, counts: FlagCounts) -> list[Offers]:
        min_cases = self.settings.min_cases
        if not self.learns_sets:
            return [flag_offers(counts, min_cases, 0.0)]
        assert self.root
        cost = PICKING_COST * np.log2(max(int((counts.totals >= min_cases).sum()), 1))
        return [
            flag_offers(counts, min_cases, cost),
            set_offers(counts, self.root, min_cases, self.settings.max_set),
        ]


def _best(offers: Offers, enough: float, damping: float) -> tuple[float, int, Test] | None:
    """The ratio, column and test of the best offer with enough gain, unless its ratio is 0."""
    if not len(offers.gains):
        return None
    ratios = np.where(offers.gains >= enough, offers.gains / (offers.splits + damping), 0.0)
    i = first_best(ratios)
    return (float(ratios[i]), int(offers.columns[i]), offers.test(i)) if ratios[i] > TOLERANCE else None
