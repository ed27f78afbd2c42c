"""The all-words XML of Raganato, Camacho-Collados and Navigli (2017), with its key."""

from collections.abc import Iterator, Mapping
from xml.etree.ElementTree import Element

from rulewsd.corpus.findings import BadRecord
from rulewsd.corpus.keys import key_beside
from rulewsd.corpus.options import Options
from rulewsd.corpus.record import Record
from rulewsd.corpus.tokenised import as_text
from rulewsd.corpus.wordnet import part_of_speech


def records(root: Element, lines: Mapping[Element, int], file: str, options: Options) -> Iterator[Record]:
    key = options.key or key_beside(file, options.findings)
    for document in list(root.iter("text")) or [root]:
        for sentence in document.iter("sentence"):
            text, starts = as_text(sentence)
            for at, token in enumerate(sentence):
                if token.tag != "instance":
                    continue
                id, line = token.get("id"), lines.get(token, 0)
                senses = key.senses(id) if key else ()
                word, pos = token.get("lemma", "").replace("_", " "), part_of_speech(token.get("pos", ""))
                if not word.strip():
                    options.findings.bad(
                        BadRecord("the <instance> has no lemma", 'add lemma="..."'), file, line
                    )
                elif options.wants(senses, file, line):
                    start, end = starts[at], starts[at + 1] - 1
                    yield Record(
                        word, text, start, end, senses, id, pos, document.get("id"), file=file, line=line
                    )
