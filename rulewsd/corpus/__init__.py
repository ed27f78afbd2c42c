"""Readers and writers of labelled and running text. Start at `reading.py`.

`read` gives a whole corpus. For tagging, `open_inputs` reads each source as it is needed, and a `Writer`
turns each batch of records, or each `Segment` of running text, and its `Tagged` decisions into output.
"""

from rulewsd.corpus.formats import INPUT_FORMATS as INPUT_FORMATS
from rulewsd.corpus.reading import Input as Input
from rulewsd.corpus.reading import Sources as Sources
from rulewsd.corpus.reading import open_inputs as open_inputs
from rulewsd.corpus.reading import read as read
from rulewsd.corpus.record import Corpus as Corpus
from rulewsd.corpus.record import Record as Record
from rulewsd.corpus.record import Segment as Segment
from rulewsd.corpus.source import ReadOptions as ReadOptions
from rulewsd.corpus.source import for_unlabelled as for_unlabelled
from rulewsd.corpus.source import take_reading as take_reading
from rulewsd.corpus.writing import OUTPUT_FORMATS as OUTPUT_FORMATS
from rulewsd.corpus.writing import Tagged as Tagged
from rulewsd.corpus.writing import Writer as Writer
