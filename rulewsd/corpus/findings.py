"""Names that have moved."""

from rulewsd.corpus.source import Findings as Findings
from rulewsd.errors import BadRecord as BadRecord
