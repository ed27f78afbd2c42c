"""What every reader is told."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from rulewsd.corpus.findings import Findings
from rulewsd.corpus.keys import Key
from rulewsd.corpus.record import Record

NO_SENSE = "with no sense"

Find = Callable[[str], list[Record]]  # the targets that some rules have in a text


@dataclass(frozen=True)
class Options:
    language: str = "en"
    labelled: bool = True  # whether records with no sense are left out
    columns: Mapping[str, str] = field(default_factory=dict)  # from a field's name to the user's name for it
    key: Key | None = None
    find: Find | None = None  # for rows that give nothing but their text
    corpus: str = ""  # the name of many files that get one note between them
    findings: Findings = field(default_factory=Findings)

    def wants(self, senses: tuple[str, ...], file: str, line: int, reason: str = NO_SENSE) -> bool:
        """Whether a record with these senses is kept. One that is not is counted."""
        if self.labelled and not senses:
            self.findings.skip(reason, file, line)
            return False
        return True
