"""Readers and writers of labelled and running text, a format each."""

from rulewsd.corpus.reading import Data, read
from rulewsd.corpus.record import Corpus, Record

__all__ = ["Corpus", "Data", "Record", "read"]
