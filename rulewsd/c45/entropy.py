"""Information, in bits times weight, and what every kind of test offers to the choice among them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rulewsd.c45.table import Floats, Indices
from rulewsd.c45.tree import Test

TINY = np.finfo(float).tiny


def xlogx(weights: Floats | float) -> Floats:
    """x log2 x, which is 0 at 0."""
    product: Floats = np.log2(np.maximum(weights, TINY))
    product *= weights
    return product


def information(counts: Floats) -> Floats:
    """The entropy of the counts along the last axis, times their sum."""
    bits: Floats = xlogx(counts.sum(-1)) - xlogx(counts).sum(-1)
    return bits


class Offers(NamedTuple):
    """Valid tests of one kind. Gain and split information are in bits per case."""

    columns: Indices
    gains: Floats
    splits: Floats
    test: Callable[[int], Test]  # builds the test at an index: only the winner is ever needed
