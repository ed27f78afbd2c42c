"""The earlier home of some names of `changes`."""

from rulewsd.evaluation.changes import MOST_SENTENCES, outcome, sentences
from rulewsd.evaluation.changes import Changes as Comparison

__all__ = ["MOST_SENTENCES", "Comparison", "outcome", "sentences"]
