"""The spellings to list in each block, since lemmatisers miss some."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from rulewsd.corpus import Record
from rulewsd.corpus.targets import covers
from rulewsd.rules.model import Target
from rulewsd.text import fold

ODD_SHARE = 0.05  # a spelling unlike its word, and rarer than this, comes of a record's wrong offsets


def forms_of(records: Mapping[Target, Sequence[Record]], language: str) -> dict[Target, frozenset[str]]:
    """A spelling that two words share, as "year" and "years" do in WordNet, goes to its commoner owner."""
    owners: dict[tuple[str, str | None], Counter[Target]] = defaultdict(Counter)
    for target, own in records.items():
        word, spelt = target.word, Counter(record.form for record in own)
        for form, count in spelt.items():
            if count > max(1, ODD_SHARE * len(own)) or covers(form, 0, len(form), word, language):
                # Only a word with capitals is matched by case.
                spelling = " ".join((fold(form) if word == word.lower() else form).split())
                owners[spelling, target.pos][target] += count
    forms = defaultdict(set)
    for (spelling, _), counts in owners.items():
        forms[max(sorted(counts), key=counts.__getitem__)].add(spelling)
    return {t: frozenset(forms[t] if forms[t] != {t.word} else ()) for t in records}
